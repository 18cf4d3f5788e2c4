/* What the two tensor-core kernels share: the way from scaled sums to `out`. */
#ifndef ACCEL_GEMM_FINISH_CUH
#define ACCEL_GEMM_FINISH_CUH

#include "accel/gemm/split.cuh"
#include "accel/runtime/shared_memory.cuh"

namespace split
{

/* A whole sum, from its hi hi and its cross terms. Those mean nothing once it has met an Inf or a NaN. */
__device__ inline float with_cross_terms(float high, float cross)
{
    return isfinite(high) ? high + cross * (1 / LO_SCALE) : high;
}

/* A vote among a tile's threads alone; the block may have others. */
__device__ inline bool any_in_tile(bool mine)
{
    int any;
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; bar.red.or.pred p, 1, %2, p; selp.s32 %0, 1, 0, p; }"
                 : "=r"(any)
                 : "r"(int(mine)), "n"(TILE_THREADS));
    return any;
}

/* A warp holds a patch of a tile as the tensor cores leave it: DOWN x ACROSS fragments of 16 x 8, in each of
 * which a thread has two neighbours in one row, then the two that lie eight rows below. This calls
 * visit(row, column, left, right) on each such pair, with its place relative to the thread's first. */
template <int DOWN, int COUNT, class Visit>
__device__ void each_pair(float (&sums)[DOWN][COUNT], Visit visit)
{
#pragma unroll
    for (int i = 0; i < DOWN; i++)
#pragma unroll
        for (int j = 0; j < COUNT; j += 2)
            visit(16 * i + j % 4 * 4, j / 4 * 8, sums[i][j], sums[i][j + 1]);
}

/* Adds a thread's unsound sums, a bit for each in the order of each_pair, to its tile's. Returns whether
 * there was room to list them. */
template <int DOWN, int COUNT>
__device__ bool list_unsound(uint64_t bits, int top, int left, float (&sums)[DOWN][COUNT], Unsound *list)
{
    int count = __popcll(bits), at = atomicAdd(&list->count, count);
    if (at + count > MOST_LISTED)
        return false;
    each_pair(sums, [&](int i, int j, float, float) {
        for (int side = 0; side < 2; side++, bits >>= 1)
            if (bits & 1)
                list->places[at++] = {uint8_t(top + i), uint8_t(left + j + side)};
    });
    return true;
}

/* Writes the tile, in which this warp's patch starts at (top, left). A sum so small that what the split
 * lost could show in it is listed and taken as 0. A tile with too many to list is left alone, since `out` may
 * be `c`. */
template <int DOWN, int COUNT>
__device__ void finish_tile(const Product &p, Tile tile, int top, int left, float (&sums)[DOWN][COUNT])
{
    top += threadIdx.x % 32 / 4;
    left += threadIdx.x % 4 * 2;
    int64_t row = int64_t(tile.row) * TILE + top, column = int64_t(tile.column) * TILE + left;
    const Line *rows = p.a.lines + row, *columns = p.b.lines + column;
    int alpha_exponent;
    float alpha_fraction = frexpf(p.alpha, &alpha_exponent);
    uint64_t unsound = 0, bit = 1;
    auto unscale = [&](float &sum, Line a, Line b) {
        bool lacking = fabsf(sum) < a.floor + b.floor;
        sum = ldexpf(lacking ? 0 : sum * alpha_fraction, a.exponent + b.exponent + alpha_exponent);
        unsound |= lacking ? bit : 0;
        bit <<= 1;
    };
    each_pair(sums, [&](int i, int j, float &x, float &y) {
        unscale(x, rows[i], columns[j]);
        unscale(y, rows[i], columns[j + 1]);
    });
    Unsound *list = &p.unsound[tile.row * p.b.panels + tile.column];
    if (any_in_tile(unsound && !list_unsound(unsound, top, left, sums, list)))
        return;

    int height = int(LESSER(p.a.count - row, TILE)), width = int(LESSER(p.b.count - column, TILE));
    if (p.beta != 0) { /* all loads come before any store, which might alias them and so hold them up */
        const float *c = p.c + row * p.ldc + column;
        each_pair(sums, [&](int i, int j, float &x, float &y) {
            x += p.beta * (i < height && j < width ? c[i * p.ldc + j] : 0);
            y += p.beta * (i < height && j + 1 < width ? c[i * p.ldc + j + 1] : 0);
        });
    }
    float *out = p.out + row * p.ldout + column;
    if (width >= 2 * COUNT - 6 && reinterpret_cast<uintptr_t>(out) % sizeof(float2) == 0) {
        each_pair(sums, [&](int i, int j, float x, float y) {
            if (i < height)
                *reinterpret_cast<float2 *>(out + i * p.ldout + j) = {x, y};
        });
        return;
    }
    each_pair(sums, [&](int i, int j, float x, float y) {
        if (i < height && j < width)
            out[i * p.ldout + j] = x;
        if (i < height && j + 1 < width)
            out[i * p.ldout + j + 1] = y;
    });
}

} // namespace split

#endif
