/* Overlap-save in float, with the FFTs inside the kernels. It is bound by memory, and makes three passes over
 * it where cuFFT's way makes seven:
 *
 *     x -> FFT of rows -> FFT of columns, product, inverse FFT -> inverse FFT of rows -> y
 *
 * or a single one if h has one row. Tiles have 256 or 1024 points on a side. h is real, so two tiles go
 * through as the real and imaginary parts of one. Its spectrum is stored in strips, [strip][row][columns of a
 * block], so that the middle pass reads and writes straight through. */
#include "accel/fftconv/block_fft.cuh"
#include "accel/fftconv/method.cuh"
#include "accel/fftconv/tiles.cuh"
#include "accel/runtime/stage.cuh"

#include <new>

namespace
{

const int threads = 256;

struct RowPass {
    TiledArray from, to;
    int64_t first_pair, rows; /* of all the pairs in this batch */
    int strip_width;
    const float2 *twiddles, *h_spectrum;
    float scale; /* of the spectra that are stored */
};

/* A row of both tiles of a pair. */
struct RowPair {
    int64_t offset[2];
    int begin[2], end[2];

    __device__ RowPair(const TiledArray &array, int64_t pair, int y, bool output)
    {
        for (int i = 0; i < 2; i++) {
            Span span = array.row(2 * pair + i, 0, y, output);
            offset[i] = span.offset;
            begin[i] = int(min(span.begin, array.tiling.axis[2].length));
            end[i] = int(max(span.end, int64_t(0)));
        }
    }

    __device__ bool has(int i, int place) const
    {
        return place >= begin[i] && place < end[i];
    }
};

/* From x to the spectra, from the spectra to y, or all the way with the product between. */
template <int R, bool forward, bool inverse>
__global__ __launch_bounds__(threads, 2) void pass_rows(RowPass p, const float *__restrict__ x,
                                                        float2 *spectra, float *y)
{
    __shared__ float shared[threads / R][R * (R + 1)];
    int t = threadIdx.x % R, height = int(p.from.tiling.axis[1].length);
    unsigned row = blockIdx.x * (threads / R) + threadIdx.x / R;
    int64_t pair = p.first_pair + row / height;
    BlockFft<R> fft = {shared[threadIdx.x / R], R + 1, 1, t, p.twiddles};
    spectra += int64_t(row / height) * height * R * R +
               (t / p.strip_width * height + row % height) * p.strip_width + t % p.strip_width;
    float2 v[R];
    if (forward) {
        RowPair in(p.from, pair, row % height, false);
#pragma unroll
        for (int j = 0; j < R; j++) {
            v[j].x = in.has(0, t + R * j) ? x[in.offset[0] + t + R * j] : 0;
            v[j].y = in.has(1, t + R * j) ? x[in.offset[1] + t + R * j] : 0;
        }
        fft.forward(v);
#pragma unroll
        for (int j = 0; j < R; j++)
            if (inverse)
                v[j] = cuCmulf(v[j], __ldg(&p.h_spectrum[t + R * j]));
            else if (row < p.rows)
                spectra[j * R * height] = {v[j].x * p.scale, v[j].y * p.scale};
    }
    if (inverse) {
        RowPair out(p.to, pair, row % height, true);
        if (!forward) {
            bool wanted = out.end[0] || out.end[1];
            if (!__syncthreads_or(wanted))
                return;
#pragma unroll
            for (int j = 0; j < R; j++)
                v[j] = spectra[j * R * height];
        }
        fft.inverse(v);
#pragma unroll
        for (int j = 0; j < R; j++) {
            if (row < p.rows && out.has(0, t + R * j))
                y[out.offset[0] + t + R * j] = v[j].x;
            if (row < p.rows && out.has(1, t + R * j))
                y[out.offset[1] + t + R * j] = v[j].y;
        }
    }
}

/* In place, on a strip. Without h's spectrum it stops after the forward FFT, and so makes that. */
template <int R>
__global__ __launch_bounds__(threads, 2) void pass_columns(float2 *spectra, const float2 *twiddles,
                                                           const float2 *__restrict__ h_spectrum)
{
    const int columns = threads / R;
    __shared__ float shared[R * (R + 1) * columns];
    BlockFft<R> fft = {shared + threadIdx.x % columns, (R + 1) * columns, columns, int(threadIdx.x / columns),
                       twiddles};
    spectra += (int64_t(blockIdx.x) * gridDim.y + blockIdx.y) * R * threads + threadIdx.x;
    float2 v[R];
#pragma unroll
    for (int j = 0; j < R; j++)
        v[j] = spectra[j * threads];
    fft.forward(v);
    if (h_spectrum) {
        h_spectrum += blockIdx.y * R * threads + threadIdx.x;
#pragma unroll
        for (int j = 0; j < R; j++)
            v[j] = cuCmulf(v[j], __ldg(&h_spectrum[j * threads]));
        fft.inverse(v);
    }
#pragma unroll
    for (int j = 0; j < R; j++)
        spectra[j * threads] = v[j];
}

const int short_side = 256, long_side = 1024;

/* The side that covers the axis with fewer points. It has no tiles if h is too long for either. */
conv_cut cut_axis(const conv_geometry &g, int axis)
{
    conv_cut best = {};
    for (int length : {short_side, long_side})
        if (length >= g.h[axis]) {
            conv_cut cut = conv_cut_axis(&g, axis, length);
            if (!best.tiles || cut.tiles * length < best.tiles * best.length)
                best = cut;
        }
    return best;
}

class Fused : public Convolver
{
  public:
    using Convolver::Convolver;

