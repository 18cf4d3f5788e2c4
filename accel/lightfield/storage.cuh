/* Where the GPU keeps the polyphase method's spectra and table.
 *
 * cuBLAS takes the plain matrices of common/lightfield/polyphase.h. For the tensor cores they are blocked, so
 * that what a step of a product needs lies together in memory, just as it will in shared memory. */
#ifndef ACCEL_LIGHTFIELD_STORAGE_CUH
#define ACCEL_LIGHTFIELD_STORAGE_CUH

#include "common/lightfield/polyphase.h"

#include <cuda_fp16.h>

/* Some planes of each frame, and their spectrum. An image is one plane, with the layout's classes. */
struct Batch {
    int frames, planes, classes;
    int64_t frame_floats;
    float *spectrum;
};

/* As lf_row, in the order [qy][odd_y][N], which keeps together the rows from the same lines of pixels. An
 * even combination along x takes the place of phase qx, and an odd one that of its mirror image. */
__device__ inline int row_of(int n, int qy, int qx, int odd_y, int odd_x)
{
    int line = 2 * qy + odd_y, place = lf_phase(n, qx, odd_x);
    return line >= n || place < 0 ? -1 : line * n + place;
}

/* 2 odd_y + odd_x. */
__device__ inline int parity_of(int n, int row)
{
    return row / n % 2 * 2 + (row % n > n / 2);
}

/* Four neighbouring columns have their rows in different orders, and so in different banks. */
__device__ inline unsigned place_in_block(unsigned column, unsigned row)
{
    return (row % LF_SPECTRUM_BLOCK) ^ (column % 4 * (LF_SPECTRUM_BLOCK / 4));
}

/* Within one frequency. Blocked, it is [pitch / 32][columns][32], and its padding may hold anything. */
__device__ inline unsigned spectrum_index(bool blocked, int columns, int pitch, unsigned column, unsigned row)
{
    return blocked ? (row / LF_SPECTRUM_BLOCK * columns + column) * LF_SPECTRUM_BLOCK +
                         place_in_block(column, row)
                   : column * pitch + row;
}

/* Blocked, a table is [frequencies][the volume's rows / 8][the image's rows / 8] of these. An entry is
 * (hi + lo) bound / HALF_RANGE, which keeps 22 bits of it, or all down to 2^-39 of the bound. */
struct TableBlock {
    /* [the image's row][the volume's] */
    __half hi[LF_TABLE_BLOCK][LF_TABLE_BLOCK], lo[LF_TABLE_BLOCK][LF_TABLE_BLOCK];
};

/* The largest power of two in a half. */
constexpr int HALF_RANGE_BITS = 15, HALF_RANGE = 1 << HALF_RANGE_BITS;

struct Table {
    float *entries; /* with 0 as padding */
    float bound;    /* a power of two above them all */
};

__device__ inline void set_entry(const lf_layout &l, Table table, int64_t frequency, int image_row,
                                 int volume_row, float value)
{
    float *matrix = table.entries + frequency * lf_matrix_floats(&l);
    if (!l.blocked) {
        matrix[int64_t(image_row) * lf_pitch(&l, l.planes) + volume_row] = value;
        return;
    }
    int64_t across = lf_padded(l.classes * l.n * l.n, LF_TABLE_BLOCK) / LF_TABLE_BLOCK;
    auto *blocks = reinterpret_cast<TableBlock *>(matrix);
    TableBlock &block = blocks[volume_row / LF_TABLE_BLOCK * across + image_row / LF_TABLE_BLOCK];
    float scaled = value * (1 / table.bound) * HALF_RANGE;
    __half hi = __float2half_rn(scaled);
    block.hi[image_row % LF_TABLE_BLOCK][volume_row % LF_TABLE_BLOCK] = hi;
    block.lo[image_row % LF_TABLE_BLOCK][volume_row % LF_TABLE_BLOCK] =
        __float2half_rn(scaled - __half2float(hi));
}

#endif
