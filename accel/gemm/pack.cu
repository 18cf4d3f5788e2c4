/* Scales and splits both operands. A block owns a strip of lines and reads it twice: forwards for each line's
 * largest magnitude, then backwards, while the end is still in cache, to split it. A thread handles eight
 * values of k of one line at a time, so either orientation is transposed for free. Memory bounds it. */
#include "accel/gemm/split_values.cuh"

namespace split
{
namespace
{

constexpr int THREADS = 512, WIDEST_STRIP = 64, UNROLL = 2;

struct Strips {
    int width;
    unsigned count;
};

/* Values first to first + 7 of a line of length k, with zeros beyond its end. */
__device__ void load_octet(const float *line, int64_t step, int64_t first, int64_t k, float (&values)[8])
{
    const float *from = line + first * step;
    if (step == 1 && first + 8 <= k && reinterpret_cast<uintptr_t>(from) % sizeof(float4) == 0) {
        *reinterpret_cast<float4 *>(values) = __ldg(reinterpret_cast<const float4 *>(from));
        *reinterpret_cast<float4 *>(values + 4) = __ldg(reinterpret_cast<const float4 *>(from + 4));
        return;
    }
#pragma unroll
    for (int i = 0; i < 8; i++)
        values[i] = first + i < k ? __ldg(from + i * step) : 0;
}

/* Only a zero has a hi of zero, so that hi hi alone gives IEEE's answer for a sum with an Inf or a NaN. */
__device__ float kept_from_zero(float scaled, float value)
{
    return value != 0 && fabsf(scaled) < SMALLEST_HALF ? copysignf(SMALLEST_HALF, value) : scaled;
}

/* Returns how many values were too small to hold. */
__device__ unsigned split_octet(const float (&values)[8], float scale, uint4 *hi, uint4 *lo)
{
    alignas(uint4) __half2 high[4], low[4];
    unsigned small = 0;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        float x = values[2 * i] * scale, y = values[2 * i + 1] * scale;
        high[i] = __floats2half2_rn(kept_from_zero(x, values[2 * i]), kept_from_zero(y, values[2 * i + 1]));
        low[i] = low_halves(x, y, high[i]);
        small += (values[2 * i] != 0 && fabsf(x) < SMALLEST_HELD) +
                 (values[2 * i + 1] != 0 && fabsf(y) < SMALLEST_HELD);
    }
    *hi = *reinterpret_cast<uint4 *>(high);
    *lo = *reinterpret_cast<uint4 *>(low);
    return small;
}

__global__ void __launch_bounds__(THREADS) gemm_pack(Product p, Strips of_a, Strips of_b)
{
    __shared__ unsigned largest[WIDEST_STRIP]; /* as bits, which order as magnitudes do */
    __shared__ float floors[WIDEST_STRIP];
    bool in_b = blockIdx.x < of_b.count;
    const Operand x = in_b ? p.b : p.a;
    int width = in_b ? of_b.width : of_a.width, own = threadIdx.x % width, stride = THREADS / width;
    int64_t index = int64_t(in_b ? blockIdx.x : blockIdx.x - of_b.count) * width + own;
    int64_t length = index < x.count ? p.k : 0, octets = p.slices * (DEPTH / 8), at = threadIdx.x / width;
    const float *line = x.data + index * x.line_step;
    if (threadIdx.x < width) {
        largest[own] = 0;
        floors[own] = 0;
    }
    for (int64_t tile = int64_t(blockIdx.x) * THREADS + threadIdx.x; tile < p.a.panels * p.b.panels;
         tile += int64_t(gridDim.x) * THREADS)
        p.unsound[tile].count = 0;
    __syncthreads();

    alignas(float4) float values[UNROLL][8];
    unsigned bits = 0;
    for (; at < octets; at += UNROLL * stride) {
#pragma unroll
        for (int u = 0; u < UNROLL; u++)
            load_octet(line, x.k_step, 8 * (at + u * stride), length, values[u]);
#pragma unroll
        for (int i = 0; i < UNROLL * 8; i++)
            bits = max(bits, __float_as_uint(fabsf(values[i / 8][i % 8])));
    }
    atomicMax(&largest[own], bits);
    __syncthreads();

    int exponent = exponent_for(__uint_as_float(largest[own]), TOP_EXPONENT);
    float scale = power_of_two(-exponent);
    Octet *panel = x.slices[index / TILE * p.slices].octets;
    unsigned small = 0;
    while ((at -= UNROLL * stride) >= 0) {
#pragma unroll
        for (int u = 0; u < UNROLL; u++)
            load_octet(line, x.k_step, 8 * (at + u * stride), length, values[u]);
#pragma unroll
        for (int u = 0; u < UNROLL; u++) {
            Octet *to = panel + at + u * stride;
            if (to < panel + octets)
                small += split_octet(values[u], scale, &to->hi[index % TILE], &to->lo[index % TILE]);
        }
    }
    if (small)
        atomicAdd(&floors[own], small * FLOOR_PER_SMALL_VALUE * rsqrtf(p.k));
    __syncthreads();
    if (threadIdx.x < width) /* a line of zeros gives exact sums, whatever the other line lost */
        x.lines[index] = {exponent, largest[own] ? floors[own] : -INFINITY};
}

/* Narrow strips stay in cache for their second reading. But every thread should have work, and lines that lie
 * side by side should be read in long runs, as far as that leaves enough blocks. */
Strips strips_of(const Operand &x, int64_t k)
{
    int width = x.k_step == 1 ? 4 : x.count < 4096 ? 16 : 32;
    while (width < WIDEST_STRIP && 2 * width * k <= THREADS * UNROLL * 8)
        width *= 2;
    return {width, unsigned(x.panels * (TILE / width))};
}

} // namespace

void pack(const Product &p, cudaStream_t stream)
{
    Strips of_a = strips_of(p.a, p.k), of_b = strips_of(p.b, p.k);
    gemm_pack<<<of_a.count + of_b.count, THREADS, 0, stream>>>(p, of_a, of_b);
}

} // namespace split