    double seconds() const override
    {
        if (g.type != LKS_F32 || g.h[0] > 1 || !conv_tiles(&tiling))
            return INFINITY;
        double points = double(conv_points(&tiling)) * double(pairs());
        return height() == 1 ? 13e-6 + 8.5e-12 * points : 22e-6 + 17e-12 * points;
    }

    lks_status open() override
    {
        float2 table[short_side + long_side];
        size_t pair_bytes = conv_points(&tiling) * sizeof(float2);
        fill_twiddles(16, table);
        fill_twiddles(32, table + short_side);
        TRY(twiddles.upload(table, sizeof table));
        TRY(h_spectrum.allocate(pair_bytes));
        batch = even_batch(pairs(), (size_t(512) << 20) / pair_bytes);
        return height() > 1 ? spectra.allocate(batch * pair_bytes) : success();
    }

    lks_status run(const void *x, const void *h, void *y, cudaStream_t stream) const override
    {
        RowPass p = {{conv_tiling_of_h(&tiling), g.h},
                     {tiling, g.y},
                     0,
                     height(),
                     strip_width(),
                     twiddles_for(2),
                     h_spectrum.as<float2>(),
                     1 / float(conv_points(&tiling))};
        launch_rows<true, false>("FFT of h", p, h, h_spectrum, nullptr, stream);
        if (height() > 1)
            launch_columns("FFT of h", 1, h_spectrum, nullptr, stream);
        p.from = {tiling, g.x};
        p.scale = 1;
        for (; p.first_pair < pairs(); p.first_pair += batch) {
            p.rows = LESSER(batch, pairs() - p.first_pair) * height();
            if (height() == 1) {
                launch_rows<true, true>("rows", p, x, spectra, y, stream);
            } else {
                launch_rows<true, false>("FFT of rows", p, x, spectra, nullptr, stream);
                launch_columns("columns", p.rows / height(), spectra, p.h_spectrum, stream);
                launch_rows<false, true>("inverse FFT of rows", p, nullptr, spectra, y, stream);
            }
        }
        return cuda_status(cudaGetLastError(), "launching a kernel");
    }

  private:
    const conv_tiling tiling = {{g.h[0] == 1 ? conv_cut_axis(&g, 0, 1) : conv_cut{},
                                 g.h[1] == 1 ? conv_cut_axis(&g, 1, 1) : cut_axis(g, 1), cut_axis(g, 2)}};
    int64_t batch = 0; /* of pairs */
    DeviceMemory twiddles, h_spectrum, spectra;

    int64_t pairs() const
    {
        return (conv_tiles(&tiling) + 1) / 2;
    }

    int64_t height() const
    {
        return tiling.axis[1].length;
    }

    int radix(int axis) const
    {
        return tiling.axis[axis].length == short_side ? 16 : 32;
    }

    int strip_width() const
    {
        return threads / radix(1);
    }

    const float2 *twiddles_for(int axis) const
    {
        return twiddles.as<float2>() + (radix(axis) == 16 ? 0 : short_side);
    }

    template <bool forward, bool inverse>
    void launch_rows(const char *name, const RowPass &p, const void *x, const DeviceMemory &store, void *y,
                     cudaStream_t stream) const
    {
        Stage stage(name);
        auto kernel = radix(2) == 16 ? pass_rows<16, forward, inverse> : pass_rows<32, forward, inverse>;
        kernel<<<unsigned((p.rows * radix(2) + threads - 1) / threads), threads, 0, stream>>>(
            p, static_cast<const float *>(x), store.as<float2>(), static_cast<float *>(y));
    }

    void launch_columns(const char *name, int64_t count, const DeviceMemory &store, const float2 *by,
                        cudaStream_t stream) const
    {
        Stage stage(name);
        auto kernel = radix(1) == 16 ? pass_columns<16> : pass_columns<32>;
        dim3 blocks(unsigned(count), unsigned(tiling.axis[2].length / strip_width()));
        kernel<<<blocks, threads, 0, stream>>>(store.as<float2>(), twiddles_for(1), by);
    }
};

} // namespace

Convolver *new_fused_convolver(const conv_geometry &g)
{
    return new (std::nothrow) Fused(g);
}
