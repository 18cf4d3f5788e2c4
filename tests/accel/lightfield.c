#include "tests/support/lightfield.h"

#include "common/device.h"
#include "tests/support/gpu_copy.h"

#include <math.h>

static int64_t non_finite;

static lks_status on_gpu(const lf_scene *s, lf_operation operation, float *out, const char **summary)
{
    const lks_lightfield_options *o = &s->options;
    lks_lightfield_cuda *plan;
    TRY(lks_lightfield_cuda_create(o, s->psf, s->psf_adjoint, &plan));
    *summary = until_the_end(text_of("%s", lks_lightfield_cuda_summary(plan)));
    size_t image_bytes = o->frames * o->height * o->width * sizeof(float);
    bool forward = operation == LF_PROJECT;
    gpu_copy image = copy_to_gpu(forward ? out : s->image, image_bytes);
    gpu_copy volume = copy_to_gpu(forward ? s->volume : out, o->planes * image_bytes);
    gpu_copy count = copy_to_gpu(&(int64_t){-1}, sizeof non_finite);
    void *stream = cuda_device()->stream();
    lks_lightfield_method method = lf_method_of(operation);
    lks_status status =
        forward ? lks_lightfield_cuda_project(plan, o->frames, volume.data, image.data, stream)
        : operation == LF_BACKPROJECT
            ? lks_lightfield_cuda_backproject(plan, o->frames, image.data, volume.data, stream)
            : lks_lightfield_cuda_deconvolve(plan, method, s->iterations, o->frames, image.data, volume.data,
                                             count.data, stream);
    take_from_gpu(image, forward ? out : NULL);
    take_from_gpu(volume, forward ? NULL : out);
    take_from_gpu(count, &non_finite);
    lks_lightfield_cuda_destroy(plan);
    return status;
}

TestSuite(gpu_lightfield, .init = need_gpu);

Test(gpu_lightfield, polyphase_agrees_with_the_oracle)
{
    lf_test_shapes(on_gpu, LKS_LIGHTFIELD_KERNEL_POLYPHASE);
    lf_test_dark_frames(on_gpu, LKS_LIGHTFIELD_KERNEL_POLYPHASE);
}

/* From N = 9, Hopper takes its tensor cores. These shapes end its tiles of rows, columns and k at different
 * places, with more tiles than it has blocks in the last two. */
