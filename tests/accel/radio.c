#include "tests/support/radio.h"

#include "common/device.h"
#include "common/radio/frequencies.h"

#include <string.h>

/* Device copies that end at an unmapped page, so that their alignment follows from their size. */
typedef struct {
    device_region regions[6];
    int count;
} uploads;

static void *upload(uploads *u, const void *host, size_t bytes)
{
    if (!host)
        return NULL;
    device_region *region = &u->regions[u->count++];
    ASSERT_OK(cuda_device()->map(bytes, region));
    char *data = region->base + region->bytes - bytes;
    cuda_device()->copy(flat_copy(data, host, bytes));
    return data;
}

static void download_and_free(uploads *u, void *host, const void *data, size_t bytes)
{
    cuda_device()->copy(flat_copy(host, data, bytes));
    ASSERT_OK(cuda_device()->wait());
    while (u->count)
        cuda_device()->unmap(u->regions[--u->count]);
}

static lks_status correlate_on_gpu(const lks_correlate_options *o, const uint8_t *voltages, int32_t *out)
{
    lks_correlate_cuda *plan = NULL;
    TRY(lks_correlate_cuda_create(o, &plan));
    uploads u = {0};
    size_t m = o->antennas * o->polarisations, bytes = o->channels * m * m * 8;
    int32_t *result = upload(&u, memset(out, 0x55, bytes), bytes);
    ASSERT_OK(lks_correlate_cuda_run(plan, upload(&u, voltages, o->samples * o->channels * m), result,
                                     cuda_device()->stream()));
    download_and_free(&u, out, result, bytes);
    lks_correlate_cuda_destroy(plan);
    return success();
}

static lks_status image_on_gpu(const sky_problem *p, float *image)
{
    const lks_sky_image_options *o = &p->options;
    lks_sky_image_cuda *plan = NULL;
    TRY(lks_sky_image_cuda_create(o, &plan));
    uploads u = {0};
    size_t lines = o->band * o->antennas, bytes = sky_pixels(o) * sizeof *image;
    float *result = upload(&u, image, bytes);
    sky_cuda_use_frequencies(plan, upload(&u, p->frequencies, o->band * 8));
    ASSERT_OK(lks_sky_image_cuda_run(
        plan, upload(&u, p->voltages, o->samples * lines * o->polarisations),
        upload(&u, p->positions, o->antennas * 24), upload(&u, p->gains, lines * o->polarisations * 8),
        upload(&u, p->taps, lines * o->support * 8), result, cuda_device()->stream()));
    download_and_free(&u, image, result, bytes);
    lks_sky_image_cuda_destroy(plan);
    return success();
}

Test(gpu_radio, correlates_exactly)
{
    need_gpu();
    assert_correlates_exactly(correlate_on_gpu);
}

Test(gpu_radio, staged_images_every_option)
{
    need_gpu();
    assert_images_every_option(image_on_gpu, LKS_SKY_IMAGE_STAGED);
    assert_finds_sources(image_on_gpu, LKS_SKY_IMAGE_STAGED);
}

Test(gpu_radio, correlate_first_images_every_option)
{
    need_gpu();
    assert_images_every_option(image_on_gpu, LKS_SKY_IMAGE_CORRELATE_FIRST);
    assert_finds_sources(image_on_gpu, LKS_SKY_IMAGE_CORRELATE_FIRST);
}

static void assert_right_and_repeatable(lks_sky_image_options options)
{
    sky_problem p = random_sky(options, WITH_GAINS, 0.9);
    size_t pixels = sky_pixels(&p.options);
    float *images = until_the_end(zeroed(3 * pixels, sizeof *images));
    ASSERT_OK(image_on_gpu(&p, images));
    ASSERT_OK(image_on_gpu(&p, images + pixels));
    cr_assert_arr_eq(images, images + pixels, pixels * sizeof *images);
    p.options.method = LKS_SKY_IMAGE_BEST;
    ASSERT_OK(image_on_cpu(&p, images + 2 * pixels));
    assert_image_is_right(&p, images, 200, images + 2 * pixels);
}

Test(gpu_radio, large_problems_are_right_and_repeatable)
{
    need_gpu();
    for (int method = LKS_SKY_IMAGE_STAGED; method <= LKS_SKY_IMAGE_CORRELATE_FIRST; method++) {
        assert_right_and_repeatable(
            (lks_sky_image_options){SKY(100, 4, 256, 2, 128), .support = 5, .method = method});
        /* Several batches, which part within a group of averaged channels. */
        assert_right_and_repeatable(
            (lks_sky_image_options){SKY(2731, 3, 5, 1, 4), .average = 3, .accumulate = 1, .method = method});
    }
}

