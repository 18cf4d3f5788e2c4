/* How a skinny product's sums pass from skinny_hopper.cu to gather.cu. */
#ifndef ACCEL_GEMM_SKINNY_CUH
#define ACCEL_GEMM_SKINNY_CUH

#include "accel/gemm/split.cuh"

namespace split
{

/* One part of a skinny product's line. Its exponent and flags share a word, so that they take one load. */
struct PartLine {
    enum Flag {
        ONLY_ZEROS = 1, /* so its sums are exact, whatever the other line lost */
        SMALL = 2,      /* a value was too small to hold */
        VANISHED = 4    /* a value's hi was zero, so that an Inf which met it gave a NaN */
    };
    static constexpr int FLAG_BITS = 20; /* which puts the exponent where a double has it */
    int word;

    __device__ static PartLine of(int exponent, int flags)
    {
        return {exponent * (1 << FLAG_BITS) | flags};
    }

    __device__ int exponent() const
    {
        return word >> FLAG_BITS;
    }

    __device__ bool has(Flag flag) const
    {
        return word & flag;
    }
};

/* The operand with more lines gives a tile its rows, and the other its columns. */
struct Oriented {
    Operand wide, narrow;
    bool transposed; /* the wide one is b */
};

inline Oriented oriented(const Product &p)
{
    return p.a.count >= p.b.count ? Oriented{p.a, p.b, false} : Oriented{p.b, p.a, true};
}

/* A block's tile. Those that share a wide panel run together. */
__device__ inline Tile skinny_tile(const Oriented &o)
{
    unsigned across = o.narrow.panels;
    return {int(blockIdx.x / across), int(blockIdx.x % across)};
}

/* The sums are stored as the tensor cores leave them. In each strip of eight columns, a thread has four: two
 * neighbours that start at this place, and the two that lie eight rows below. */
__device__ inline Tile first_sum(int strip, unsigned thread)
{
    return {int(thread / 32 * 16 + thread % 32 / 4), int(8 * strip + thread % 4 * 2)};
}

__device__ inline float4 &four_sums(const Product &p, int part, int strip, int thread)
{
    float *tile = p.parts.sums + int64_t(part * gridDim.x + blockIdx.x) * TILE * TILE;
    return reinterpret_cast<float4 *>(tile)[strip * TILE_THREADS + thread];
}

__device__ inline PartLine *part_lines(const Operand &x, int part, int panel)
{
    return x.part_lines + int64_t(part * x.panels + panel) * TILE;
}

} // namespace split

#endif
