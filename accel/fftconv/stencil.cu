/* The sum itself in float, for a small h. Memory bounds it up to about 5 x 5 taps.
 *
 * A thread makes a strip of one column of y. For each column of taps it reads the strip of x once from shared
 * memory, and slides the taps down it in registers. Lanes are on neighbouring columns, so rows need no
 * alignment, and y goes straight from the registers to memory. */
#include "accel/fftconv/method.cuh"
#include "accel/fftconv/plane.cuh"
#include "accel/runtime/launch_bounds.cuh"
#include "accel/runtime/stepping.cuh"

#include <cmath>
#include <cuda_pipeline.h>
#include <new>
#include <utility>

namespace
{

const int threads = 128, strip = 16, most_rows = 11, most_columns = 33, pitch = threads + most_columns - 1;
/* The taps are added one after another, so many more would let rounding errors pile up. */
const int most_taps = 128;

template <int rows>
__device__ void load_column(const Planes &s, const float *x, int top, int column, float *patch)
{
    x += (int64_t(blockIdx.z) * s.x_height + top) * s.x_width + column;
    const unsigned height = unsigned(column) < unsigned(s.x_width) ? s.x_height : 0;
    if (top >= 0 && unsigned(top + rows) <= height) {
#pragma unroll
        for (int row = 0; row < rows; row++)
            __pipeline_memcpy_async(patch + row * pitch, step(x, s.x_width), sizeof(float));
    } else {
#pragma unroll 1
        for (int row = 0; row < rows; row++, x += s.x_width)
            if (unsigned(top + row) < height)
                __pipeline_memcpy_async(patch + row * pitch, x, sizeof(float));
            else
                patch[row * pitch] = 0;
    }
}

template <int height>
__global__ __launch_bounds__(threads, resident_blocks(threads, 12)) void slide_taps(
    Planes s, const float *__restrict__ x, const float *__restrict__ h, float *y)
{
    constexpr int rows = strip + height - 1, vectors = (height + 3) / 4;
    __shared__ float patch[rows * pitch];
    __shared__ float4 taps[most_columns][vectors];
    const unsigned own = threadIdx.x;
    const int left = int(blockIdx.x * threads), top = int(blockIdx.y * strip);
    /* Taps are taken in reverse, so that they run the same way as x. */
    const bool has_tap = own < unsigned(height * s.h_width);
    const float tap = has_tap ? h[(height - own % height) * s.h_width - 1 - own / height] : 0;
#pragma unroll 1
    for (int column = int(own); column < threads + s.h_width - 1; column += threads)
        load_column<rows>(s, x, s.top + top, s.left + left + column, patch + column);
    __pipeline_commit();
    if (has_tap)
        reinterpret_cast<float *>(taps[own / height])[own % height] = tap;
    __pipeline_wait_prior(0);
    __syncthreads();
    float sums[strip] = {};
#pragma unroll 1
    for (int column = 0; column < s.h_width; column++) {
        alignas(16) float weights[4 * vectors];
#pragma unroll
        for (int i = 0; i < vectors; i++)
            reinterpret_cast<float4 *>(weights)[i] = taps[column][i];
#pragma unroll
        for (int row = 0; row < rows; row++) {
            const float value = patch[row * pitch + own + column];
#pragma unroll
            for (int t = 0; t < height; t++)
                if (row - t >= 0 && row - t < strip)
                    sums[row - t] += weights[t] * value;
        }
    }
    y += (int64_t(blockIdx.z) * s.y_height + top) * s.y_width + left + own;
    const int wanted = left + int(own) < s.y_width ? s.y_height - top : 0;
#pragma unroll
    for (int row = 0; row < strip; row++)
        if (float *to = step(y, s.y_width); row < wanted)
            *to = sums[row];
}

template <int... less_one>
auto kernel_for(int64_t height, std::integer_sequence<int, less_one...>)
{
    static constexpr void (*kernels[])(Planes, const float *, const float *,
                                       float *) = {slide_taps<less_one + 1>...};
    return kernels[height - 1];
}

class Sliding : public Convolver
{
  public:
    using Convolver::Convolver;

    double seconds() const override
    {
        if (!fits_in_planes(g, strip) || g.h[1] > most_rows || g.h[2] > most_columns ||
            conv_elements(g.h) > most_taps)
            return INFINITY;
        double each = fmax(2.9e-12, 1.95e-12 + 0.0365e-12 * double(conv_elements(g.h)));
        return 5e-6 + each * threads * strip * double(across * down * g.y[0]);
    }

    lks_status open() override
    {
        return success();
    }

    lks_status convolve(const void *x, const void *h, void *y, cudaStream_t stream) const override
    {
        auto kernel = kernel_for(g.h[1], std::make_integer_sequence<int, most_rows>());
        kernel<<<dim3(unsigned(across), unsigned(down), unsigned(g.y[0])), threads, 0, stream>>>(
            planes_of(g), static_cast<const float *>(x), static_cast<const float *>(h),
            static_cast<float *>(y));
        return cuda_status(cudaGetLastError(), "launching a kernel");
    }

  private:
    const int64_t across = (g.y[2] + threads - 1) / threads, down = (g.y[1] + strip - 1) / strip;
};

} // namespace

Convolver *new_stencil_convolver(const conv_geometry &g)
{
    return new (std::nothrow) Sliding(g);
}
