/* Conditioning turns a measured sinogram into the one that a method is given. In order, it finds bad columns,
 * removes rings, mends those columns, widens the detector, weighs the rays and shuffles the projections. The
 * methods know nothing of it. This is what the CPU and the GPU share of it. */
#ifndef COMMON_TOMOGRAPHY_CONDITIONING_H
#define COMMON_TOMOGRAPHY_CONDITIONING_H

#include "common/status.h"

#include <lockstep/tomography.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#ifdef __CUDACC__
#define CT_SHARED __host__ __device__ inline
#else
#define CT_SHARED static inline
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Angles this near, in degrees, are the same view. It is three times the rounding of 360 in float32. */
#define CT_SAME_ANGLE 5e-5

/* The options, with 0 in those that their operation does not use. The functions below take these. */
lks_ct_options ct_used_options(const lks_ct_options *options);
bool ct_is_conditioned(const lks_ct_options *options);
/* The same with the widened detector's `bins` and `center`, for the method. */
lks_ct_options ct_widened(const lks_ct_options *options);
/* The bins that widening puts before bin 0. */
int64_t ct_bins_before(const lks_ct_options *options);

/* The weight of each bin of the widened detector. The caller frees it. NULL if memory ran out. */
float *ct_bin_weights(const lks_ct_options *options);
/* The projection that the method takes at each step. Likewise. */
int32_t *ct_order(const lks_ct_options *options);

/* The degrees after which a view repeats, for angle weights. */
static inline double ct_period(const lks_ct_options *options)
{
    return options->weights == LKS_CT_WEIGHTS_OFFSET ? 360 : 180;
}

typedef struct {
    double degrees;
    int64_t index;
} ct_ranked_angle;

/* Each angle's share of the period, where 1 is an even share. `scratch` has room for all the angles. */
void ct_angle_weights(const double *theta, int64_t angles, double period, ct_ranked_angle *scratch,
                      float *weights);

#ifdef __cplusplus
}
#endif

/* From 0 to the period. */
CT_SHARED double ct_reduced_angle(double degrees, double period)
{
    double rest = fmod(degrees, period);
    return rest < 0 ? rest + period : rest;
}

/* A key that sorts readings by value, and equal ones by angle. Its low half is the angle. */
CT_SHARED uint64_t ct_sort_key(float value, uint32_t angle)
{
    uint32_t bits = 0;
    value += 0.0F; /* -0 becomes 0 */
    memcpy(&bits, &value, sizeof bits);
    return (uint64_t)(bits >> 31 ? ~bits : bits | 1U << 31) << 32 | angle;
}

/* The median of an odd `width` of values around line[at * stride]. Beyond its ends the line is mirrored.
 * It is quickselect by counting, which moves no value and so needs no room. */
CT_SHARED float ct_median(const float *line, int64_t stride, int count, int at, int width)
{
    int reach = width / 2;
    float pivot = line[at * stride], low = -INFINITY, high = INFINITY;
    for (;;) {
        int below = 0, above = 0;
        float lower = pivot, higher = pivot;
        for (int i = at - reach; i <= at + reach; i++) {
            int k = i;
            while (k < 0 || k >= count)
                k = k < 0 ? -1 - k : 2 * count - 1 - k;
            float value = line[k * stride];
            below += value < pivot;
            above += value > pivot;
            lower = value < pivot && value > low ? value : lower;
            higher = value > pivot && value < high ? value : higher;
        }
        float next = below > reach ? lower : above > reach ? higher : pivot;
        if (!(next < pivot || next > pivot))
            return pivot;
        low = next > pivot ? pivot : low;
        high = next < pivot ? pivot : high;
        pivot = next;
    }
}

/* How far a reading is from the median of five, which passes over two bad columns side by side. A column's
 * roughness is the mean of this over the angles. */
CT_SHARED double ct_roughness(const float *projection, int bins, int bin)
{
    return fabs((double)projection[bin] - ct_median(projection, 1, bins, bin, 5));
}

/* Noise leaves neighbouring columns about as rough as each other, and a bad one is ten times as rough as most
 * of them. The 0.001, a thousandth of the beam, spares data that have no noise. */
CT_SHARED bool ct_is_bad_column(const float *roughness, int bins, int bin)
{
    return roughness[bin] > 10.0 * ct_median(roughness, 1, bins, bin, 31) + 0.001;
}

/* A reading, or in a bad column the line between the nearest good ones. The smoothest column is never bad. */
CT_SHARED float ct_mended(const float *projection, const bool *bad, int bins, int bin)
{
    int left = bin, right = bin;
    while (left >= 0 && bad[left])
        left--;
    while (right < bins && bad[right])
        right++;
    if (left == right || left < 0 || right == bins)
        return projection[left < 0 ? right : left];
    return (float)(((double)projection[left] * (right - bin) + (double)projection[right] * (bin - left)) /
                   (right - left));
}

#endif
