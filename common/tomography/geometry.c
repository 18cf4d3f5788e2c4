#include "common/tomography/geometry.h"

#include "common/tomography/conditioning.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static lks_status check_range(const char *name, int64_t value, int64_t most)
{
    if (value < 1 || value > most)
        return bad_input("%s is %" PRId64 "; it must be from 1 to %" PRId64, name, value, most);
    return success();
}

static lks_status check_conditioning(const lks_ct_options *o)
{
    if ((unsigned)o->filter > LKS_CT_FILTER_HANN)
        return bad_input("filter %d is unknown", (int)o->filter);
    if ((unsigned)o->padding > LKS_CT_PADDING_EDGE)
        return bad_input("padding %d is unknown", (int)o->padding);
    if ((unsigned)o->weights > LKS_CT_WEIGHTS_OFFSET)
        return bad_input("weights %d is unknown", (int)o->weights);
    if (o->rings && (o->rings % 2 != 1 || o->rings > LKS_CT_WIDEST_RINGS))
        return bad_input("rings is %" PRId64 "; it must be an odd width up to %d, such as 21, or 0", o->rings,
                         LKS_CT_WIDEST_RINGS);
    if (o->weights == LKS_CT_WEIGHTS_OFFSET && (o->center < 0 || o->center > (double)(o->bins - 1)))
        return bad_input("center is %g, but an offset scan needs its axis on the detector", o->center);
    lks_ct_options wide = ct_widened(o);
    return check_range("the number of bins after padding", wide.bins, CT_MOST_BINS);
}

lks_status ct_check_options(const lks_ct_options *o)
{
    if ((unsigned)o->operation > LKS_CT_SART)
        return bad_input("operation %d is unknown", (int)o->operation);
    TRY(check_range("the number of bins", o->bins, CT_MOST_BINS));
    TRY(check_range("the slice's side", o->side, CT_MOST_BINS));
    TRY(check_range("the number of angles", o->angles, CT_MOST_ANGLES));
    int64_t elements = GREATER(ct_input_elements(o), ct_output_elements(o));
    TRY(check_range("batch", o->batch, INT64_MAX / (int64_t)sizeof(float) / elements));
    if (!(fabs(o->center) <= CT_MOST_BINS))
        return bad_input("center is %g; it must be within %d of bin 0", o->center, CT_MOST_BINS);
    if (o->operation == LKS_CT_SIRT || o->operation == LKS_CT_SART) {
        TRY(check_range("iterations", o->iterations, INT32_MAX));
        if (!(o->relax > 0 && o->relax <= 2))
            return bad_input("relax is %g; it must be above 0, and beyond 2 the iteration diverges",
                             o->relax);
    }
    if (o->kernel != LKS_CT_KERNEL_BEST &&
        !(o->kernel == LKS_CT_KERNEL_TEXTURE && o->operation == LKS_CT_BACKPROJECT) &&
        !(o->kernel == LKS_CT_KERNEL_LAUNCHES && o->operation == LKS_CT_SART))
        return bad_input("this operation has no kernel %d", (int)o->kernel);
    lks_ct_options used = ct_used_options(o);
    return check_conditioning(&used);
}

lks_status ct_check_arrays(const lks_ct_options *o, const float *in, const double *theta, const float *out)
{
    uintptr_t from = (uintptr_t)in, to = (uintptr_t)out;
    if (!in || !out)
        return bad_input("%s is NULL", in ? "out" : "in");
    if (from % sizeof *in || to % sizeof *out || (uintptr_t)theta % sizeof *theta)
        return bad_input("in, theta and out must be aligned to their elements");
    if (from < to + o->batch * ct_output_elements(o) * sizeof *out &&
        to < from + o->batch * ct_input_elements(o) * sizeof *in)
        return bad_input("in and out overlap");
    return success();
}

int64_t ct_input_elements(const lks_ct_options *o)
{
    return o->operation == LKS_CT_PROJECT ? o->side * o->side : o->angles * o->bins;
}

