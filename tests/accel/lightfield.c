#include "tests/support/lightfield.h"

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
    lks_lightfield_method method = operation == LF_RL ? LKS_LIGHTFIELD_RL : LKS_LIGHTFIELD_ISRA;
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

Test(gpu_lightfield, tiled_agrees_with_the_oracle)
{
    lf_test_shapes(on_gpu, LKS_LIGHTFIELD_KERNEL_TILED);
    lf_test_dark_frames(on_gpu, LKS_LIGHTFIELD_KERNEL_TILED);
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
