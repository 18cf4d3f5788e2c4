#include "common/lightfield/arguments.h"

#include <inttypes.h>
#include <math.h>

lks_status lf_check_size(const char *name, int64_t value, int64_t most, bool odd)
{
    if (value < 1 || value > most)
        return bad_input("%s is %" PRId64 "; it must be from 1 to %" PRId64, name, value, most);
    if (odd && value % 2 == 0)
        return bad_input("%s is %" PRId64 "; it must be odd", name, value);
    return success();
}

static lks_status check_frames(const lks_lightfield_options *o, int64_t frames)
{
    TRY(lf_check_size("frames", frames, INT64_MAX, false));
    if ((double)frames * (double)o->planes * (double)o->height * (double)o->width > 0x1p58)
        return bad_input("the size of the volume overflows");
    return success();
}

lks_status lf_check_options(const lks_lightfield_options *o)
{
    TRY(lf_check_size("planes", o->planes, LF_MOST_PLANES, false));
    TRY(lf_check_size("height", o->height, 1 << 24, false));
    TRY(lf_check_size("width", o->width, 1 << 24, false));
    TRY(lf_check_size("lenslet, the PSF's N,", o->lenslet, LF_MOST_LENSLET, true));
    TRY(lf_check_size("side, the PSF's S,", o->side, LF_MOST_SIDE, true));
    if ((unsigned)o->kernel > LKS_LIGHTFIELD_KERNEL_TILED)
        return bad_input("kernel %d is unknown", (int)o->kernel);
    return check_frames(o, o->frames);
}

lks_status lf_check_call(const lks_lightfield_options *o, int64_t frames, const float *volume,
                         const float *image)
{
    TRY(check_frames(o, frames));
    uintptr_t v = (uintptr_t)volume, i = (uintptr_t)image,
              bytes = frames * o->height * o->width * sizeof(float);
    if (!v || !i || v % sizeof(float) || i % sizeof(float))
        return bad_input("volume or image is NULL, or not aligned to its elements");
    if (v < i + bytes && i < v + bytes * o->planes)
        return bad_input("volume and image overlap");
    return success();
}

lks_status lf_check_iteration(const lks_lightfield_options *o, lks_lightfield_method method,
                              int64_t iterations)
{
    if (o->projections_only)
        return bad_input("this plan was made with projections_only");
    if ((unsigned)method > LKS_LIGHTFIELD_RL_MASKED)
        return bad_input("method %d is unknown", (int)method);
    if (iterations < 0)
        return bad_input("iterations is %" PRId64 "; it must be at least 0", iterations);
    return success();
}

lks_status lf_check_survey(const lf_survey *survey, bool adjoint, int64_t plane)
{
    if (!isfinite(survey->energy))
        return bad_input("plane %" PRId64 " of %s holds a NaN or an infinity", plane,
                         adjoint ? "psf_adjoint" : "psf");
    return success();
}

lks_status lf_memory_shortfall(double needed, double limit)
{
    return failure(LKS_ERROR_MEMORY,
                   "out of memory: the light-field plan needs at least %.6g MB, and may take %.6g MB",
                   needed / 1e6, limit / 1e6);
}

/* Asymmetry within the rounding of the taps is none: leaving it out costs no accuracy. */
void lf_add_survey(lf_psf_facts *facts, const lf_survey *survey, size_t bytes)
{
    facts->reach = GREATER(facts->reach, survey->reach);
    facts->asymmetric = facts->asymmetric || survey->asymmetry > 0x1p-44 * survey->energy;
    facts->held_bytes += (double)bytes;
}

double lf_iteration_bytes(const lks_lightfield_options *o)
{
    return o->projections_only ? 0 : 4.0 * (double)(2 * o->planes + 3) * (double)(o->height * o->width) + 4;
}
