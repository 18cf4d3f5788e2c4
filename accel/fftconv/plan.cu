/* The CUDA convolution's plan: the cheapest of the methods that the options allow. */
#include "accel/fftconv/method.cuh"
#include "common/options.h"

#include <cmath>
#include <memory>
#include <new>

struct lks_fftconv_cuda {
    conv_geometry g = {};
    std::unique_ptr<Convolver> method;
};

namespace
{

lks_status consider(lks_fftconv_cuda *plan, Convolver *made)
{
    std::unique_ptr<Convolver> method(made);
    if (!method)
        return out_of_memory("the fftconv plan");
    if (!plan->method || method->seconds() < plan->method->seconds())
        plan->method = std::move(method);
    return success();
}

lks_status choose(lks_fftconv_cuda *plan, lks_fftconv_kernel kernel)
{
    const conv_geometry &g = plan->g;
    bool any = kernel == LKS_FFTCONV_KERNEL_BEST;
    if (any || kernel == LKS_FFTCONV_KERNEL_WHOLE)
        TRY(consider(plan, new_cufft_convolver(g, conv_whole_tiling(&g))));
    if (any || kernel == LKS_FFTCONV_KERNEL_OVERLAP_SAVE) {
        TRY(consider(plan, new_cufft_convolver(g, conv_best_tiling(&g, INFINITY))));
        TRY(consider(plan, new_fused_convolver(g)));
    }
    if (any || kernel == LKS_FFTCONV_KERNEL_DIRECT)
        TRY(consider(plan, new_direct_convolver(g)));
    return success();
}

} // namespace

lks_status lks_fftconv_cuda_create(const lks_fftconv_options *options, lks_fftconv_cuda **plan)
{
    if (!plan)
        return bad_input("plan is NULL");
    *plan = nullptr;
    TAKE_OPTIONS(lks_fftconv_options, options);
    std::unique_ptr<lks_fftconv_cuda> made(new (std::nothrow) lks_fftconv_cuda);
    if (!made)
        return out_of_memory("the fftconv plan");
    TRY(conv_make_geometry(options, &made->g));
    TRY(choose(made.get(), options->kernel));
    CUDA_TRY(cudaFree(nullptr), "opening the GPU");
    TRY(made->method->open());
    *plan = made.release();
    return success();
}

lks_status lks_fftconv_cuda_run(lks_fftconv_cuda *plan, const void *x, const void *h, void *y, void *stream)
{
    if (!plan)
        return bad_input("plan is NULL");
    TRY(conv_check_operands(&plan->g, &x, &h, y));
    return plan->method->run(x, h, y, static_cast<cudaStream_t>(stream));
}

void lks_fftconv_cuda_destroy(lks_fftconv_cuda *plan)
{
    delete plan;
}
