#include "accel/resize/plan.cuh"
#include "common/options.h"
#include "common/resize/alpha.h"

#include <climits>
#include <memory>

namespace
{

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
    return resize_load_kernel(plan->kernel);
}

/* A grid's second and third dimensions stop at 65535, so further launches carry on. */
lks_status launch(const lks_resize_cuda *plan, ResizeImages images, cudaStream_t stream)
{
    const int64_t most = 65535, batch = resize_batch(&plan->options),
                  bands = blocks_for(plan->options.height, plan->grid.block_rows);
    ResizeGrid grid = plan->grid;
    for (int64_t image = 0; image < batch; image += most) {
        for (grid.first_band = 0; grid.first_band < bands; grid.first_band += most) {
            dim3 blocks(unsigned(plan->blocks_across), unsigned(LESSER(most, bands - grid.first_band)),
                        unsigned(LESSER(most, batch - image)));
            plan->kernel<<<blocks, plan->threads, plan->shared_bytes, stream>>>(images.from(image), grid);
        }
    }
    return cuda_status(cudaGetLastError(), "launching the resize");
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
        TRY(resize_premultiplies(options) ? resize_plan_alpha(plan.get()) : prepare(plan.get()));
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
    if (plan->of_floats)
        return resize_run_alpha(plan, src, src_pitch, dst, dst_pitch, static_cast<cudaStream_t>(stream));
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
                           o.channels,
                           o.src_height * src_pitch,
                           o.height * dst_pitch,
                           0,
                           resize_batch(&o) * o.src_height};
    const int64_t span =
        (images.inner_end - 1) * src_pitch + o.src_width * o.channels * resize_element_size(o.type);
    images.inner_begin += blocks_for(int64_t(-uintptr_t(src) % 4), src_pitch);
    images.inner_end -= blocks_for(int64_t((uintptr_t(src) + span) % 4), src_pitch);
    return launch(plan, images, static_cast<cudaStream_t>(stream));
}

void lks_resize_cuda_destroy(lks_resize_cuda *plan)
{
    delete plan;
}
