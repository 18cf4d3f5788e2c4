#include "accel/resize/plan.cuh"
#include "common/options.h"

#include <climits>
#include <memory>

namespace
{

dim3 grid_shape(const lks_resize_cuda *plan)
{
    int64_t bands = blocks_for(plan->options.height, plan->grid.block_rows),
            layers = blocks_for(bands, 65535);
    return dim3(unsigned(plan->blocks_across), unsigned(blocks_for(bands, layers)), unsigned(layers));
}

/* The tiled kernel's area has two taps, sums a row in 32 bits, and sums both ways in 52. */
bool needs_spans(const lks_resize_options &o)
{
    return o.method == LKS_RESIZE_AREA &&
           (o.kernel == LKS_RESIZE_KERNEL_NAIVE || o.src_width > o.width || o.src_height > o.height ||
            GREATER(o.src_width, o.src_height) > 65536);
}

lks_status prepare(lks_resize_cuda *plan)
{
    int ordinal = 0;
    CUDA_TRY(cudaGetDevice(&ordinal), "opening the GPU");
    CUDA_TRY(cudaDeviceGetAttribute(&plan->multiprocessors, cudaDevAttrMultiProcessorCount, ordinal),
             "opening the GPU");
    TRY(needs_spans(plan->options) ? resize_plan_area(plan) : resize_plan_separable(plan));
    plan->grid.columns = plan->columns.as<void>();
    plan->grid.rows = plan->rows.as<void>();
    plan->grid.slot_rows = plan->slot_rows.as<int>();
    cudaFuncAttributes attributes; /* asking loads the kernel, which would otherwise block the first run */
    return cuda_status(cudaFuncGetAttributes(&attributes, plan->kernel), "loading the resize kernel");
}

} // namespace

lks_status lks_resize_cuda_create(const lks_resize_options *options, lks_resize_cuda **result)
{
    if (!result)
        return bad_input("plan is NULL");
    *result = nullptr;
    TAKE_OPTIONS(lks_resize_options, options);
    TRY(resize_check_options(options));
    try {
        auto plan = std::make_unique<lks_resize_cuda>();
        plan->options = *options;
        TRY(prepare(plan.get()));
        *result = plan.release();
        return success();
    } catch (const std::bad_alloc &) {
        return out_of_memory("the resize plan");
    }
}

lks_status lks_resize_cuda_run(lks_resize_cuda *plan, const void *src, int64_t src_pitch, void *dst,
                               int64_t dst_pitch, void *stream)
{
    if (!plan)
        return bad_input("plan is NULL");
    const lks_resize_options &o = plan->options;
    TRY(resize_check_images(&o, src, &src_pitch, dst, &dst_pitch));
    if (src_pitch > UINT_MAX || dst_pitch > UINT_MAX)
        return failure(LKS_ERROR_UNAVAILABLE, "the CUDA resizer takes pitches below 4 GB");
    ResizeImages images = {static_cast<const char *>(src),
                           static_cast<char *>(dst),
                           unsigned(src_pitch),
                           unsigned(dst_pitch),
                           int(o.src_width),
                           int(o.src_height),
                           int(o.width),
                           int(o.height),
                           o.channels};
    void *arguments[] = {&images, &plan->grid};
    return cuda_status(cudaLaunchKernel(reinterpret_cast<const void *>(plan->kernel), grid_shape(plan),
                                        RESIZE_THREADS, arguments, plan->shared_bytes,
                                        static_cast<cudaStream_t>(stream)),
                       "launching the resize");
}

void lks_resize_cuda_destroy(lks_resize_cuda *plan)
{
    delete plan;
}