Test(gpu_lightfield, wide_lenslets_agree_with_the_oracle_in_batches)
{
    /* frames, planes, height, width, N, S */
    static const int64_t shapes[][6] = {{17, 4, 10, 20, 9, 5},
                                        {40, 2, 13, 14, 13, 3},
                                        {50, 1, 11, 12, 11, 3},
                                        {1, 2, 400, 330, 9, 3},
                                        {20, 2, 200, 210, 13, 3}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        for (int symmetric = 0; symmetric < 2; symmetric++) {
            const int64_t *n = shapes[i];
            lf_scene s = lf_make_scene(n[0], n[1], n[2], n[3], n[4], n[5], symmetric);
            s.options.kernel = LKS_LIGHTFIELD_KERNEL_POLYPHASE;
            lf_assert_right(on_gpu, &s, LF_PROJECT);
            lf_assert_right(on_gpu, &s, LF_BACKPROJECT);
        }
}

/* Hopper has kernels for each length of tile. With this many frames, and a PSF that reaches three lenslets,
 * its plan takes a strip as one tile. */
Test(gpu_lightfield, every_length_of_tile_agrees_with_the_oracle)
{
    gpu_facts facts;
    ASSERT_OK(describe_gpu(&facts));
    if (facts.major != 9)
        cr_skip_test("%s is not a Hopper", facts.name);
    for (int tile = 2; tile <= 120; tile += 2)
        for (int upright = 0; upright < 2; upright++) {
            int64_t pixels = GREATER(tile / 2, tile - 4) * 9 - 4;
            lf_scene s = lf_make_scene(32, 1, upright ? pixels : 1, upright ? 1 : pixels, 9, 39, true);
            s.options.kernel = LKS_LIGHTFIELD_KERNEL_POLYPHASE;
            assert_has(lf_assert_right(on_gpu, &s, LF_PROJECT),
                       until_the_end(text_of(upright ? " %dx2 lenslets" : " 2x%d lenslets", tile)));
            lf_assert_right(on_gpu, &s, LF_BACKPROJECT);
        }
}

Test(gpu_lightfield, wide_lenslets_take_faint_data_and_a_plane_at_a_time)
{
    lf_scene s = lf_make_scene(2, 30, 20, 30, 9, 7, true);
    s.options.kernel = LKS_LIGHTFIELD_KERNEL_POLYPHASE;
    for (int64_t i = 0; i < 30L * 20 * 30; i++)
        s.volume[i] *= 1e-25F;
    lf_assert_right(on_gpu, &s, LF_PROJECT);
    s.options.memory_limit = 2 << 20;
    assert_has(lf_assert_right(on_gpu, &s, LF_PROJECT), "1 plane at a time");
    lf_assert_right(on_gpu, &s, LF_ISRA);
}

/* Hopper transforms whole lines up to N = 43, and cell by cell beyond. */
Test(gpu_lightfield, the_widest_lenslets_agree_with_the_oracle)
{
    for (int n = 43; n <= 45; n += 2) {
        lf_scene s = lf_make_scene(2, 1, 50, 80, n, 3, true);
        s.options.kernel = LKS_LIGHTFIELD_KERNEL_POLYPHASE;
        lf_assert_right(on_gpu, &s, LF_PROJECT);
        lf_assert_right(on_gpu, &s, LF_BACKPROJECT);
    }
}

Test(gpu_lightfield, tiled_agrees_with_the_oracle)
{
    lf_test_shapes(on_gpu, LKS_LIGHTFIELD_KERNEL_TILED);
    lf_test_dark_frames(on_gpu, LKS_LIGHTFIELD_KERNEL_TILED);
}

Test(gpu_lightfield, the_mask_leaves_out_the_lenslets_corners)
{
    lf_test_mask(on_gpu, LKS_LIGHTFIELD_KERNEL_POLYPHASE);
    lf_test_mask(on_gpu, LKS_LIGHTFIELD_KERNEL_TILED);
}

Test(gpu_lightfield, memory_limits_change_the_plan_and_not_the_answer)
{
    const char *summaries = lf_test_memory_limits(on_gpu, LKS_LIGHTFIELD_KERNEL_POLYPHASE);
    assert_has(summaries, "3 frames at a time");
    assert_has(summaries, "1 frame and 1 plane at a time");
    lf_test_memory_limits(on_gpu, LKS_LIGHTFIELD_KERNEL_TILED);

    lf_scene wide_lenslets = lf_make_scene(1, 1, 40, 40, 31, 5, true);
    wide_lenslets.options.memory_limit = 10 << 20;
    assert_has(lf_assert_right(on_gpu, &wide_lenslets, LF_ISRA), "tiled");
}

Test(gpu_lightfield, the_psf_and_the_image_are_inspected)
{
    lf_test_psf_inspection(on_gpu);

    lf_scene s = lf_make_scene(1, 1, 10, 10, 3, 5, true);
    float cleaned[100], out[100];
    const char *summary;
    s.image[7] = s.image[50] = 0;
    ASSERT_OK(on_gpu(&s, LF_ISRA, cleaned, &summary));
    cr_assert_eq(non_finite, 0);
    s.image[7] = NAN;
    s.image[50] = INFINITY;
    ASSERT_OK(on_gpu(&s, LF_ISRA, out, &summary));
    cr_assert_eq(non_finite, 2);
    for (int i = 0; i < 100; i++)
        cr_assert_eq(out[i], cleaned[i]);
}
