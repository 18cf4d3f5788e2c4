/* A plane's part of the polyphase table: its taps in the basis of even and odd phases, weighed along x and
 * then along y. */
#ifndef ACCEL_LIGHTFIELD_TABLE_CUH
#define ACCEL_LIGHTFIELD_TABLE_CUH

#include "accel/lightfield/projector.cuh"
#include "accel/runtime/each.cuh"
#include "common/lightfield/polyphase.h"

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
            int row = lf_row(n, to / even, to % even, i >> 3 & 1, i >> 1 & 1);
            int column = lf_row(n, from / even, from % even, i >> 2 & 1, i & 1);
            if (row >= 0 && column >= 0)
                taps[(tap * phases + row) * phases + column] = v[i];
        }
    }
}

/* Turns one axis from taps into frequencies, for each index of the other. Strides count floats. */
struct Weighing {
    lf_axis axis;
    const float *constants;
    int bit, reach; /* the axis's bit in a parity or a class; this plane's reach along it */
    int64_t tap_stride, other_stride;
    int64_t out_frequency_stride, out_other_stride, out_row_stride;
};

__global__ void weigh(int64_t count, Weighing w, int n, int s, const float *__restrict__ in,
                      float *__restrict__ out)
{
    EACH_INDEX (at, count) {
        int64_t other = at;
        int column = take_axis(other, n * n), row = take_axis(other, n * n);
        const float *taps = in + other * w.other_stride + w.reach * w.tap_stride + row * n * n + column;
        const float *weights =
            w.constants + lf_weight_index(&w.axis, s >> w.bit & 1, lf_row_parity(n, row) >> w.bit & 1,
                                          lf_row_parity(n, column) >> w.bit & 1, 0);
        float *entry = out + other * w.out_other_stride + row * w.out_row_stride + column;
        for (int k = 0; k < w.axis.half; k++, weights += 2 * w.axis.reach + 1) {
            float sum = 0;
            for (int d = -w.reach; d <= w.reach; d++)
                sum += weights[d] * taps[d * w.tap_stride];
            entry[k * w.out_frequency_stride] = sum;
        }
    }
}

/* `table` points at the plane's first entry. */
lks_status build_table(const lf_layout &l, const PsfPlane &plane, const float *y_constants,
                       const float *x_constants, float *scratch, float *table, cudaStream_t stream)
{
    int reach_y = lf_lenslet_reach(&l.y, l.n, plane.reach),
        reach_x = lf_lenslet_reach(&l.x, l.n, plane.reach);
    int64_t height = 2 * reach_y + 1, width = 2 * reach_x + 1, even = (l.n + 1) / 2;
    int64_t phases = l.n * l.n, block = phases * phases, pitch = lf_pitch(&l, l.planes),
            matrix = lf_matrix_floats(&l);
    float *partial = scratch + height * width * block;
    Weighing along_x = {l.x, x_constants, 0, reach_x, block, width * block, block, l.x.half * block, phases};
    Weighing along_y = {l.y,   y_constants,       1,      reach_y, l.x.half * block,
                        block, l.x.half * matrix, matrix, pitch};
    TRY(launch_each(gather_taps, height * width * even * even * even * even, stream, plane.taps.as<float>(),
                    l.n, plane.reach, reach_y, reach_x, scratch));
    for (int s = 0; s < l.classes; s++) {
        TRY(launch_each(weigh, height * block, stream, along_x, l.n, s, scratch, partial));
        TRY(launch_each(weigh, l.x.half * block, stream, along_y, l.n, s, partial,
                        table + s * phases * pitch));
    }
    return success();
}

} // namespace

#endif
