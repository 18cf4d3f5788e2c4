#include "common/tomography/conditioning.h"

#include "common/random.h"

#include <stdlib.h>

lks_ct_options ct_used_options(const lks_ct_options *options)
{
    lks_ct_options o = *options;
    if (o.operation != LKS_CT_FBP && o.operation != LKS_CT_DFI) {
        o.filter = LKS_CT_FILTER_RAMP;
        o.padding = LKS_CT_PADDING_ZERO;
        o.weights = LKS_CT_WEIGHTS_EQUAL;
    }
    if (o.operation != LKS_CT_SART)
        o.shuffle = 0;
    if (o.operation < LKS_CT_FBP)
        o.rings = o.mend_columns = o.nonnegative = 0;
    return o;
}

bool ct_is_conditioned(const lks_ct_options *o)
{
    return o->rings || o->mend_columns || o->padding || o->weights || o->shuffle;
}

static bool is_short_before(const lks_ct_options *o)
{
    return 2 * o->center <= (double)(o->bins - 1);
}

/* The bins that make an offset detector symmetric about the axis. */
static int64_t shortfall(const lks_ct_options *o)
{
    return o->weights == LKS_CT_WEIGHTS_OFFSET ? (int64_t)ceil(fabs((double)(o->bins - 1) - 2 * o->center))
                                               : 0;
}

static int64_t margin(const lks_ct_options *o)
{
    return o->padding == LKS_CT_PADDING_EDGE ? (o->bins + shortfall(o)) / 2 : 0;
}

int64_t ct_bins_before(const lks_ct_options *o)
{
    return margin(o) + (is_short_before(o) ? shortfall(o) : 0);
}

lks_ct_options ct_widened(const lks_ct_options *o)
{
    lks_ct_options wide = *o;
    wide.bins += shortfall(o) + 2 * margin(o);
    wide.center += (double)ct_bins_before(o);
    return wide;
}

/* A ray near the axis is seen again half a turn later, at the mirrored bin, and the two weights add up to 2.
 */
float *ct_bin_weights(const lks_ct_options *o)
{
    lks_ct_options wide = ct_widened(o);
    float *weights = malloc(wide.bins * sizeof *weights);
    double overlap = fmin(o->center, (double)(o->bins - 1) - o->center) + 0.5;
    for (int64_t k = 0; weights && k < wide.bins; k++) {
        double across = ((double)k - wide.center) / (is_short_before(o) ? overlap : -overlap);
        weights[k] =
            o->weights == LKS_CT_WEIGHTS_OFFSET ? (float)(1 + sin(M_PI / 2 * fmax(fmin(across, 1), -1))) : 1;
    }
    return weights;
}

int32_t *ct_order(const lks_ct_options *o)
{
    int32_t *order = calloc(o->angles, sizeof *order);
    for (int32_t i = 0; order && i < o->angles; i++) {
        uint64_t other = o->shuffle ? random_bits(0, i) % (i + 1) : (uint64_t)i;
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}

static int by_degrees(const void *a, const void *b)
{
    double x = ((const ct_ranked_angle *)a)->degrees, y = ((const ct_ranked_angle *)b)->degrees;
    return (x > y) - (x < y);
}

/* The sorted angles go on, a period further, beyond each end. */
static double unrolled(const ct_ranked_angle *sorted, int64_t angles, double period, int64_t i)
{
    int64_t turns = (i + 2 * angles) / angles - 2;
    return sorted[i - turns * angles].degrees + period * (double)turns;
}

void ct_angle_weights(const double *theta, int64_t angles, double period, ct_ranked_angle *scratch,
                      float *weights)
{
    for (int64_t i = 0; i < angles; i++)
        scratch[i] = (ct_ranked_angle){ct_reduced_angle(theta[i], period), i};
    qsort(scratch, angles, sizeof *scratch, by_degrees);
    /* The nearest other view on each side. The angles between those two are all this view. */
    int64_t before = -angles - 1, after = 0;
    for (int64_t i = 0; i < angles; i++) {
        while (unrolled(scratch, angles, period, before + 1) < scratch[i].degrees - CT_SAME_ANGLE)
            before++;
        while (unrolled(scratch, angles, period, after) <= scratch[i].degrees + CT_SAME_ANGLE)
            after++;
        double gap = unrolled(scratch, angles, period, after) - unrolled(scratch, angles, period, before);
        weights[scratch[i].index] = (float)(gap / 2 / (double)(after - before - 1) * (double)angles / period);
    }
}
