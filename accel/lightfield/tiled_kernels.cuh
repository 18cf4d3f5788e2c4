/* The tiled method's kernels. Each has a thread for each element that it writes, or for each group of frames.
 */
#ifndef ACCEL_LIGHTFIELD_TILED_KERNELS_CUH
#define ACCEL_LIGHTFIELD_TILED_KERNELS_CUH

#include "accel/runtime/each.cuh"
#include "common/lightfield/arguments.h"

#include <cuComplex.h>

namespace
{

struct Grids {
    int n, height, width;
    int small_y, small_x; /* the FFT of one phase, in lenslets */
    int full_y, full_x;   /* N times that */
    int kept_x;           /* full_x / 2 + 1 */

    __host__ __device__ int64_t full() const
    {
        return int64_t(full_y) * full_x;
    }

    __host__ __device__ int64_t spectrum() const
    {
        return int64_t(full_y) * kept_x;
    }

    /* For the products, whose warps each take 32 neighbouring kx. */
    __host__ __device__ int strips() const
    {
        return (kept_x + 31) / 32;
    }

    /* In [frames][N][N][small_y][small_x]. */
    __device__ int64_t small_index(int64_t frame, int y, int x) const
    {
        return (((frame * n + y % n) * n + x % n) * small_y + y / n) * small_x + x / n;
    }
};

const int frame_group = 4; /* frames that share one load of a kernel's spectrum */

/* What a shift by `phase` pixels does to frequency k. */
__device__ float2 ramp(int k, int phase, int length)
{
    float2 turn;
    sincospif(-2 * (float(unsigned(k) * phase % length) / length), &turn.y, &turn.x);
    return turn;
}

/* The kernels of phases (b, 0), (b, 1) and so on, each centred on the origin of a full array. */
__global__ void pad_kernels(int64_t count, Grids g, const float *plane, int reach, int b, float *padded)
{
    int reach_y = min(reach, g.height - 1), reach_x = min(reach, g.width - 1);
    EACH_INDEX (i, count) {
        int64_t a = i;
        int dx = take_axis(a, g.full_x), dy = take_axis(a, g.full_y);
        dx -= dx > reach_x ? g.full_x : 0;
        dy -= dy > reach_y ? g.full_y : 0;
        padded[i] = dy >= -reach_y && dx >= -reach_x
                        ? plane[lf_tap_index(g.n, 2 * reach + 1, false, b, int(a), dy, dx)]
                        : 0;
    }
}

/* From the first (N + 1) / 2 spectra of a row of phases to the rest, and to the mirrored row that follows it.
 * A kernel is real, so mirroring x is mirroring y and conjugating. */
__global__ void mirror_spectra(int64_t count, Grids g, bool mirrored_row, float2 *spectra)
{
    EACH_INDEX (i, count) {
        int64_t a = i;
        int kx = take_axis(a, g.kept_x), ky = take_axis(a, g.full_y);
        int64_t same = int64_t(ky) * g.kept_x + kx,
                upturned = int64_t(ky ? g.full_y - ky : 0) * g.kept_x + kx;
        int64_t twin = g.n - 1 - a;
        float2 value = spectra[i];
        if (twin != a)
            spectra[twin * g.spectrum() + upturned] = cuConjf(value);
        if (mirrored_row)
            spectra[(g.n + a) * g.spectrum() + upturned] = value;
        if (mirrored_row && twin != a)
            spectra[(g.n + twin) * g.spectrum() + same] = cuConjf(value);
    }
}

/* One plane of each frame, as an array for each phase. */
__global__ void split_phases(int64_t count, Grids g, const float *plane, int64_t frame_floats, float2 *small)
{
    EACH_INDEX (i, count) {
        int64_t frame = i;
        int x = take_axis(frame, g.small_x) * g.n, y = take_axis(frame, g.small_y) * g.n;
        x += take_axis(frame, g.n);
        y += take_axis(frame, g.n);
        small[i] = {y < g.height && x < g.width ? plane[frame * frame_floats + int64_t(y) * g.width + x] : 0,
                    0};
    }
}

__global__ void merge_phases(int64_t count, Grids g, const float2 *small, int64_t frame_floats, float *plane)
{
    EACH_INDEX (i, count) {
        int64_t frame = i;
        int x = take_axis(frame, g.width), y = take_axis(frame, g.height);
        plane[frame * frame_floats + int64_t(y) * g.width + x] =
            small[g.small_index(frame, y, x)].x / float(g.full());
    }
}

/* Tiles the small spectra of row b along x, with its ramp, into [frames][N][small_y][kept_x]. The products
 * tile y as they read, which spares N times the traffic. */
__global__ void expand_spectra(int64_t count, Grids g, int b, const float2 *small, float2 *expanded)
{
    EACH_INDEX (i, count) {
        int64_t frame = i;
        int kx = take_axis(frame, g.kept_x), ky = take_axis(frame, g.small_y), a = take_axis(frame, g.n);
        expanded[i] = cuCmulf(small[g.small_index(frame, ky * g.n + b, kx % g.small_x * g.n + a)],
                              ramp(kx, a, g.full_x));
    }
}

/* Its adjoint. The frequencies that a real FFT leaves out are the conjugates of their opposites. */
__global__ void collapse_spectra(int64_t count, Grids g, int b, const float2 *expanded, float2 *small)
{
    EACH_INDEX (i, count) {
        int64_t array = i;
        int first = take_axis(array, g.small_x), ky = take_axis(array, g.small_y), a = int(array % g.n);
        const float2 *row = expanded + (array * g.small_y + ky) * g.kept_x;
        const float2 *opposite = expanded + (array * g.small_y + (ky ? g.small_y - ky : 0)) * g.kept_x;
        float2 sum = {};
        for (int kx = first; kx < g.full_x; kx += g.small_x)
            sum = cuCfmaf(kx < g.kept_x ? row[kx] : cuConjf(opposite[g.full_x - kx]),
                          cuConjf(ramp(kx, a, g.full_x)), sum);
        small[g.small_index(array / g.n, ky * g.n + b, first * g.n + a)] = sum;
    }
}

/* Adds row b's phases to each frame's spectrum. Neighbouring warps take the repeats of one small ky. */
__global__ void multiply_spectra(int64_t count, Grids g, int frames, int b,
                                 const float2 *__restrict__ kernels, const float2 *__restrict__ expanded,
                                 float2 *images)
{
    EACH_INDEX (i, count) {
        int64_t small_ky = i / 32;
        int repeat = take_axis(small_ky, g.n), kx = take_axis(small_ky, g.strips()) * 32 + i % 32;
        int ky = repeat * g.small_y + int(small_ky);
        int64_t at = int64_t(ky) * g.kept_x + kx;
        float2 turn = ramp(ky, b, g.full_y);
        for (int first = 0; first < frames && kx < g.kept_x; first += frame_group) {
            float2 sums[frame_group] = {};
#pragma unroll 4
            for (int a = 0; a < g.n; a++) {
                float2 kernel = kernels[a * g.spectrum() + at];
                const float2 *phase = expanded + (a * g.small_y + small_ky) * g.kept_x + kx;
                for (int f = 0; f < frame_group; f++)
                    if (first + f < frames)
                        sums[f] = cuCfmaf(kernel, phase[(first + f) * g.spectrum()], sums[f]);
            }
            for (int f = 0; f < frame_group; f++)
                if (first + f < frames)
                    images[(first + f) * g.spectrum() + at] =
                        cuCfmaf(sums[f], turn, images[(first + f) * g.spectrum() + at]);
        }
    }
}

/* Its adjoint, which folds y. Neighbouring warps take the phases of the row. */
__global__ void correlate_spectra(int64_t count, Grids g, int frames, int b,
                                  const float2 *__restrict__ kernels, const float2 *__restrict__ images,
                                  float2 *expanded)
{
    EACH_INDEX (i, count) {
        int64_t small_ky = i / 32;
        int a = take_axis(small_ky, g.n), kx = take_axis(small_ky, g.strips()) * 32 + i % 32;
        float2 turn = cuConjf(ramp(int(small_ky), b, g.full_y));
        for (int first = 0; first < frames && kx < g.kept_x; first += frame_group) {
            float2 sums[frame_group] = {};
#pragma unroll 4
            for (int repeat = 0; repeat < g.n; repeat++) {
                int64_t at = (repeat * g.small_y + small_ky) * g.kept_x + kx;
                float2 kernel = cuConjf(cuCmulf(kernels[a * g.spectrum() + at], ramp(repeat, b, g.n)));
                for (int f = 0; f < frame_group; f++)
                    if (first + f < frames)
                        sums[f] = cuCfmaf(kernel, images[(first + f) * g.spectrum() + at], sums[f]);
            }
            for (int f = 0; f < frame_group; f++)
                if (first + f < frames)
                    expanded[(first + f) * g.spectrum() + (a * g.small_y + small_ky) * g.kept_x + kx] =
                        cuCmulf(sums[f], turn);
        }
    }
}

__global__ void pad_image(int64_t count, Grids g, const float *image, float *padded)
{
    EACH_INDEX (i, count) {
        int64_t y = i;
        int x = take_axis(y, g.full_x);
        padded[i] = y < g.height && x < g.width ? image[y * g.width + x] : 0;
    }
}

__global__ void crop_image(int64_t count, Grids g, const float *padded, float *image)
{
    EACH_INDEX (i, count)
        image[i] = padded[i / g.width * g.full_x + i % g.width] / float(g.full());
}

} // namespace

#endif
