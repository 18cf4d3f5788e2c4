/* The sum itself, for any h and type. It is bound by multiply-adds from about 7 x 7 taps on, and by memory
 * below that.
 *
 * A block computes 64 rows of 256 bytes of y, from a patch of x and a stage of h's taps in shared memory. A
 * thread has a quarter of a row, and for each row of taps slides them over a window of x in its registers: 12
 * loads for 256 multiply-adds. A warp's threads are on different rows, whose pitch spreads them over the
 * banks. */
#include "accel/fftconv/method.cuh"

#include <climits>
#include <cmath>
#include <cuda_pipeline.h>
#include <new>

namespace
{

const int tile_rows = 64, threads = 256;

template <class T>
struct Sizes {
    static constexpr int vector = 16 / sizeof(T), run = 4 * vector, width = 4 * run, stage = 2 * run;
    static constexpr int pitch = width + stage + vector;
};

/* Where h has one row and y too few to fill a block, the block's rows are successive pieces of one row of y.
 */
struct Blocking {
    int row_step, column_step; /* from one of a block's rows to the next */
    int height, width;         /* what a block covers */
    int64_t across, down;
};

Blocking blocking_of(const conv_geometry &g)
{
    int width = 256 / g.element;
    auto cover = [&](Blocking b) {
        b.across = (g.y[2] + b.width - 1) / b.width;
        b.down = (g.y[1] + b.height - 1) / b.height;
        return b;
    };
    Blocking square = cover({1, 0, tile_rows, width, 0, 0}),
             flat = cover({0, width, 1, tile_rows * width, 0, 0});
    return g.h[1] == 1 && flat.across * flat.down < square.across * square.down ? flat : square;
}

template <class T, int count>
__device__ void load_vectors(const T *from, T (&to)[count])
{
#pragma unroll
    for (int i = 0; i < count / Sizes<T>::vector; i++)
        reinterpret_cast<int4 *>(to)[i] = reinterpret_cast<const int4 *>(from)[i];
}

/* Adds `rows` rows of `count` taps, where count is from 1 to `most`. Each count has code of its own. Partial
 * sums of a few rows keep rounding errors from piling up. */
template <class T, int most>
__device__ void add_taps(int count, int rows, const T *patch, const T *taps, T (&totals)[Sizes<T>::run])
{
    using S = Sizes<T>;
    if constexpr (most > 1)
        if (count < most)
            return add_taps<T, most - 1>(count, rows, patch, taps, totals);
    for (int first = 0; first < rows; first += 8) {
        T sums[S::run] = {};
#pragma unroll 1
        for (int row = first; row < min(first + 8, rows); row++) {
            alignas(16) T window[S::run + (most + S::vector - 2) / S::vector * S::vector];
            alignas(16) T weights[(most + S::vector - 1) / S::vector * S::vector];
            load_vectors(patch + row * S::pitch, window);
            load_vectors(taps + row * S::stage, weights);
#pragma unroll
            for (int t = 0; t < most; t++)
#pragma unroll
                for (int i = 0; i < S::run; i++)
                    sums[i] += weights[t] * window[i + t];
        }
        for (int i = 0; i < S::run; i++)
            totals[i] += sums[i];
    }
}

/* Of `count` places from `first` on, those from .x up to .y lie within an axis. */
__device__ int2 overlap(int64_t first, int count, int64_t length)
{
    return {int(min(max(-first, int64_t(0)), int64_t(count))),
            int(min(max(length - first, int64_t(0)), int64_t(count)))};
}

template <class T>
__device__ void load_patch(const conv_geometry &g, const Blocking &b, const T *plane, int64_t top,
                           int64_t left, int rows, int columns, T *patch)
{
    int2 inside_y = overlap(top, rows, g.x[1]),
         inside_x = overlap(left, columns + rows * b.column_step, g.x[2]);
    const T *corner = plane + top * g.x[2] + left;
    int64_t step = b.row_step * g.x[2] + b.column_step;
    for (int column = threadIdx.x % 32; column < columns; column += 32)
        for (int row = threadIdx.x / 32; row < rows; row += threads / 32) {
            int y = row * b.row_step, x = row * b.column_step + column;
            T *to = patch + row * Sizes<T>::pitch + column;
            if (y >= inside_y.x && y < inside_y.y && x >= inside_x.x && x < inside_x.y)
                __pipeline_memcpy_async(to, corner + row * step + column, sizeof(T));
            else
                *to = 0;
        }
    __pipeline_commit();
}

template <class T>
__global__ __launch_bounds__(threads, 3) void sum_taps(conv_geometry g, Blocking b, const T *x, const T *h,
                                                       T *y)
{
    using S = Sizes<T>;
    alignas(16) __shared__ T patch[(tile_rows + S::stage - 1) * S::pitch], taps[S::stage * S::stage];
    unsigned line = blockIdx.x / unsigned(b.across);
    int64_t left = int64_t(blockIdx.x % unsigned(b.across)) * b.width,
            top = int64_t(line % unsigned(b.down)) * b.height;
    int64_t z = line / unsigned(b.down), depth = g.start[0] + z;
    T *own = patch + threadIdx.x % tile_rows * S::pitch + threadIdx.x / tile_rows * S::run;
    alignas(16) T totals[S::run] = {};
    /* Taps are taken in reverse, so that they run the same way as x. */
    for (int64_t k = max(depth - g.x[0] + 1, int64_t(0)); k <= min(depth, g.h[0] - 1); k++)
        for (int64_t last_row = g.h[1] - 1; last_row >= 0; last_row -= S::stage)
            for (int64_t last_column = g.h[2] - 1; last_column >= 0; last_column -= S::stage) {
                int rows = int(min(last_row + 1, int64_t(S::stage))),
                    columns = int(min(last_column + 1, int64_t(S::stage)));
                load_patch(g, b, x + (depth - k) * g.x[1] * g.x[2], g.start[1] + top - last_row,
                           g.start[2] + left - last_column, tile_rows + rows - 1, S::width + columns - 1,
                           patch);
                for (int i = threadIdx.x; i < rows * S::stage; i += threads)
                    if (i % S::stage < columns)
                        taps[i] =
                            h[(k * g.h[1] + last_row - i / S::stage) * g.h[2] + last_column - i % S::stage];
                __pipeline_wait_prior(0);
                __syncthreads();
#pragma unroll 1
                for (int first = 0; first < columns; first += S::run)
                    add_taps<T, S::run>(min(columns - first, S::run), rows, own + first, taps + first,
                                        totals);
                __syncthreads();
            }
    /* Through shared memory, so that a warp stores along a row. */
    for (int i = 0; i < S::run / S::vector; i++)
        reinterpret_cast<int4 *>(own)[i] = reinterpret_cast<int4 *>(totals)[i];
    __syncthreads();
    int rows = overlap(top, b.height, g.y[1]).y, columns = overlap(left, b.width, g.y[2]).y,
        column = threadIdx.x % S::width;
    T *corner = y + (z * g.y[1] + top) * g.y[2] + left + column;
    int64_t step = b.row_step * g.y[2] + b.column_step;
#pragma unroll 4
    for (int row = threadIdx.x / S::width; row < tile_rows; row += threads / S::width)
        if (row * b.row_step < rows && row * b.column_step + column < columns)
            corner[row * step] = patch[row * S::pitch + column];
}

class Direct : public Convolver
{
  public:
    using Convolver::Convolver;

