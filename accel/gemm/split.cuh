/* A float32 product from half-precision tensor cores, in three launches:
 *
 *   pack.cu      scales each line (a row of op(a), a column of op(b)) by a power of two, and splits each
 *                value as hi + lo / 2048 in half precision;
 *   hopper.cu or portable.cu
 *                forms hi hi + (hi lo + lo hi) / 2048, and writes the sums that finish.cuh can vouch for;
 *   unsplit.cu   computes the others in plain float32. As a rule there are none.
 *
 * A skinny product uses each value too few times to pay for a packed copy, and has too few tiles to fill the
 * card. So two other launches take the place of the first two:
 *
 *   skinny_hopper.cu   splits the values on their way to the tensor cores, with k divided into parts;
 *   gather.cu          adds up the parts, and writes the sums that it can vouch for. */
#ifndef ACCEL_GEMM_SPLIT_CUH
#define ACCEL_GEMM_SPLIT_CUH

#include "accel/runtime/cuda_status.cuh"

namespace split
{

constexpr int TILE = 128;         /* lines in a panel; a tile of out is a panel of a times a panel of b */
constexpr int TILE_THREADS = 256; /* the threads that hold a tile */
constexpr int DEPTH = 32;         /* values of k in a slice of a panel */
constexpr float LO_SCALE = 2048;

/* Eight values of k for every line of a panel. Eight lines of `hi` or `lo` are the 128 contiguous bytes that
 * both wgmma and ldmatrix read without bank conflicts, so a slice goes to shared memory in one flat copy. */
struct Octet {
    uint4 hi[TILE], lo[TILE];
};

struct Slice {
    Octet octets[DEPTH / 8];
};

struct alignas(8) Line {
    int exponent; /* undoes the scaling */
    /* A scaled sum is unsound if its magnitude is below its row's floor plus its column's. */
    float floor;
};

struct PartLine; /* see skinny.cuh */

struct Operand {
    const float *data; /* value l of line i is data[i * line_step + l * k_step] */
    int64_t count, line_step, k_step;
    int panels;
    bool along_k;  /* k_step is 1, whatever the leading dimension */
    Line *lines;   /* [panels * TILE] */
    Slice *slices; /* [panels][Product::slices], padded with zeros */
    PartLine
        *part_lines; /* [Parts::count][panels * TILE]: a skinny product has these in place of those two */
};

/* The sums of a tile that are left to unsplit.cu. With more than it can list, the whole tile is. */
constexpr int MOST_LISTED = 62;

struct Unsound {
    int count;
    uchar2 places[MOST_LISTED]; /* row and column */
};

/* The division of k among blocks. Only a skinny product has more than one part, or these arrays. */
struct Parts {
    int count;
    int64_t length; /* of all but the last; a multiple of DEPTH */
    float *sums;    /* a whole tile for each part of each tile */
    float *kept_c;  /* [a.count][b.count], for unsplit.cu, since gather.cu may write over c */
    int *finished;  /* [a.panels][b.panels]: how many parts of the tile unsplit.cu has done */
};

struct Product {
    Operand a, b;
    int64_t k, slices;
    float alpha, beta;
    const float *c;
    float *out;
    int64_t ldc, ldout;
    Unsound *unsound; /* [a.panels][b.panels]. If null, everything is left to unsplit.cu */
    Parts parts;
};

struct Tile {
    int row, column;
};

constexpr int BAND = 16;

/* Tiles go down bands of a few rows, so that those in flight share their panels in L2. */
__device__ inline Tile tile_at(int index, int rows, int columns, int band)
{
    int top = index / columns / band * band, height = min(band, rows - top), within = index - top * columns;
    return {top + within % height, within / height};
}

void pack(const Product &p, cudaStream_t stream);
lks_status prepare_skinny(const Product &p);
void multiply_skinny(const Product &p, cudaStream_t stream);
void gather(const Product &p, cudaStream_t stream);
void multiply_unsplit(const Product &p, cudaStream_t stream);

/* `prepare` readies a kernel on the current device, and gives the most blocks that it should be run with. */
struct Multiplier {
    lks_status (*prepare)(int *blocks);
    void (*launch)(const Product &p, int blocks, cudaStream_t stream);
};
Multiplier hopper_multiplier();
Multiplier portable_multiplier();

} // namespace split

#endif