int64_t ct_output_elements(const lks_ct_options *o)
{
    return o->operation == LKS_CT_PROJECT ? o->angles * o->bins : o->side * o->side;
}

float ct_least_pixel(const lks_ct_options *o)
{
    return o->nonnegative ? 0 : -INFINITY;
}

/* The first of 16, 20, 24, 28, 32, 40, 48... to reach `least`. DFI's result depends on the length, so this
 * rule is part of its definition, and may not follow what some FFT library finds fast. */
static int64_t length_from(double least)
{
    int64_t step = 4;
    while ((double)(8 * step) < least)
        step *= 2;
    return GREATER((int64_t)ceil(least / (double)step), 4) * step;
}

/* DFI's filtered projections are periodic, and are read wherever a pixel lands. No pixel of the inscribed
 * circle may be more than half a period from any bin. */
int64_t ct_padded_bins(const lks_ct_options *o)
{
    double bins = (double)o->bins, farthest = fmax(o->center, bins - 1 - o->center) + (double)o->side / 2;
    return length_from(2 * (o->operation == LKS_CT_DFI ? fmax(bins, farthest) : bins));
}

int64_t ct_grid_side(const lks_ct_options *o)
{
    return length_from(2 * (double)o->side);
}

static double window(lks_ct_filter filter, int64_t frequency, int64_t length)
{
    double x = M_PI * (double)frequency / (double)length;
    switch (filter) {
    case LKS_CT_FILTER_SHEPP_LOGAN:
        return frequency ? sin(x) / x : 1;
    case LKS_CT_FILTER_COSINE:
        return cos(x);
    case LKS_CT_FILTER_HAMMING:
        return 0.54 + 0.46 * cos(2 * x);
    case LKS_CT_FILTER_HANN:
        return 0.5 + 0.5 * cos(2 * x);
    default:
        return 1;
    }
}

/* In double, since the terms nearly cancel at the low frequencies, where a projection is strongest. */
float *ct_ramp(const lks_ct_options *o)
{
    int64_t length = ct_padded_bins(o);
    float *ramp = malloc((length / 2 + 1) * sizeof *ramp);
    double scale = M_PI / (double)(o->angles * length);
    for (int64_t j = 0; ramp && j <= length / 4; j++) {
        /* cos((k + 2) w) = 2 cos(2 w) cos(k w) - cos((k - 2) w) */
        double w = 2 * M_PI * (double)j / (double)length, turn = 2 * cos(2 * w);
        double now = cos(w), before = now, sum = 0;
        for (int64_t k = 1; k < length / 2; k += 2) {
            double next = turn * now - before;
            sum += now / (double)(k * k);
            before = now;
            now = next;
        }
        ramp[j] = (float)((0.25 - 2 * sum / (M_PI * M_PI)) * scale * window(o->filter, j, length));
        ramp[length / 2 - j] =
            (float)((0.25 + 2 * sum / (M_PI * M_PI)) * scale * window(o->filter, length / 2 - j, length));
    }
    return ramp;
}

/* The reciprocal of the spreading kernel's Fourier transform, by the midpoint rule. */
float *ct_correction(const lks_ct_options *o)
{
    enum { POINTS = 48 };
    float *correction = malloc(o->side * sizeof *correction);
    int64_t middle = o->side / 2, grid = ct_grid_side(o);
    for (int64_t i = 0; correction && i < o->side; i++) {
        double sum = 0, frequency = 2 * M_PI * CT_REACH * (double)(i - middle) / (double)grid;
        for (int point = 0; point < POINTS; point++) {
            double z = (point + 0.5) / POINTS;
            sum += exp(CT_BETA * (sqrt(1 - z * z) - 1)) * cos(frequency * z);
        }
        correction[i] = (float)(POINTS / (2 * CT_REACH * sum));
    }
    return correction;
}