/* The tensor cores grid these; and at sizes 64 and 128 a block transforms a plane by itself. */
Test(gpu_radio, strips_are_right_however_the_antennas_lie)
{
    need_gpu();
    static const struct {
        lks_sky_image_options options;
        double span;
    } skies[] = {{{SKY(9, 3, 257, 2, 128), .support = 5, .remove_autos = 1, .accumulate = 5}, 1.2},
                 {{SKY(9, 2, 200, 2, 128), .support = 5, .average = 2}, 0.2},
                 {{SKY(9, 2, 90, 2, 64), .support = 3, .flatten = 1}, 1.1},
                 {{SKY(9, 35, 33, 2, 64), .support = 7}, 0.6},
                 {{SKY(4, 1, 1, 2, 64), .support = 5}, 0.5},
                 {{SKY(4, 1, 150, 2, 64), .support = 5}, 0.01},
                 {{SKY(4, 1, 1024, 2, 126), .support = 7}, 1},
                 {{SKY(4, 1, 60, 2, 500), .support = 3}, 1.3},
                 {{SKY(150, 5, 255, 2, 64), .support = 5, .accumulate = 65, .first_channel = 1}, 0.9}};
    for (size_t i = 0; i < COUNT_OF(skies); i++) {
        sky_problem p = random_sky(skies[i].options, WITH_GAINS | (i % 2 ? WITH_TAPS : 0), skies[i].span);
        size_t pixels = sky_pixels(&p.options);
        float *images = until_the_end(zeroed(2 * pixels, sizeof *images));
        ASSERT_OK(image_on_cpu(&p, images + pixels));
        p.options.method = LKS_SKY_IMAGE_CORRELATE_FIRST;
        ASSERT_OK(image_on_gpu(&p, memset(images, 0xFF, pixels * sizeof *images)));
        assert_image_is_right(&p, images, 200, images + pixels);
        p.options.add = 1;
        ASSERT_OK(image_on_gpu(&p, images));
        for (size_t pixel = 0; pixel < pixels; pixel++)
            images[pixel] /= 2;
        assert_image_is_right(&p, images, 200, images + pixels);
    }
}

/* Zeros add nothing to the visibilities, but so long an integration is left to the portable correlator. These
 * have more of Hopper's tiles than it has SMs, and rows at every alignment. */
Test(gpu_radio, both_correlators_give_the_same_image_to_the_bit)
{
    need_gpu();
    enum { LONG = (1 << 15) + 1 };
    static const int64_t shapes[][4] = {
        {449, 14, 256, 2}, {130, 15, 255, 2}, {64, 45, 253, 1}, {1, 3, 127, 1}};
    for (size_t s = 0; s < COUNT_OF(shapes); s++) {
        const int64_t *n = shapes[s];
        sky_problem p = random_sky((lks_sky_image_options){SKY(n[0], n[1], n[2], n[3], 32), .support = 3,
                                                           .method = LKS_SKY_IMAGE_CORRELATE_FIRST},
                                   WITH_GAINS, 0.8);
        size_t pixels = sky_pixels(&p.options), step = n[1] * n[2] * n[3];
        float *images = until_the_end(zeroed(2 * pixels, sizeof *images));
        ASSERT_OK(image_on_gpu(&p, images));
        assert_image_is_right(&p, images, 50, NULL);
        p.voltages = memcpy(until_the_end(zeroed(LONG, step)), p.voltages, n[0] * step);
        p.options.samples = p.options.accumulate = LONG;
        ASSERT_OK(image_on_gpu(&p, images + pixels));
        cr_assert_arr_eq(images, images + pixels, pixels * sizeof *images, "shape %zu", s);
    }
}

Test(gpu_radio, a_wide_kernel_falls_back_to_stages)
{
    need_gpu();
    lks_sky_image_options wide = {SKY(200, 1, 8, 2, 32), .support = 11};
    assert_right_and_repeatable(wide);
    wide.method = LKS_SKY_IMAGE_CORRELATE_FIRST;
    sky_problem p = random_sky(wide, 0, 1);
    ASSERT_FAILS(image_on_gpu(&p, NULL), LKS_ERROR_UNAVAILABLE, "support up to 9");
}
