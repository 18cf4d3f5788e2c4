/* The CUDA plan's calls, and the iterations of deconvolution. */
#include "accel/lightfield/projector.cuh"
#include "accel/lightfield/update.cuh"
#include "accel/runtime/stage.cuh"
#include "common/options.h"

#include <cmath>
#include <new>

struct lks_lightfield_cuda {
    lks_lightfield_options options = {};
    int64_t pixels = 0, voxels = 0; /* of a frame */
    DevicePsf psf;
    std::unique_ptr<Projector> projector;
    /* For a batch of frames: the images y and Ax, the volume that every iteration uses (g or A'm), the one
     * that each makes, and the denominators' maxima. Then the one mask m, which is all ones for plain RL. */
    DeviceMemory measured, blurred, fixed, back, peaks, mask;
};

namespace
{

lks_status open_projector(lks_lightfield_cuda *plan, Projector *projector)
{
    plan->projector.reset(projector);
    if (!projector)
        return out_of_memory("the light-field plan");
    size_t free_bytes = 0, total_bytes = 0;
    CUDA_TRY(cudaMemGetInfo(&free_bytes, &total_bytes), "making a plan");
    /* The rest is for the libraries' code and handles, and for the caller. */
    double found =
        plan->psf.facts.held_bytes + fmax(0.9 * double(free_bytes) - 200e6, 0.5 * double(free_bytes));
    size_t given = plan->options.memory_limit;
    return projector->open(plan->options, plan->psf, given ? fmin(double(given), found) : found);
}

lks_status prepare(lks_lightfield_cuda *plan, const float *psf, const float *psf_adjoint)
{
    const lks_lightfield_options &o = plan->options;
    plan->pixels = o.height * o.width;
    plan->voxels = o.planes * plan->pixels;
    TRY(plan->psf.load(o, psf, psf_adjoint));
    bool tiled = o.kernel == LKS_LIGHTFIELD_KERNEL_TILED;
    lks_status status = open_projector(plan, tiled ? new_tiled_projector() : new_polyphase_projector());
    /* Even one plane of the polyphase table grows as N^4. */
    if (status.code == LKS_ERROR_MEMORY && o.kernel == LKS_LIGHTFIELD_KERNEL_BEST &&
        !open_projector(plan, new_tiled_projector()).code)
        status = success();
    if (status.code || o.projections_only)
        return status;
    size_t bytes = plan->projector->most_frames * sizeof(float);
    TRY(plan->measured.allocate(plan->pixels * bytes));
    TRY(plan->blurred.allocate(plan->pixels * bytes));
    TRY(plan->fixed.allocate(plan->voxels * bytes));
    TRY(plan->back.allocate(plan->voxels * bytes));
    TRY(plan->mask.allocate(plan->pixels * sizeof(float)));
    return plan->peaks.allocate(bytes);
}

lks_status check_call(const lks_lightfield_cuda *plan, int64_t frames, const float *volume,
                      const float *image)
{
    return plan ? lf_check_call(&plan->options, frames, volume, image) : bad_input("plan is NULL");
}

int batch_of(const lks_lightfield_cuda *plan, int64_t frames_left)
{
    return int(LESSER(frames_left, plan->projector->most_frames));
}

lks_status divide(const lks_lightfield_cuda *plan, int frames, int64_t count, Frames top, Frames bottom,
                  bool scale, float *out, cudaStream_t stream)
{
    Stage stage("update");
    float *peaks = plan->peaks.as<float>();
    CUDA_TRY(cudaMemsetAsync(peaks, 0, frames * sizeof(float), stream), "clearing the maxima");
    TRY(launch_frames(find_peaks, bottom.stride ? frames : 1, count, stream, bottom, peaks));
    return launch_frames(divide_frames, frames, count, stream, top, bottom, Frames{peaks, bottom.stride != 0},
                         scale, out);
}

lks_status iterate(const lks_lightfield_cuda *plan, bool isra, int frames, float *x, cudaStream_t stream)
{
    float *blurred = plan->blurred.as<float>();
    Frames back = {plan->back.as<float>(), plan->voxels},
           fixed = {plan->fixed.as<float>(), isra ? plan->voxels : 0};
    TRY(plan->projector->project(frames, x, blurred, stream));
    if (!isra)
        TRY(divide(plan, frames, plan->pixels, {plan->measured.as<float>(), plan->pixels},
                   {blurred, plan->pixels}, false, blurred, stream));
    TRY(plan->projector->backproject(frames, blurred, plan->back.as<float>(), stream));
    return divide(plan, frames, plan->voxels, isra ? fixed : back, isra ? back : fixed, true, x, stream);
}

lks_status find_sensitivity(const lks_lightfield_cuda *plan, bool masked, cudaStream_t stream)
{
    float *mask = plan->mask.as<float>(), *peak = plan->peaks.as<float>();
    if (masked) {
        TRY(launch_each(fill_ones, plan->voxels, stream, plan->back.as<float>()));
        TRY(plan->projector->project(1, plan->back.as<float>(), mask, stream));
        CUDA_TRY(cudaMemsetAsync(peak, 0, sizeof *peak, stream), "clearing the maximum");
        TRY(launch_frames(find_peaks, 1, plan->pixels, stream, Frames{mask, 0}, peak));
        TRY(launch_each(mark_trusted, plan->pixels, stream, peak, mask));
    } else {
        TRY(launch_each(fill_ones, plan->pixels, stream, mask));
    }
    return plan->projector->backproject(1, mask, plan->fixed.as<float>(), stream);
}

/* x = g = A'y. */
lks_status start(const lks_lightfield_cuda *plan, bool isra, int frames, const float *image, float *x,
                 int64_t *non_finite, cudaStream_t stream)
{
    float *measured = plan->measured.as<float>();
    {
        Stage stage("update");
        TRY(launch_each(take_image, frames * plan->pixels, stream, image, measured,
                        reinterpret_cast<unsigned long long *>(non_finite)));
    }
    TRY(plan->projector->backproject(frames, measured, x, stream));
    Stage stage("update");
    return launch_frames(clamp_frames, frames, plan->voxels, stream, x,
                         isra ? plan->fixed.as<float>() : nullptr);
}

} // namespace

