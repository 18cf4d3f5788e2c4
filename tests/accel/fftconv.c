#include "tests/support/fftconv.h"

#include "tests/support/gpu_copy.h"

static void on_gpu(const lks_fftconv_options *o, const array *x, const array *h, array *y)
{
    gpu_copy xs = copy_to_gpu(x->data, array_bytes(x)), hs = copy_to_gpu(h->data, array_bytes(h)),
             ys = copy_to_gpu(y->data, array_bytes(y));
    lks_fftconv_cuda *plan;
    ASSERT_OK(lks_fftconv_cuda_create(o, &plan));
    if (o->mode == LKS_FFTCONV_SAME) { /* a kept h outlasts the caller's, and serves run after run */
        ASSERT_OK(lks_fftconv_cuda_keep_h(plan, hs.data, cuda_device()->stream()));
        cuda_device()->fill(hs.data, 0xFF, hs.bytes);
        for (int run = 0; run < 2; run++)
            ASSERT_OK(lks_fftconv_cuda_run(plan, xs.data, NULL, ys.data, cuda_device()->stream()));
    } else {
        ASSERT_OK(lks_fftconv_cuda_run(plan, xs.data, hs.data, ys.data, cuda_device()->stream()));
    }
    take_from_gpu(ys, y->data);
    take_from_gpu(xs, NULL);
    take_from_gpu(hs, NULL);
    lks_fftconv_cuda_destroy(plan);
}

TestSuite(gpu_fftconv, .init = need_gpu);

Test(gpu_fftconv, direct_agrees_with_the_oracle)
{
    conv_test_shapes(on_gpu, LKS_FFTCONV_KERNEL_DIRECT, LKS_F32);
    conv_test_shapes(on_gpu, LKS_FFTCONV_KERNEL_DIRECT, LKS_F64);
}

Test(gpu_fftconv, overlap_save_agrees_with_the_oracle)
{
    conv_test_shapes(on_gpu, LKS_FFTCONV_KERNEL_OVERLAP_SAVE, LKS_F32);
    conv_test_shapes(on_gpu, LKS_FFTCONV_KERNEL_OVERLAP_SAVE, LKS_F64);
}

Test(gpu_fftconv, whole_agrees_with_the_oracle)
{
    conv_test_shapes(on_gpu, LKS_FFTCONV_KERNEL_WHOLE, LKS_F32);
    conv_test_shapes(on_gpu, LKS_FFTCONV_KERNEL_WHOLE, LKS_F64);
}

/* Only a large x gets the rolling kernel, the longest FFTs, more than one batch of tiles, or two
 * streams. */
Test(gpu_fftconv, large_arrays_agree_with_the_oracle)
{
    static const int64_t shapes[][4] = {{2300, 2301, 7, 7},     {2301, 2290, 8, 9},
                                        {700, 1400, 330, 640},  {900, 1900, 500, 1000},
                                        {3000, 5001, 100, 129}, {4200, 16500, 9, 700}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        const int64_t *s = shapes[i];
        lks_fftconv_options o = {sizeof o,
                                 {s[0], s[1]},
                                 {s[2], s[3]},
                                 2,
                                 LKS_F32,
                                 (lks_fftconv_mode)(i % 3),
                                 i < 2 ? LKS_FFTCONV_KERNEL_DIRECT : LKS_FFTCONV_KERNEL_OVERLAP_SAVE};
        conv_assert_right(on_gpu, &o, -1);
    }
}
