/* What one pair of antennas adds to the grid of lags: a value for each product, and weights along each axis.
 */
#ifndef ACCEL_RADIO_PAIRS_CUH
#define ACCEL_RADIO_PAIRS_CUH

#include "accel/radio/imager.cuh"

/* The visibilities of two antennas with two polarisations each. Those of a before b are stored, so with
 * `swapped` they are to be transposed and conjugated. */
struct PairVisibilities {
    int4 x, y;
    bool swapped;
};

__device__ inline PairVisibilities load_pair(const int2 *visibilities, int antennas, int a, int b)
{
    const auto *rows = reinterpret_cast<const int4 *>(visibilities + (min(a, b) * antennas + max(a, b)) * 4);
    return {__ldg(rows), __ldg(rows + 1), a > b};
}

__device__ inline float2 pair_term(float2 gain_a, float2 gain_b, int re, int im, bool swapped, float weight)
{
    return times(times(gain_a, conjugate(gain_b)),
                 {weight * float(re), (swapped ? -weight : weight) * float(im)});
}

/* The real images' terms: XX, YY, and those of Re XY* and Im XY*. */
__device__ inline void pair_products(const PairVisibilities &v, const float2 (&a)[2], const float2 (&b)[2],
                                     float weight, float2 (&value)[4])
{
    bool swapped = v.swapped;
    float2 xy = pair_term(a[0], b[1], swapped ? v.y.x : v.x.z, swapped ? v.y.y : v.x.w, swapped, weight / 2);
    float2 yx = pair_term(a[1], b[0], swapped ? v.x.z : v.y.x, swapped ? v.x.w : v.y.y, swapped, weight / 2);
    value[0] = pair_term(a[0], b[0], v.x.x, v.x.y, swapped, weight);
    value[1] = pair_term(a[1], b[1], v.y.z, v.y.w, swapped, weight);
    value[2] = {xy.x + yx.x, xy.y + yx.y};
    value[3] = {xy.y - yx.y, yx.x - xy.x};
}

/* Fills the first 2 Support - 1 lags, and zeros any others. */
template <int Support, int Count>
__device__ void cross_correlate(const float *a, const float *b, float (&lags)[Count])
{
#pragma unroll
    for (float &lag : lags)
        lag = 0;
#pragma unroll
    for (int i = 0; i < Support * Support; i++)
        lags[i / Support - i % Support + Support - 1] += a[i / Support] * b[i % Support];
}

#endif