    double seconds() const override
    {
        int stage = 128 / g.element;
        double stages = double(g.h[0]) * ceil(double(g.h[1]) / stage) * ceil(double(g.h[2]) / stage);
        double each = 22.5e-9 * double(conv_elements(g.h)) + 1.7e-6 * stages + 0.4e-6;
        return blocks > INT_MAX ? INFINITY : 5e-6 + each * ceil(double(blocks) / 132);
    }

    lks_status open() override
    {
        return blocks > INT_MAX ? failure(LKS_ERROR_UNAVAILABLE, "y has too many rows for the direct kernel")
                                : success();
    }

    lks_status convolve(const void *x, const void *h, void *y, cudaStream_t stream) const override
    {
        g.type == LKS_F32 ? launch<float>(x, h, y, stream) : launch<double>(x, h, y, stream);
        return cuda_status(cudaGetLastError(), "launching a kernel");
    }

  private:
    const Blocking blocking = blocking_of(g);
    const int64_t blocks = g.y[0] * blocking.down * blocking.across;

    template <class T>
    void launch(const void *x, const void *h, void *y, cudaStream_t stream) const
    {
        sum_taps<<<unsigned(blocks), threads, 0, stream>>>(g, blocking, static_cast<const T *>(x),
                                                           static_cast<const T *>(h), static_cast<T *>(y));
    }
};

} // namespace

Convolver *new_direct_convolver(const conv_geometry &g)
{
    return new (std::nothrow) Direct(g);
}
