/* A plane's part of the polyphase table: its taps in the basis of even and odd phases, weighed along x and
 * then along y. */
#ifndef ACCEL_LIGHTFIELD_TABLE_CUH
#define ACCEL_LIGHTFIELD_TABLE_CUH

#include "accel/lightfield/projector.cuh"
#include "accel/lightfield/storage.cuh"
#include "accel/runtime/each.cuh"

#include <cfloat>
#include <cmath>

namespace
{

/* Writes taps [dy][dx][N^2][N^2]. */
__global__ void gather_taps(int64_t count, const float *plane, int n, int reach, int reach_y, int reach_x,
                            float *taps)
{
    int even = (n + 1) / 2, phases = n * n;
    EACH_INDEX (at, count) {
        int64_t tap = at;
        int from = take_axis(tap, even * even), to = take_axis(tap, even * even);
        float v[16];
        lf_tap_terms(plane, n, reach, int(tap) / (2 * reach_x + 1) - reach_y,
                     int(tap) % (2 * reach_x + 1) - reach_x, to, from, v);
#pragma unroll
        for (int i = 0; i < 16; i++) {
            int row = row_of(n, to / even, to % even, i >> 3 & 1, i >> 1 & 1);
            int column = row_of(n, from / even, from % even, i >> 2 & 1, i & 1);
            if (row >= 0 && column >= 0)
                taps[(tap * phases + row) * phases + column] = v[i];
        }
    }
}

/* Turns one axis from taps into frequencies, for each index of the other. Strides count matrices of N^2 by
 * N^2. */
struct Weighing {
    lf_axis axis;
    const float *constants;
    int bit, reach; /* the axis's bit in a parity or a class; this plane's reach along it */
    int tap_stride, other_stride;
};

/* Takes the sums along x, as [dy][x.half][N^2][N^2]. */
struct ToScratch {
    float *partial;
    int half, phases;

    __device__ void operator()(int kx, int64_t dy, int row, int column, float sum) const
    {
        partial[((dy * half + kx) * phases + row) * phases + column] = sum;
    }
};

struct ToTable {
    lf_layout l;
    Table table;
    int first_row, first_column;

    __device__ void operator()(int ky, int64_t kx, int row, int column, float sum) const
    {
        set_entry(l, table, ky * l.x.half + kx, first_row + row, first_column + column, sum);
    }
};

/* A warp has 4 rows of 8 columns, which are neighbours in a blocked table. */
template <class Store>
__global__ void weigh(int64_t count, Weighing w, int n, int s, const float *__restrict__ in, Store store)
{
    int phases = n * n;
    int64_t block = int64_t(phases) * phases;
    EACH_INDEX (at, count) {
        int64_t other = at / (LF_TABLE_BLOCK * LF_TABLE_BLOCK);
        int blocks = lf_padded(phases, LF_TABLE_BLOCK) / LF_TABLE_BLOCK;
        int column = take_axis(other, blocks) * LF_TABLE_BLOCK + int(at % LF_TABLE_BLOCK);
        int row = take_axis(other, blocks) * LF_TABLE_BLOCK + int(at / LF_TABLE_BLOCK % LF_TABLE_BLOCK);
        if (row >= phases || column >= phases)
            continue;
        const float *taps =
            in + (other * w.other_stride + w.reach * w.tap_stride) * block + row * phases + column;
        const float *weights =
            w.constants + lf_weight_index(&w.axis, s >> w.bit & 1, parity_of(n, row) >> w.bit & 1,
                                          parity_of(n, column) >> w.bit & 1, 0);
        for (int k = 0; k < w.axis.half; k++, weights += 2 * w.axis.reach + 1) {
            float sum = 0;
            for (int d = -w.reach; d <= w.reach; d++)
                sum += weights[d] * taps[d * (w.tap_stride * block)];
            store(k, other, row, column, sum);
        }
    }
}

/* A power of two above every entry of the plane's part. An entry sums a mean of taps for each lenslet in
 * reach, with weights of at most 1 / (y.half x.half). */
float entry_bound(const lf_layout &l, const PsfPlane &plane)
{
    double lenslets = (2 * lf_lenslet_reach(&l.y, l.n, plane.reach) + 1) *
                      (2 * lf_lenslet_reach(&l.x, l.n, plane.reach) + 1);
    double bound = plane.largest * lenslets / double(lf_frequencies(&l));
    return ldexpf(1, ilogb(fmin(fmax(bound, FLT_MIN), FLT_MAX / 4)) + 1);
}

/* The plane becomes number `z` of those in the table. */
lks_status build_table(const lf_layout &l, const PsfPlane &plane, const float *y_constants,
                       const float *x_constants, float *scratch, Table table, int z, cudaStream_t stream)
{
    int reach_y = lf_lenslet_reach(&l.y, l.n, plane.reach),
        reach_x = lf_lenslet_reach(&l.x, l.n, plane.reach), width = 2 * reach_x + 1, phases = l.n * l.n;
    int64_t height = 2 * reach_y + 1, even = (l.n + 1) / 2, side = lf_padded(phases, LF_TABLE_BLOCK);
    float *partial = scratch + height * width * phases * phases;
    Weighing along_x = {l.x, x_constants, 0, reach_x, 1, width},
             along_y = {l.y, y_constants, 1, reach_y, l.x.half, 1};
    TRY(launch_each(gather_taps, height * width * even * even * even * even, stream, plane.taps.as<float>(),
                    l.n, plane.reach, reach_y, reach_x, scratch));
    for (int s = 0; s < l.classes; s++) {
        TRY(launch_each(weigh<ToScratch>, height * side * side, stream, along_x, l.n, s, scratch,
                        ToScratch{partial, l.x.half, phases}));
        TRY(launch_each(weigh<ToTable>, l.x.half * side * side, stream, along_y, l.n, s, partial,
                        ToTable{l, table, s * phases, z * phases}));
    }
    return success();
}

} // namespace

#endif
