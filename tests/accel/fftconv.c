#include "tests/support/fftconv.h"

#include "tests/support/gpu_copy.h"

static void on_gpu(const lks_fftconv_options *o, const array *x, const array *h, array *y)
{
    gpu_copy xs = copy_to_gpu(x->data, array_bytes(x)), hs = copy_to_gpu(h->data, array_bytes(h)),
             ys = copy_to_gpu(y->data, array_bytes(y));
    lks_fftconv_cuda *plan;
    ASSERT_OK(lks_fftconv_cuda_create(o, &plan));
    ASSERT_OK(lks_fftconv_cuda_run(plan, xs.data, hs.data, ys.data, cuda_device()->stream()));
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
