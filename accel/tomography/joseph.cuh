/* Joseph's weights, as every kernel computes them.
 *
 * A float holds a position on a detector of 2048 bins to 1e-4 only. SIRT and SART need far more, since they
 * divide by the weights of rays that graze a corner. So a position is one FMA in double onto 1.5 2^20, which
 * leaves the whole part in the high word and a 32-bit fraction in the low one. The weights follow in
 * integers, and have all of a float's digits down to 2^-8. */
#ifndef ACCEL_TOMOGRAPHY_JOSEPH_CUH
#define ACCEL_TOMOGRAPHY_JOSEPH_CUH

#include "common/tomography/geometry.h"

constexpr double FIXED_POINT = 0x1.8p20;
constexpr int FIXED_POINT_HIGH_WORD = 0x41380000;

/* One angle. A line is a row of the slice if the rays are nearer to vertical, and otherwise a column. */
struct alignas(16) View {
    double cos, sin;
    double step, slope; /* how far a ray's crossing moves along a line: from bin to bin, from line to line */
    unsigned gap;       /* 2^32 (1 - m), where m = max(|cos|, |sin|) */
    float scale;        /* 2^-32 / m^2 */
    float length;       /* 1 / m: of a ray, between two lines */
    int by_rows;
};

struct Scan {
    const View *views;
    int side, angles, bins;
    double center, middle; /* the axis on the detector, and in the slice */
    float least;           /* that a pixel may be: 0, or minus infinity */
};

__device__ inline float constrained(const Scan &scan, float pixel)
{
    return pixel < scan.least ? scan.least : pixel;
}

/* A position between two samples, and their weights. */
struct Taps {
    int first;
    float w0, w1;
};

__device__ inline bool within(int index, int count)
{
    return static_cast<unsigned>(index) < static_cast<unsigned>(count);
}

__device__ inline int whole_part(double fixed)
{
    return __double2hiint(fixed) - FIXED_POINT_HIGH_WORD;
}

/* Where a pixel lands on the detector. x is column - middle, and y is middle - row. */
__device__ inline double landing(const Scan &scan, const View &view, double x, double y)
{
    return fma(x, view.cos, fma(y, view.sin, scan.center + FIXED_POINT));
}

/* The two bins that the pixel falls in. The weights still want view.scale. */
__device__ inline Taps pixel_taps(double fixed, unsigned gap)
{
    unsigned fraction = __double2loint(fixed);
    return {whole_part(fixed), static_cast<float>(~gap - min(fraction, ~gap)),
            static_cast<float>(max(fraction, gap) - gap)};
}

/* Where a bin's ray crosses line 0. */
__device__ inline double ray_start(const Scan &scan, const View &view, int bin)
{
    return (bin - scan.center) * view.step + scan.middle * (1 - view.slope) + FIXED_POINT;
}

/* The two pixels of a line that the ray passes between. The weights still want view.length. */
__device__ inline Taps ray_taps(double start, double slope, double line)
{
    double fixed = fma(line, slope, start);
    float fraction = static_cast<float>(static_cast<unsigned>(__double2loint(fixed))) * 0x1p-32F;
    return {whole_part(fixed), 1 - fraction, fraction};
}

/* `value` over a row or column sum. */
__device__ inline float over_sum(float value, float sum)
{
    float reciprocal;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(sum));
    return sum > CT_LEAST_SUM ? value * reciprocal : 0;
}

#endif
