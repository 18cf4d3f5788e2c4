/* What the two tensor-core kernels share: the way from scaled sums to `out`. */
#ifndef ACCEL_GEMM_FINISH_CUH
#define ACCEL_GEMM_FINISH_CUH

#include "accel/gemm/split.cuh"

namespace split
{

__device__ inline unsigned shared_address(const void *pointer)
{
    return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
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

/* Writes the tile, in which this warp's patch starts at (top, left). If any sum is NaN, or so small that what
 * the split lost could show in it, the whole tile is marked and left alone, since `out` may be `c`. */
template <int DOWN, int COUNT>
__device__ void finish_tile(const Product &p, Tile tile, int top, int left, float (&sums)[DOWN][COUNT])
{
    int64_t row = int64_t(tile.row) * TILE + top + threadIdx.x % 32 / 4;
    int64_t column = int64_t(tile.column) * TILE + left + threadIdx.x % 4 * 2;
    const Line *rows = p.a.lines + row, *columns = p.b.lines + column;
    int alpha_exponent;
    float alpha_fraction = frexpf(p.alpha, &alpha_exponent);
    bool unsound = false;
    auto unscale = [&](float &sum, Line a, Line b) {
        unsound |= !(fabsf(sum) >= a.floor + b.floor);
        sum = ldexpf(sum * alpha_fraction, a.exponent + b.exponent + alpha_exponent);
    };
    each_pair(sums, [&](int i, int j, float &x, float &y) {
        unscale(x, rows[i], columns[j]);
        unscale(y, rows[i], columns[j + 1]);
    });
    unsound = any_in_tile(unsound);
    if (threadIdx.x % TILE_THREADS == 0)
        p.unsound[tile.row * p.b.panels + tile.column] = unsound;
    if (unsound)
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
