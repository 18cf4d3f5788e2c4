/* The CPU plan's calls, and the iterations of deconvolution. */
#include "common/options.h"
#include "reference/lightfield/polyphase.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { PARALLEL_FROM = 1 << 16 };

struct lks_lightfield_cpu {
    lks_lightfield_options options;
    lf_projector projector;
    lf_summary summary;
    int64_t pixels, voxels; /* of a frame */
    /* For a batch of frames: the images y and Ax, the volume that every iteration uses (g or A'm), and the
     * one that each makes. Then the one mask m, which is all ones for plain RL. */
    float *measured, *blurred, *fixed, *back, *mask;
};

static lks_status prepare(lks_lightfield_cpu *plan, const float *psf, const float *psf_adjoint)
{
    const lks_lightfield_options *o = &plan->options;
    plan->pixels = o->height * o->width;
    plan->voxels = o->planes * plan->pixels;
    TRY(lf_projector_open(&plan->projector, o, psf, psf_adjoint, &plan->summary));
    if (o->projections_only)
        return success();
    int frames = plan->projector.layout.frames;
    if (!(plan->measured = malloc(frames * (size_t)lf_iteration_bytes(o))))
        return out_of_memory("the light-field plan");
    plan->blurred = plan->measured + frames * plan->pixels;
    plan->fixed = plan->blurred + frames * plan->pixels;
    plan->back = plan->fixed + frames * plan->voxels;
    plan->mask = plan->back + frames * plan->voxels;
    return success();
}

lks_status lks_lightfield_cpu_create(const lks_lightfield_options *options, const float *psf,
                                     const float *psf_adjoint, lks_lightfield_cpu **plan)
{
    if (!plan)
        return bad_input("plan is NULL");
    *plan = NULL;
    TAKE_OPTIONS(lks_lightfield_options, options);
    TRY(lf_check_options(options));
    if (!psf)
        return bad_input("psf is NULL");
    lks_lightfield_cpu *made = calloc(1, sizeof *made);
    if (!made)
        return out_of_memory("the light-field plan");
    made->options = *options;
    lks_status status = prepare(made, psf, psf_adjoint);
    if (status.code)
        lks_lightfield_cpu_destroy(made);
    else
        *plan = made;
    return status;
}

static lks_status check_call(const lks_lightfield_cpu *plan, int64_t frames, const float *volume,
                             const float *image)
{
    return plan ? lf_check_call(&plan->options, frames, volume, image) : bad_input("plan is NULL");
}

static int batch_of(const lks_lightfield_cpu *plan, int64_t frames_left)
{
    return (int)LESSER(frames_left, plan->projector.layout.frames);
}

lks_status lks_lightfield_cpu_project(lks_lightfield_cpu *plan, int64_t frames, const float *volume,
                                      float *image)
{
    TRY(check_call(plan, frames, volume, image));
    for (int64_t f = 0; f < frames; f += batch_of(plan, frames))
        lf_project(&plan->projector, batch_of(plan, frames - f), volume + f * plan->voxels,
                   image + f * plan->pixels);
    return success();
}

lks_status lks_lightfield_cpu_backproject(lks_lightfield_cpu *plan, int64_t frames, const float *image,
                                          float *volume)
{
    TRY(check_call(plan, frames, volume, image));
    for (int64_t f = 0; f < frames; f += batch_of(plan, frames))
        lf_backproject(&plan->projector, batch_of(plan, frames - f), image + f * plan->pixels,
                       volume + f * plan->voxels);
    return success();
}

static float clamped(float value)
{
    return value > 0 ? LESSER(value, FLT_MAX) : 0;
}

static void clamp(const float *from, int64_t count, float *to)
{
#pragma omp parallel for if (count > PARALLEL_FROM)
    for (int64_t i = 0; i < count; i++)
        to[i] = clamped(from[i]);
}

