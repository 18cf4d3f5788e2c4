/* How float32 values are scaled and split into two halves, and what that loses. */
#ifndef ACCEL_GEMM_SPLIT_VALUES_CUH
#define ACCEL_GEMM_SPLIT_VALUES_CUH

#include "accel/gemm/split.cuh"

#include <cuda_fp16.h>

namespace split
{

/* A line's largest magnitude is scaled into [2^14, 2^15). From 2^-13 up, a value is then held to 2^-23 of
 * itself. A smaller one meets half precision's subnormals, and may be off by 2^-34 whatever its size; times a
 * factor below 2^15, that is one rounding (2^-24) of a sum of 32. Float32's own k roundings add up to about
 * sqrt(k) of them, so that many are allowed. */
constexpr int TOP_EXPONENT = 14;
constexpr float SMALLEST_HELD = 0x1p-13F, SMALLEST_HALF = 0x1p-24F, FLOOR_PER_SMALL_VALUE = 32;

constexpr int LEAST_EXPONENT = -127; /* the scale itself must be a float */

/* For exponents from -126 to 127. */
__device__ inline float power_of_two(int exponent)
{
    return __int_as_float((127 + exponent) << 23);
}

/* The exponent to take from a magnitude so that it lies in [2^top, 2^(top + 1)). */
__device__ inline int exponent_for(float magnitude, int top)
{
    return max((__float_as_int(magnitude) >> 23) - 127 - top, LEAST_EXPONENT);
}

__device__ inline __half2 low_halves(float x, float y, const __half2 &high)
{
    return __floats2half2_rn((x - __low2float(high)) * LO_SCALE, (y - __high2float(high)) * LO_SCALE);
}

} // namespace split

#endif
