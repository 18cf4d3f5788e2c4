/* The tuned kernel for bilinear and cubic on u16 and f32, when output rows share so few source rows that a
 * tile would save nothing. A thread takes one column of a few rows, and asks for every element that it needs
 * before it uses the first. DRAM bounds it: each source row that is read at all is read whole. */
#ifndef ACCEL_RESIZE_SPARSE_CUH
#define ACCEL_RESIZE_SPARSE_CUH

#include "accel/resize/arithmetic.cuh"
#include "accel/resize/plan.cuh"

template <class A>
constexpr int SPARSE_ROWS = 4 / A::taps;

template <class A, int channels>
__device__ void sparse_column(const ResizeImages &im, const ResizeGrid &grid, unsigned x, unsigned top)
{
    using T = typename A::Element;
    using Table = Taps<typename A::Weight>;
    constexpr int taps = A::taps, count = SPARSE_ROWS<A>;
    Table column = load_table<Table>(grid.columns, x), rows[count];
#pragma unroll
    for (int r = 0; r < count; r++)
        rows[r] = load_table<Table>(grid.rows, min(top + r, im.height - 1));
    T p[count][taps][channels][taps];
#pragma unroll
    for (int n = 0; n < count * taps * taps; n++) {
        int r = n / (taps * taps), j = n / taps % taps, i = n % taps;
        const T *pixel = row_address(reinterpret_cast<const T *>(im.src) +
                                         clamp_index(column.first + i, im.src_width) * channels,
                                     clamp_index(rows[r].first + j, im.src_height), im.src_pitch);
#pragma unroll
        for (int c = 0; c < channels; c++)
            p[r][j][c][i] = __ldg(pixel + c);
    }
#pragma unroll
    for (int r = 0; r < count; r++) {
        T *out = row_address(reinterpret_cast<T *>(im.dst) + x * channels, min(top + r, im.height - 1),
                             im.dst_pitch);
#pragma unroll
        for (int c = 0; c < channels; c++) {
            typename A::Line lines[taps];
#pragma unroll
            for (int j = 0; j < taps; j++)
                lines[j] = A::across(p[r][j][c], column.weight);
            out[c] = A::down(lines, rows[r].weight);
        }
    }
}

/* A thread whose rows run past the image's last repeats that one. */
template <class A, int channels>
__global__ void __launch_bounds__(RESIZE_THREADS) resize_sparse(ResizeImages stack, ResizeGrid grid)
{
    const ResizeImages im = stack.from(blockIdx.z);
    int2 at = resize_pixel_of_thread(grid);
    if (at.x < im.width && at.y * SPARSE_ROWS<A> < im.height)
        sparse_column<A, channels>(im, grid, at.x, at.y * SPARSE_ROWS<A>);
}

#endif
