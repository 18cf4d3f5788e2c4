/* Where a row of a tile lies in an input and in y. */
#ifndef ACCEL_FFTCONV_TILES_CUH
#define ACCEL_FFTCONV_TILES_CUH

#include "accel/runtime/each.cuh"
#include "common/fftconv/geometry.h"

/* Place i of the row is element offset + i of the array, for i from begin up to end. */
struct Span {
    int64_t offset, begin, end;
};

struct TiledArray {
    conv_tiling tiling;
    int64_t shape[3];

    TiledArray(const conv_tiling &t, const int64_t (&extents)[3])
        : tiling(t), shape{extents[0], extents[1], extents[2]}
    {
    }

    /* It is empty for a tile past the last. */
    __device__ Span row(int64_t tile, int64_t z, int64_t y, bool output) const
    {
        int64_t within[] = {z, y, 0}, at[3];
        bool inside = true;
#pragma unroll
        for (int axis = 2; axis >= 0; axis--) {
            const conv_cut &cut = tiling.axis[axis];
            at[axis] = tile % cut.tiles * cut.step + within[axis] + (output ? -cut.skip : cut.first);
            tile /= cut.tiles;
            bool kept = !output || (within[axis] >= cut.skip && within[axis] < cut.skip + cut.step);
            inside = inside && (axis == 2 || (kept && at[axis] >= 0 && at[axis] < shape[axis]));
        }
        const conv_cut &cut = tiling.axis[2];
        return {(at[0] * shape[1] + at[1]) * shape[2] + at[2], output ? cut.skip : max(-at[2], int64_t(0)),
                inside && !tile ? min(output ? cut.skip + cut.step : cut.length, shape[2] - at[2]) : 0};
    }
};

#endif
