/* Resampling a camera's frames to N pixels a lenslet, as the CPU and the GPU share it. */
#ifndef COMMON_LIGHTFIELD_RECTIFY_H
#define COMMON_LIGHTFIELD_RECTIFY_H

#include "common/lightfield/arguments.h"

#include <math.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Along one axis, rectified pixel i lies at first + i step among the raw ones, which count from 0. */
typedef struct {
    int64_t raw, rectified;
    double first, step;
} lf_axis;

typedef struct {
    int64_t frames;
    lf_axis y, x;
} lf_rectification;

/* It keeps every lenslet whose N samples lie within the frame, which may be none. `centre` is any lenslet's.
 */
static inline lf_axis lf_rectify_axis(int64_t raw, int64_t n, double centre, double period)
{
    /* A sample that is on the frame's edge must not be lost to rounding. */
    const double slack = 1e-9;
    double step = period / (double)n, margin = step * (double)(n - 1) / 2;
    double first = fmod(centre - margin, period);
    first += period * ceil(-first / period - slack);
    double lenslets = floor(((double)(raw - 1) - 2 * margin - first) / period + slack) + 1;
    lf_axis axis = {raw, n * (int64_t)fmax(lenslets, 0), first, step};
    return axis;
}

/* The raw pixel at or before a rectified one, the next, and the share of the next. */
LF_INLINE float lf_locate(const lf_axis *axis, int64_t i, int64_t *before, int64_t *after)
{
    double at = fmin(fmax(axis->first + (double)i * axis->step, 0.0), (double)(axis->raw - 1));
    *before = (int64_t)at;
    *after = LESSER(*before + 1, axis->raw - 1);
    return (float)(at - (double)*before);
}

LF_INLINE float lf_rectified_pixel(const lf_rectification *r, const float *raw, int64_t frame, int64_t y,
                                   int64_t x)
{
    int64_t top, bottom, left, right;
    float down = lf_locate(&r->y, y, &top, &bottom), across = lf_locate(&r->x, x, &left, &right);
    const float *upper = raw + (frame * r->y.raw + top) * r->x.raw,
                *lower = upper + (bottom - top) * r->x.raw;
    return (1 - down) * ((1 - across) * upper[left] + across * upper[right]) +
           down * ((1 - across) * lower[left] + across * lower[right]);
}

lks_status lf_cuda_rectify(const lf_rectification *r, const float *raw, float *image, void *stream);

#ifdef __cplusplus
}
#endif

#endif
