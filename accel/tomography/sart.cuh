/* The two halves of a SART step, for both ways of running it. */
#ifndef ACCEL_TOMOGRAPHY_SART_CUH
#define ACCEL_TOMOGRAPHY_SART_CUH

#include "accel/tomography/operators.cuh"

/* A rectangle of a slice. */
template <class Index>
struct Patch {
    float *pixels;
    Index pitch;
    int top, left, height, width;
};

/* The patch's share of a ray's sum, over every `stride`th of its lines from `first`. */
template <class Index>
__device__ float ray_sum(const Scan &scan, const View &view, int bin, const Patch<Index> &patch, int first,
                         int stride)
{
    int lines = view.by_rows ? patch.height : patch.width, count = view.by_rows ? patch.width : patch.height;
    Index to_next_line = view.by_rows ? patch.pitch : 1, to_next_pixel = view.by_rows ? 1 : patch.pitch;
    double start = ray_start(scan, view, bin) - (view.by_rows ? patch.left : patch.top);
    double place = (view.by_rows ? patch.top : patch.left) + first, step = stride;
    float sum = 0;
#pragma unroll 4
    /* NOLINTNEXTLINE(cert-flp30-c): an integer counts the turns */
    for (int line = first; line < lines; line += stride, place += step) {
        Taps taps = ray_taps(start, view.slope, place);
        const float *pixel = patch.pixels + line * to_next_line + taps.first * to_next_pixel;
        sum += fmaf(taps.w1, within(taps.first + 1, count) ? pixel[to_next_pixel] : 0,
                    taps.w0 * (within(taps.first, count) ? pixel[0] : 0));
    }
    return sum * view.length;
}

/* The mean of the residuals of a pixel's rays, by its weights. `residuals` is indexed by bin. */
__device__ inline float correction(const Scan &scan, const View &view, double x, double y,
                                   const float *residuals)
{
    Taps taps = pixel_taps(landing(scan, view, x, y), view.gap);
    bool has0 = within(taps.first, scan.bins), has1 = within(taps.first + 1, scan.bins);
    float w0 = has0 ? taps.w0 * view.scale : 0, w1 = has1 ? taps.w1 * view.scale : 0;
    float r0 = has0 ? residuals[taps.first] : 0, r1 = has1 ? residuals[taps.first + 1] : 0;
    return over_sum(fmaf(w1, r1, w0 * r0), w0 + w1);
}

#endif
