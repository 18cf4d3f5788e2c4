/* The CUDA convolution's plan: the cheapest of the methods that the options allow. */
#include "accel/fftconv/method.cuh"
#include "common/options.h"

#include <cmath>
#include <memory>
#include <new>

struct lks_fftconv_cuda {
    conv_geometry g = {};
    std::unique_ptr<Convolver> method;
    DeviceMemory kept_h;
    bool keeping = false;
};

namespace
{

lks_status consider(std::unique_ptr<Convolver> &best, Convolver *made)
{
    std::unique_ptr<Convolver> method(made);
    if (!method)
        return out_of_memory("the fftconv plan");
    if (!best || method->seconds() < best->seconds())
        best = std::move(method);
    return success();
}

lks_status choose(const conv_geometry &g, lks_fftconv_kernel kernel, std::unique_ptr<Convolver> &best)
{
    bool any = kernel == LKS_FFTCONV_KERNEL_BEST;
    if (any || kernel == LKS_FFTCONV_KERNEL_WHOLE)
        TRY(consider(best, new_cufft_convolver(g, conv_whole_tiling(&g))));
    if (any || kernel == LKS_FFTCONV_KERNEL_OVERLAP_SAVE) {
        TRY(consider(best, new_cufft_convolver(g, conv_best_tiling(&g, INFINITY))));
        TRY(consider(best, new_fused_convolver(g)));
    }
    if (any || kernel == LKS_FFTCONV_KERNEL_DIRECT) {
        TRY(consider(best, new_direct_convolver(g)));
        TRY(consider(best, new_rolling_convolver(g)));
        TRY(consider(best, new_stencil_convolver(g)));
    }
    /* From a warp's width on, rows are long enough as they are. */
    if (g.h[2] > 1 || g.x[1] == 1 || g.x[2] >= 32)
        return success();
    std::unique_ptr<Convolver> of_lines;
    TRY(choose(geometry_of_lines(g), kernel, of_lines));
    return consider(best, new_channels_convolver(g, std::move(of_lines)));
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
    TRY(choose(made->g, options->kernel, made->method));
    CUDA_TRY(cudaFree(nullptr), "opening the GPU");
    TRY(made->method->open());
    *plan = made.release();
    return success();
}

lks_status lks_fftconv_cuda_keep_h(lks_fftconv_cuda *plan, const void *h, void *stream)
{
    if (!plan)
        return bad_input("plan is NULL");
    const auto queue = static_cast<cudaStream_t>(stream);
    size_t bytes = 0;
    TRY(conv_check_kept_h(&plan->g, h, &bytes));
    plan->keeping = false;
    if (!plan->kept_h.as<void>())
        TRY(plan->kept_h.allocate(bytes));
    CUDA_TRY(cudaMemcpyAsync(plan->kept_h.as<void>(), h, bytes, cudaMemcpyDefault, queue), "copying h");
    if (!plan->g.swapped)
        TRY(plan->method->transform_h(plan->kept_h.as<void>(), queue));
    plan->keeping = true;
    return success();
}

lks_status lks_fftconv_cuda_run(lks_fftconv_cuda *plan, const void *x, const void *h, void *y, void *stream)
{
    if (!plan)
        return bad_input("plan is NULL");
    const auto queue = static_cast<cudaStream_t>(stream);
    const bool kept = !h && plan->keeping;
    h = kept ? plan->kept_h.as<void>() : h;
    TRY(conv_check_operands(&plan->g, &x, &h, y));
    plan->keeping = kept;
    if (!kept || plan->g.swapped)
        TRY(plan->method->transform_h(h, queue));
    return plan->method->convolve(x, h, y, queue);
}

void lks_fftconv_cuda_destroy(lks_fftconv_cuda *plan)
{
    delete plan;
}
