/* The kernels of the fused method: FFTs along rows, and along any other axis.
 *
 * A tile of 2N reals goes through a complex FFT of N: its second half is the imaginary part, and element n is
 * turned by n / N of a right angle. The product of two such spectra is a convolution in which what wraps
 * round changes sign, and overlap-save discards that anyway.
 *
 * There is no inverse FFT. The product is conjugated, forward FFTs follow, and y is conjugated back.
 *
 * What has been read, and y, are marked as the first to leave the cache, so that the spectra which the next
 * pass reads stay in it. */
#ifndef ACCEL_FFTCONV_PASSES_CUH
#define ACCEL_FFTCONV_PASSES_CUH

#include "accel/fftconv/block_fft.cuh"
#include "accel/runtime/stepping.cuh"
#include "common/status.h"

#include <cstdint>

namespace
{

/* Place i of tile t is element first + t step + i of an axis. It is read or written if that lies within the
 * axis, and i is from `begin` up to `end`. */
struct Window {
    int64_t first, step, extent;
    int begin, end;
};

/* The places of a tile that thread t has, which are t + R j. */
struct Places {
    int64_t origin; /* of place t in the axis */
    unsigned ahead, count;

    __device__ Places(const Window &w, unsigned tile, int t, bool wanted)
    {
        int64_t first = w.first + tile * w.step;
        int begin = int(min(max(-first, int64_t(w.begin)), int64_t(w.end))),
            end = int(max(min(w.extent - first, int64_t(w.end)), int64_t(begin)));
        origin = first + t;
        ahead = t - begin;
        count = wanted ? end - begin : 0;
    }

    __device__ bool has(int from_t) const
    {
        return ahead + from_t < count;
    }
};

struct Product {
    const float2 *h_spectrum; /* NULL in a pass without the product */
    float scale;

    /* Scaling h's spectrum first keeps the product from overflowing before the result does. */
    template <int R>
    __device__ __forceinline__ void operator()(float2 (&v)[R], int64_t first, int64_t stride) const
    {
        const float2 *from = h_spectrum + first;
#pragma unroll
        for (int j = 0; j < R; j++) {
            float2 h = __ldg(step(from, stride));
            v[j] = cuConjf(cuCmulf(v[j], {h.x * scale, h.y * scale}));
        }
    }
};

/* Between x or y, and spectra of [tile][row][frequency]; or from x to y, with the product between. */
struct RowPass {
    const float *x;
    float2 *spectra;
    float *y;
    Window from, to;
    Product product = {};
    unsigned rows = 0, first_tile = 0, transforms = 0;
    const float2 *twiddles = nullptr; /* and after them, each element's turn */
};

/* Between two arrays of [outer][axis][inner], along the axis. */
struct ColumnPass {
    struct Side {
        float2 *data;
        int64_t tile_stride; /* where tiles are kept apart */
        Window window;
    } from, to;
    bool backwards = false; /* so as to start on what the pass before left in the cache */
    Product product = {};
    unsigned inner = 0, tiles = 0, transforms = 0;
    const float2 *twiddles = nullptr;
};

/* Whole warps, and few enough threads that a multiprocessor has registers for two blocks or more. */
constexpr int transforms_in_block(int radix)
{
    return radix > 20 ? 8 : 16;
}

template <int R, bool columns>
using PassFft = BlockFft<R, transforms_in_block(R), columns>;

/* A thread needs about three registers for each element, and 24 more. None gains from fewer than 64. */
template <int R, int threads = PassFft<R, false>::threads>
constexpr int blocks_wanted = 65536 / threads / GREATER(3 * R + 24, 64);

template <int R>
__global__ __launch_bounds__(R *transforms_in_block(R), blocks_wanted<R>) void pass_rows(RowPass p)
{
    constexpr int N = R * R;
    const PassFft<R, false> fft{};
    const unsigned place = blockIdx.x * (fft.threads / R) + fft.which, id = min(place, p.transforms - 1);
    const unsigned tile = p.first_tile + id / p.rows, row = id % p.rows;
    const bool wanted = place == id;
    const float2 *turns = p.twiddles + N + fft.t;
    float2 *spectrum = p.spectra + int64_t(id) * N + fft.t;
    float2 v[R];
    if (p.x) {
        const Places in(p.from, tile, fft.t, wanted);
        const float *x = opaque(p.x + row * p.from.extent + in.origin);
#pragma unroll
        for (int j = 0; j < R; j++)
            v[j] = {in.has(R * j) ? __ldcs(x + R * j) : 0, in.has(N + R * j) ? __ldcs(x + N + R * j) : 0};
#pragma unroll
        for (int j = 0; j < R; j++)
            v[j] = cuCmulf(v[j], __ldg(turns + R * j));
    } else {
#pragma unroll
        for (int j = 0; j < R; j++)
            v[j] = __ldcs(spectrum + R * j);
    }
    if (p.product.h_spectrum) {
        fft(v, p.twiddles);
        p.product(v, fft.t, R);
    }
    fft(v, p.twiddles);
    if (p.y) {
        const Places out(p.to, tile, fft.t, wanted);
        float *y = opaque(p.y + row * p.to.extent + out.origin);
#pragma unroll
        for (int j = 0; j < R; j++) {
            float2 value = cuCmulf(v[j], __ldg(turns + R * j));
            if (out.has(R * j))
                __stcs(y + R * j, value.x);
            if (out.has(N + R * j))
                __stcs(y + N + R * j, -value.y);
        }
    } else if (wanted) {
#pragma unroll
        for (int j = 0; j < R; j++)
            spectrum[R * j] = v[j];
    }
}

template <int R>
__global__ __launch_bounds__(R *transforms_in_block(R), blocks_wanted<R>) void pass_columns(ColumnPass p)
{
    const PassFft<R, true> fft{};
    const unsigned id =
        (p.backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x) * (fft.threads / R) + fft.which;
    const unsigned column = id % p.inner, tile = id / p.inner % p.tiles, outer = id / p.inner / p.tiles;
    const int64_t stride = int64_t(p.inner) * R;
    auto first_of = [&](const ColumnPass::Side &side, const Places &places) {
        return side.data + tile * side.tile_stride + (outer * side.window.extent + places.origin) * p.inner +
               column;
    };
    float2 v[R];
    const Places in(p.from.window, tile, fft.t, id < p.transforms);
    const float2 *from = first_of(p.from, in);
#pragma unroll
    for (int j = 0; j < R; j++) {
        const float2 *at = step(from, stride);
        v[j] = in.has(R * j) ? __ldcs(at) : float2{};
    }
    if (p.product.h_spectrum) {
        fft(v, p.twiddles);
        p.product(v, int64_t(fft.t) * p.inner + column, stride);
    }
    fft(v, p.twiddles);
    const Places out(p.to.window, tile, fft.t, id < p.transforms);
    float2 *to = first_of(p.to, out);
#pragma unroll
    for (int j = 0; j < R; j++)
        if (float2 *at = step(to, stride); out.has(R * j))
            *at = v[j];
}

} // namespace

#endif
