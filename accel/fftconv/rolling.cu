/* The sum itself in float, for an h of about 7 x 7 or 9 x 9 on a large x. It reads shared memory less than
 * the stencil does, which counts once multiply-adds take as long as memory.
 *
 * A warp marches down a strip of 128 columns, with all of h in its registers. Each row of x adds to the sums
 * of the rows of y that it reaches, and finishes one of them. Rows come through a ring in shared memory,
 * several ahead of their use, and leave through it too, so that neither x nor y needs any alignment. */
#include "accel/fftconv/method.cuh"
#include "accel/fftconv/plane.cuh"
#include "accel/runtime/attributes.cuh"
#include "accel/runtime/shared_memory.cuh"
#include "accel/runtime/stepping.cuh"

#include <algorithm>
#include <cmath>
#include <cuda_pipeline.h>
#include <new>

namespace
{

const int strip = 128, depth = 8, most_taps = 9, pitch = strip + most_taps - 1;
/* As many warps as a multiprocessor has registers for. */
const int resident_warps = 12;
/* Each band of rows also works through those that h reaches beyond it, which sets the least; the most keeps
 * the last round of a huge array short. */
const int least_band = 16, most_band = 128;

/* Written out, because the compiler would branch round each copy, and work out its address afresh. */
__device__ void copy_if(bool wanted, float *to, const float *from)
{
#if __CUDA_ARCH__ >= 800
    asm volatile("{.reg .pred p; setp.ne.b32 p, %0, 0; @p cp.async.ca.shared.global [%1], [%2], 4;}" ::"r"(
                     int(wanted)),
                 "r"(shared_address(to)), "l"(from)
                 : "memory");
#else
    if (wanted)
        *to = *from;
#endif
}

/* Fetches successive rows of a strip. Columns outside x keep the zeros that the ring starts with. */
struct Fetcher {
    static constexpr int pieces = (pitch + 31) / 32;
    const float *from;
    int row, end, width;
    bool inside[pieces];

    __device__ void operator()(float *to)
    {
        const float *source = step(from, width);
        if (unsigned(row++) < unsigned(end)) {
#pragma unroll
            for (int i = 0; i < pieces; i++)
                copy_if(inside[i], to + 32 * i, source + 32 * i);
        } else {
#pragma unroll
            for (int i = 0; i < pieces; i++)
                if (inside[i])
                    to[32 * i] = 0;
        }
        __pipeline_commit();
    }
};

template <int K>
__global__ __launch_bounds__(32, resident_warps) void roll_taps(Planes s, int band, const float *x,
                                                                const float *__restrict__ h, float *y)
{
    alignas(16) __shared__ float ring[depth][pitch], finished[strip];
    const int lane = int(threadIdx.x), left = int(blockIdx.x) * strip, top = int(blockIdx.y) * band;
    const int rows = min(band, s.y_height - top) + K - 1, column = s.left + left + lane;
    Fetcher fetch = {x + (int64_t(blockIdx.z) * s.x_height + s.top + top) * s.x_width + column,
                     s.top + top,
                     max(min(s.x_height, s.top + top + rows), 0),
                     s.x_width,
                     {}};
#pragma unroll
    for (int i = 0; i < fetch.pieces; i++) {
        fetch.inside[i] = unsigned(column + 32 * i) < unsigned(s.x_width) && lane + 32 * i < strip + K - 1;
        if (!fetch.inside[i] && lane + 32 * i < pitch)
            for (int slot = 0; slot < depth; slot++)
                ring[slot][lane + 32 * i] = 0;
    }
#pragma unroll 1
    for (int slot = 0; slot < depth - 1; slot++)
        fetch(ring[slot] + lane);
    /* Taps are taken in reverse, so that they run the same way as x. A smaller h is padded with zeros. */
    float taps[K][K], sums[K + 1][4] = {};
#pragma unroll
    for (int i = 0; i < K * K; i++)
        taps[i / K][i % K] =
            i / K < s.h_height && i % K < s.h_width ? h[(s.h_height - i / K) * s.h_width - 1 - i % K] : 0;
    y += (int64_t(blockIdx.z) * s.y_height + top) * s.y_width + left + lane;
    const int wanted = s.y_width - left - lane;
#pragma unroll 1
    for (unsigned row = 0; row < unsigned(rows); row++) {
        __pipeline_wait_prior(depth - 2);
        __syncwarp();
        alignas(16) float window[(K + 6) / 4 * 4];
#pragma unroll
        for (int i = 0; i < (K + 6) / 4; i++)
            reinterpret_cast<float4 *>(window)[i] =
                reinterpret_cast<const float4 *>(ring[row % depth])[lane + i];
        fetch(ring[(row + depth - 1) % depth] + lane);
#pragma unroll
        for (int j = 0; j < K; j++) /* the row of y that is j from being finished */
#pragma unroll
            for (int e = 0; e < 4; e++) {
                float sum = sums[j + 1][e];
#pragma unroll
                for (int t = 0; t < K; t++)
                    sum += taps[K - 1 - j][t] * window[e + t];
                sums[j][e] = sum;
            }
        if (row < K - 1)
            continue;
        float *to = step(y, s.y_width);
        reinterpret_cast<float4 *>(finished)[lane] = {sums[0][0], sums[0][1], sums[0][2], sums[0][3]};
        __syncwarp();
#pragma unroll
        for (int i = 0; i < strip; i += 32)
            if (float value = finished[lane + i]; i < wanted)
                to[i] = value;
    }
}

class Rolling : public Convolver
{
  public:
    using Convolver::Convolver;

    double seconds() const override
    {
        if (!fits_in_planes(g, most_band) || side > most_taps)
            return INFINITY;
        return 8e-6 + (side <= 7 ? 3.1e-12 : 3.9e-12) * double(strips * strip * g.y[1] * g.y[0]);
    }

    /* Bands are so high that all warps run at once. */
    lks_status open() override
    {
        int64_t bands =
            int64_t(resident_warps) * device_attribute(cudaDevAttrMultiProcessorCount) / (strips * g.y[0]);
        band = int(std::clamp<int64_t>((g.y[1] - 1) / GREATER(bands, 1) + 1, least_band, most_band));
        return success();
    }

    lks_status convolve(const void *x, const void *h, void *y, cudaStream_t stream) const override
    {
        auto kernel = side <= 7 ? roll_taps<7> : roll_taps<9>;
        const dim3 blocks(unsigned(strips), unsigned((g.y[1] + band - 1) / band), unsigned(g.y[0]));
        kernel<<<blocks, 32, 0, stream>>>(planes_of(g), band, static_cast<const float *>(x),
                                          static_cast<const float *>(h), static_cast<float *>(y));
        return cuda_status(cudaGetLastError(), "launching a kernel");
    }

  private:
    const int64_t side = GREATER(g.h[1], g.h[2]), strips = (g.y[2] + strip - 1) / strip;
    int band = 0;
};

} // namespace

Convolver *new_rolling_convolver(const conv_geometry &g)
{
    return new (std::nothrow) Rolling(g);
}