/* out = top / bottom, or out *= top / bottom, over one frame. */
static void divide(const float *top, const float *bottom, int64_t count, bool scale, float *out)
{
    float peak = 0;
#pragma omp parallel for simd reduction(max : peak) if (parallel : count > PARALLEL_FROM)
    for (int64_t i = 0; i < count; i++)
        peak = bottom[i] > peak ? bottom[i] : peak;
#pragma omp parallel for if (count > PARALLEL_FROM)
    for (int64_t i = 0; i < count; i++)
        out[i] = bottom[i] > LF_NEGLIGIBLE * peak ? clamped((scale ? out[i] : 1) * (top[i] / bottom[i])) : 0;
}

static void iterate(lks_lightfield_cpu *plan, bool isra, int frames, float *x)
{
    int64_t pixels = plan->pixels, voxels = plan->voxels;
    lf_project(&plan->projector, frames, x, plan->blurred);
    for (int f = 0; !isra && f < frames; f++)
        divide(plan->measured + f * pixels, plan->blurred + f * pixels, pixels, false,
               plan->blurred + f * pixels);
    lf_backproject(&plan->projector, frames, plan->blurred, plan->back);
    for (int f = 0; f < frames; f++) {
        const float *back = plan->back + f * voxels;
        divide(isra ? plan->fixed + f * voxels : back, isra ? back : plan->fixed, voxels, true,
               x + f * voxels);
    }
}

static void find_sensitivity(lks_lightfield_cpu *plan, bool masked)
{
    float peak = 0;
    if (masked) {
        for (int64_t i = 0; i < plan->voxels; i++)
            plan->back[i] = 1;
        lf_project(&plan->projector, 1, plan->back, plan->mask);
        for (int64_t i = 0; i < plan->pixels; i++)
            peak = GREATER(peak, plan->mask[i]);
    }
    for (int64_t i = 0; i < plan->pixels; i++)
        plan->mask[i] = !masked || plan->mask[i] > LF_TRUSTED * peak ? 1 : 0;
    lf_backproject(&plan->projector, 1, plan->mask, plan->fixed);
}

static lks_status check_finite(const lks_lightfield_cpu *plan, int64_t frames, const float *image)
{
    for (int64_t i = 0, width = plan->options.width; i < frames * plan->pixels; i++)
        if (!isfinite(image[i]))
            return bad_input("the image is %s in frame %" PRId64 ", at row %" PRId64 " and column %" PRId64,
                             isnan(image[i]) ? "NaN" : "infinite", i / plan->pixels, i % plan->pixels / width,
                             i % width);
    return success();
}

lks_status lks_lightfield_cpu_deconvolve(lks_lightfield_cpu *plan, lks_lightfield_method method,
                                         int64_t iterations, int64_t frames, const float *image,
                                         float *volume)
{
    TRY(check_call(plan, frames, volume, image));
    TRY(lf_check_iteration(&plan->options, method, iterations));
    TRY(check_finite(plan, frames, image));
    bool isra = method == LKS_LIGHTFIELD_ISRA;
    if (!isra)
        find_sensitivity(plan, method == LKS_LIGHTFIELD_RL_MASKED);
    for (int64_t f = 0; f < frames; f += batch_of(plan, frames)) {
        int batch = batch_of(plan, frames - f);
        float *x = volume + f * plan->voxels;
        clamp(image + f * plan->pixels, batch * plan->pixels, plan->measured);
        lf_backproject(&plan->projector, batch, plan->measured, x);
        clamp(x, batch * plan->voxels, x);
        if (isra)
            clamp(x, batch * plan->voxels, plan->fixed);
        for (int64_t i = 0; method == LKS_LIGHTFIELD_RL_MASKED && i < batch * plan->pixels; i++)
            plan->measured[i] *= plan->mask[i % plan->pixels];
        for (int64_t i = 0; i < iterations; i++)
            iterate(plan, isra, batch, x);
    }
    return success();
}

const char *lks_lightfield_cpu_summary(const lks_lightfield_cpu *plan)
{
    return plan ? plan->summary.text : "";
}

void lks_lightfield_cpu_destroy(lks_lightfield_cpu *plan)
{
    if (!plan)
        return;
    lf_projector_close(&plan->projector);
    free(plan->measured);
    free(plan);
}