lks_status lks_lightfield_cuda_create(const lks_lightfield_options *options, const float *psf,
                                      const float *psf_adjoint, lks_lightfield_cuda **plan)
{
    if (!plan)
        return bad_input("plan is NULL");
    *plan = nullptr;
    TAKE_OPTIONS(lks_lightfield_options, options);
    TRY(lf_check_options(options));
    if (!psf)
        return bad_input("psf is NULL");
    std::unique_ptr<lks_lightfield_cuda> made(new (std::nothrow) lks_lightfield_cuda);
    if (!made)
        return out_of_memory("the light-field plan");
    made->options = *options;
    TRY(prepare(made.get(), psf, psf_adjoint));
    *plan = made.release();
    return success();
}

lks_status lks_lightfield_cuda_project(lks_lightfield_cuda *plan, int64_t frames, const float *volume,
                                       float *image, void *stream)
{
    TRY(check_call(plan, frames, volume, image));
    for (int64_t f = 0; f < frames; f += batch_of(plan, frames))
        TRY(plan->projector->project(batch_of(plan, frames - f), volume + f * plan->voxels,
                                     image + f * plan->pixels, static_cast<cudaStream_t>(stream)));
    return success();
}

lks_status lks_lightfield_cuda_backproject(lks_lightfield_cuda *plan, int64_t frames, const float *image,
                                           float *volume, void *stream)
{
    TRY(check_call(plan, frames, volume, image));
    for (int64_t f = 0; f < frames; f += batch_of(plan, frames))
        TRY(plan->projector->backproject(batch_of(plan, frames - f), image + f * plan->pixels,
                                         volume + f * plan->voxels, static_cast<cudaStream_t>(stream)));
    return success();
}

lks_status lks_lightfield_cuda_deconvolve(lks_lightfield_cuda *plan, lks_lightfield_method method,
                                          int64_t iterations, int64_t frames, const float *image,
                                          float *volume, int64_t *non_finite, void *stream)
{
    TRY(check_call(plan, frames, volume, image));
    TRY(lf_check_iteration(&plan->options, method, iterations));
    auto *queue = static_cast<cudaStream_t>(stream);
    bool isra = method == LKS_LIGHTFIELD_ISRA;
    if (non_finite)
        CUDA_TRY(cudaMemsetAsync(non_finite, 0, sizeof *non_finite, queue), "clearing non_finite");
    if (!isra)
        TRY(find_sensitivity(plan, method == LKS_LIGHTFIELD_RL_MASKED, queue));
    for (int64_t f = 0; f < frames; f += batch_of(plan, frames)) {
        int batch = batch_of(plan, frames - f);
        TRY(start(plan, isra, batch, image + f * plan->pixels, volume + f * plan->voxels, non_finite, queue));
        if (method == LKS_LIGHTFIELD_RL_MASKED)
            TRY(launch_frames(mask_frames, batch, plan->pixels, queue, plan->mask.as<const float>(),
                              plan->measured.as<float>()));
        for (int64_t i = 0; i < iterations; i++)
            TRY(iterate(plan, isra, batch, volume + f * plan->voxels, queue));
    }
    return success();
}

const char *lks_lightfield_cuda_summary(const lks_lightfield_cuda *plan)
{
    return plan ? plan->projector->summary.text : "";
}

void lks_lightfield_cuda_destroy(lks_lightfield_cuda *plan)
{
    delete plan;
}
