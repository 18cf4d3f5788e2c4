/* A float64 product from 8-bit integer tensor cores, by Ozaki's second scheme:
 *
 * 1. modular_pack.cu scales each line (a row of op(a), a column of op(b)) by a power of two, rounds its
 *    values to integers, and writes their residues, in a plane for each modulus.
 * 2. modular_hopper.cu finds the tiles of out in which that rounding cannot show, and for those multiplies
 *    each pair of planes exactly.
 * 3. modular_combine.cu recovers each sum from its residues, and undoes the scaling.
 * 4. modular_plain_hopper.cu computes the other tiles in plain float64. As a rule there are none.
 *
 * A scaled line has a 2-norm of at most L, just under sqrt(P / 2). So by Cauchy and Schwarz every sum lies
 * within P / 2 of zero, and its residues determine it.
 *
 * Rounding moves each value by at most 1/2, and so a sum by at most (|a|_1 + |b|_1) / 2 <= sqrt(k) L. If the
 * roundings are independent, its standard deviation is below 0.41 L. A sum is sound if the magnitudes of its
 * terms add up to S >= 2 L / (u sqrt(k)). Then its error is at most k u S / 2, and nine deviations are below
 * 2 sqrt(k) u S: both are within what a float64 sum is allowed. One more plane holds magnitudes, rounded
 * down, and its product is a lower bound on S. */
#ifndef ACCEL_GEMM_MODULAR_CUH
#define ACCEL_GEMM_MODULAR_CUH

#include "accel/gemm/moduli.cuh"
#include "accel/runtime/cuda_status.cuh"

namespace modular
{

constexpr int TILE = 256;  /* lines in a panel; a tile of out is a panel of a times a panel of b */
constexpr int DEPTH = 128; /* values of k in a slice of a panel */
constexpr int CHUNKS = DEPTH / sizeof(uint4);
constexpr int MAGNITUDES = MODULI, PLANES = MODULI + 1;

/* The most slices whose products, with a residue carried over, stay below 2^31. */
constexpr int LONGEST_RUN = 256;

/* Chunk c of line i is at [i][c ^ i % 8]. That is wgmma's 128-byte swizzle, so a slice goes to shared memory
 * in one flat copy. */
struct Slice {
    uint4 chunks[TILE][CHUNKS];
};

/* A tile's sums for one modulus, as the tensor cores leave them. A warp holds a strip of 16 rows, and its
 * lane t has row t / 4 and the one 8 below. Word w of group g has columns 32 g + 8 w + t % 4 * 2 and the
 * next, of the first row and then of the second. */
struct Residues {
    static constexpr int STRIPS = TILE / 16, GROUPS = TILE / 32;
    using Strip = uint4[GROUPS][32];
    Strip strips[STRIPS];
};

/* Stand for an exponent in a line that can't be scaled. */
constexpr int ALL_ZERO = 1 << 20, NOT_FINITE = ALL_ZERO + 1;

struct Operand {
    const double *data; /* value l of line i is data[i * line_step + l * k_step] */
    int64_t count, line_step, k_step;
    int panels;
    int *exponents; /* [panels * TILE]: each line is scaled by 2 to this power */
    Slice *slices;  /* [PLANES][panels][Product::slices], padded with zeros */
};

struct Product {
    Operand a, b;
    int64_t k, slices;
    double alpha, beta;
    const double *c;
    double *out;
    int64_t ldc, ldout;
    double longest_line;    /* L */
    double magnitude_scale; /* from a scaled value to the plane of magnitudes */
    unsigned least_sound;   /* the least sum of that plane's products that is sound */
    int glance;             /* the slices in which dense data reaches it */
    /* Flags for each tile, [a.panels][b.panels]: some sum is not shown to be sound at a glance; nor by a full
     * look. If `unsound` is null, everything is left to plain float64. */
    uint8_t *doubtful, *unsound;
    Residues *residues; /* [a.panels][b.panels][MODULI] */
    unsigned *arrivals; /* counts blocks at the meetings that keep them in step */
};

/* Writes two neighbouring elements of out, or those of them that exist, given their sums times alpha. */
__device__ inline void write_pair(const Product &p, int64_t row, int64_t column, double x, double y)
{
    if (row >= p.a.count || column >= p.b.count)
        return;
    bool both = column + 1 < p.b.count;
    if (p.beta != 0) {
        const double *c = p.c + row * p.ldc + column;
        x += p.beta * c[0];
        y += p.beta * c[both];
    }
    double *out = p.out + row * p.ldout + column;
    if (both && reinterpret_cast<uintptr_t>(out) % sizeof(double2) == 0) {
        *reinterpret_cast<double2 *>(out) = {x, y};
        return;
    }
    out[0] = x;
    if (both)
        out[1] = y;
}

void pack(const Product &p, cudaStream_t stream);
/* Readies the two calls below on the current device, and gives the most blocks to run them with. */
lks_status prepare_multiply(int *blocks);
void find_unsound(const Product &p, int blocks, cudaStream_t stream);
void multiply_residues(const Product &p, int blocks, cudaStream_t stream);
void combine(const Product &p, cudaStream_t stream);
lks_status prepare_plain();
void multiply_plain(const Product &p, cudaStream_t stream);

} // namespace modular

#endif
