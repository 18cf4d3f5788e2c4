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

Test(gpu_radio, a_wide_kernel_falls_back_to_stages)
{
    need_gpu();
    lks_sky_image_options wide = {SKY(200, 1, 8, 2, 32), .support = 11};
    assert_right_and_repeatable(wide);
    wide.method = LKS_SKY_IMAGE_CORRELATE_FIRST;
    sky_problem p = random_sky(wide, 0, 1);
    ASSERT_FAILS(image_on_gpu(&p, NULL), LKS_ERROR_UNAVAILABLE, "support up to 9");
}
