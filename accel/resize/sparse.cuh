/* The tuned kernel for bilinear and cubic on u16 and f32, when output rows share so few source rows that a
 * tile would save nothing. A thread takes a few pixels, and asks for every element that they need before it
 * uses the first. DRAM bounds it: each source row that is read at all is read whole. */
#ifndef ACCEL_RESIZE_SPARSE_CUH
#define ACCEL_RESIZE_SPARSE_CUH

#include "accel/resize/arithmetic.cuh"
#include "accel/resize/plan.cuh"
#include "accel/runtime/launch_bounds.cuh"

/* A block's threads lie this many to a row, so that it reads long pieces of the source's rows. */
constexpr int SPARSE_WIDTH = 128;

template <class A, int channels>
struct Sparse {
    using T = typename A::Element;
    using Table = Taps<typename A::Weight>;
    /* A thread's pixels are enough to keep 16 loads or more in flight. */
    static constexpr int taps = A::taps, rows = 4 / taps, columns = taps == 2 && channels == 1 ? 2 : 1;
    static constexpr int block_columns = SPARSE_WIDTH * columns,
                         block_rows = RESIZE_THREADS / SPARSE_WIDTH * rows;

    /* A single channel is marked as the first to leave the cache. With more, each load comes back to the
     * same lines, and the mark costs more than it saves. */
    __device__ static void load(const ResizeImages &im, int left, int top, T (&p)[channels][taps][taps])
    {
#pragma unroll
        for (int n = 0; n < taps * taps; n++) {
            const int j = n / taps, i = n % taps;
            const T *pixel = row_address(reinterpret_cast<const T *>(im.src) +
                                             clamp_index(left + i, im.src_width) * channels,
                                         clamp_index(top + j, im.src_height), im.src_pitch);
#pragma unroll
            for (int c = 0; c < channels; c++)
                p[c][j][i] = channels == 1 ? __ldcs(pixel) : __ldg(pixel + c);
        }
    }

    __device__ static void blend(const T (&p)[channels][taps][taps], const Table &column, const Table &row,
                                 T *out)
    {
#pragma unroll
        for (int c = 0; c < channels; c++) {
            typename A::Line lines[taps];
#pragma unroll
            for (int j = 0; j < taps; j++)
                lines[j] = A::across(p[c][j], column.weight);
            out[c] = A::down(lines, row.weight);
        }
    }

    /* A thread that runs past the image's last row or column repeats that one. */
    __device__ static void make_pixels(const ResizeImages &im, const ResizeGrid &grid, unsigned left,
                                       unsigned top)
    {
        auto x = [&](int i) { return i ? min(left + i * SPARSE_WIDTH, im.width - 1) : left; };
        auto y = [&](int j) { return j ? min(top + j, im.height - 1) : top; };
        Table across[columns], down[rows];
#pragma unroll
        for (int i = 0; i < columns; i++)
            across[i] = load_table<Table>(grid.columns, x(i));
#pragma unroll
        for (int j = 0; j < rows; j++)
            down[j] = load_table<Table>(grid.rows, y(j));
        T p[rows * columns][channels][taps][taps];
#pragma unroll
        for (int n = 0; n < rows * columns; n++)
            load(im, across[n % columns].first, down[n / columns].first, p[n]);
#pragma unroll
        for (int n = 0; n < rows * columns; n++)
            blend(p[n], across[n % columns], down[n / columns],
                  row_address(reinterpret_cast<T *>(im.dst) + x(n % columns) * channels, y(n / columns),
                              im.dst_pitch));
    }
};

/* Five blocks leave a single channel the registers for all its loads at once. Others are faster unbounded. */
template <class A, int channels>
__global__ void __launch_bounds__(RESIZE_THREADS, channels == 1 ? resident_blocks(RESIZE_THREADS, 5) : 0)
    resize_sparse(ResizeImages stack, ResizeGrid grid)
{
    using S = Sparse<A, channels>;
    const ResizeImages im = stack.from(blockIdx.z);
    const int left = int(blockIdx.x * S::block_columns + threadIdx.x % SPARSE_WIDTH),
              top = int(resize_band(grid) * S::block_rows + threadIdx.x / SPARSE_WIDTH * S::rows);
    if (left < im.width && top < im.height)
        S::make_pixels(im, grid, left, top);
}

#endif
