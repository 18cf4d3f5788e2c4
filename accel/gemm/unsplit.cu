/* What the split can't do, in plain float32 from the caller's own operands. A few sums of a tile get a warp
 * each. For a whole tile, a thread keeps 8 x 8 sums in registers, as four patches of 4 x 4, and fetches the
 * next eight values of k while it multiplies these. The FMA rate bounds it.
 *
 * Where k is divided, a block does one part of a tile, and the last to finish adds up the parts in order. */
#include "accel/gemm/split.cuh"

namespace split
{
namespace
{

constexpr int STEP = 8, SIDE = 8, LOADS = TILE * STEP / TILE_THREADS;

using Staged = float[STEP][TILE + 4]; /* padded so that either orientation is stored without bank conflicts */

/* Carries a panel to shared memory, STEP values of k at a time. Neighbouring threads read neighbours. */
class Loader
{
  public:
    __device__ Loader(const Operand &operand, int64_t first_line, int64_t first_k) : x(operand)
    {
        line = x.k_step == 1 ? threadIdx.x / STEP : threadIdx.x % 32;
        depth = x.k_step == 1 ? threadIdx.x % STEP : threadIdx.x / 32;
        lines_left = int(LESSER(x.count - first_line - line, TILE));
        next = x.data + (first_line + line) * x.line_step + (first_k + depth) * x.k_step;
    }

    __device__ void fetch(int64_t k_left)
    {
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            held[i] = depth < k_left && 32 * i < lines_left ? __ldg(next + 32 * i * x.line_step) : 0;
        next += STEP * x.k_step;
    }

    __device__ void store(Staged &to) const
    {
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            to[depth][line + 32 * i] = held[i];
    }

  private:
    const Operand &x;
    const float *next;
    int line, depth, lines_left;
    float held[LOADS];
};

/* Where in the tile a thread's row or column i lies, given its first. */
__device__ int spread(int first, int i)
{
    return first + i % 4 + i / 4 * (TILE / 2);
}

__device__ void accumulate(const Staged &a, const Staged &b, int top, int left, float (&sums)[SIDE][SIDE])
{
#pragma unroll
    for (int l = 0; l < STEP; l++) {
        alignas(float4) float x[SIDE], y[SIDE];
#pragma unroll
        for (int i = 0; i < SIDE; i += 4) {
            *reinterpret_cast<float4 *>(x + i) = *reinterpret_cast<const float4 *>(&a[l][spread(top, i)]);
            *reinterpret_cast<float4 *>(y + i) = *reinterpret_cast<const float4 *>(&b[l][spread(left, i)]);
        }
#pragma unroll
        for (int i = 0; i < SIDE * SIDE; i++)
            sums[i / SIDE][i % SIDE] += x[i / SIDE] * y[i % SIDE];
    }
}

/* The block's tile, and its part of k. */
struct Share {
    int64_t row, column, first_k, length;
};

/* These two call take(row, column, sum) for sums over the share, some of which may lie outside `out`. */
template <class Take>
__device__ void sum_listed(const Product &p, Share share, const Unsound &list, Take take)
{
    for (int i = threadIdx.x / 32; i < list.count; i += TILE_THREADS / 32) {
        int64_t row = share.row + list.places[i].x, column = share.column + list.places[i].y;
        if (row >= p.a.count || column >= p.b.count)
            continue;
        const float *a = p.a.data + row * p.a.line_step, *b = p.b.data + column * p.b.line_step;
        float sum = 0;
#pragma unroll 16
        for (int64_t l = share.first_k + threadIdx.x % 32; l < share.first_k + share.length; l += 32)
            sum += __ldg(a + l * p.a.k_step) * __ldg(b + l * p.b.k_step);
        for (int distance = 16; distance; distance /= 2)
            sum += __shfl_xor_sync(~0U, sum, distance);
        if (threadIdx.x % 32 == 0)
            take(row, column, sum);
    }
}

template <class Take>
__device__ void sum_tile(const Product &p, Share share, Take take)
{
    __shared__ __align__(16) Staged a[2], b[2];
    int top = threadIdx.x / 16 * 4, left = threadIdx.x % 16 * 4, side = 0;
    Loader of_a(p.a, share.row, share.first_k), of_b(p.b, share.column, share.first_k);
    float sums[SIDE][SIDE] = {};
    of_a.fetch(share.length);
    of_b.fetch(share.length);
    for (int64_t k_left = share.length; k_left > 0; side ^= 1) {
        of_a.store(a[side]);
        of_b.store(b[side]);
        __syncthreads();
        k_left -= STEP;
        of_a.fetch(k_left);
        of_b.fetch(k_left);
        accumulate(a[side], b[side], top, left, sums);
    }
#pragma unroll
    for (int i = 0; i < SIDE * SIDE; i++)
        take(share.row + spread(top, i / SIDE), share.column + spread(left, i % SIDE),
             sums[i / SIDE][i % SIDE]);
}

__device__ float &part_sum(const Product &p, int64_t part, int64_t row, int64_t column)
{
    return p.parts.sums[(part * p.a.count + row) * p.b.count + column];
}

/* Whether the tile's other parts are all done, and their sums can be read. */
__device__ bool is_last_part(const Parts &parts)
{
    __threadfence();
    __syncthreads();
    bool last =
        __syncthreads_or(threadIdx.x == 0 && atomicAdd(&parts.finished[blockIdx.x], 1) == parts.count - 1);
    __threadfence();
    return last;
}

template <class Take>
__device__ void add_parts(const Product &p, Share share, const Unsound &list, Take take)
{
    bool listed = list.count <= MOST_LISTED;
    for (int i = threadIdx.x; i < (listed ? list.count : TILE * TILE); i += TILE_THREADS) {
        int64_t row = share.row + (listed ? list.places[i].x : i / TILE),
                column = share.column + (listed ? list.places[i].y : i % TILE);
        if (row >= p.a.count || column >= p.b.count)
            continue;
        float sum = 0;
#pragma unroll 16
        for (int part = 0; part < p.parts.count; part++)
            sum += __ldcg(&part_sum(p, part, row, column));
        take(row, column, sum);
    }
}

template <bool DIVIDED>
__global__ void __launch_bounds__(TILE_THREADS, 2) gemm_unsplit(const __grid_constant__ Product p)
{
    Tile tile = tile_at(blockIdx.x, p.a.panels, p.b.panels, BAND);
    const Unsound *list = DIVIDED || p.unsound ? &p.unsound[tile.row * p.b.panels + tile.column] : nullptr;
    int count = DIVIDED || list ? list->count : TILE * TILE;
    if (count == 0)
        return;
    bool listed = count <= MOST_LISTED;
    int64_t first_k = blockIdx.y * p.parts.length;
    Share share = {int64_t(tile.row) * TILE, int64_t(tile.column) * TILE, first_k,
                   LESSER(p.k - first_k, p.parts.length)};
    auto write = [&](int64_t row, int64_t column, float sum) {
        float *out = p.out + row * p.ldout + column; /* where a sum is listed, this already has beta c */
        *out = p.alpha * sum + (listed ? *out : p.beta != 0 ? p.beta * p.c[row * p.ldc + column] : 0);
    };
    auto take = [&](int64_t row, int64_t column, float sum) {
        if (row >= p.a.count || column >= p.b.count)
            return;
        if (DIVIDED)
            part_sum(p, blockIdx.y, row, column) = sum;
        else
            write(row, column, sum);
    };
    if (listed)
        sum_listed(p, share, *list, take);
    else
        sum_tile(p, share, take);
    if (DIVIDED && is_last_part(p.parts))
        add_parts(p, share, *list, write);
}

} // namespace

void multiply_unsplit(const Product &p, cudaStream_t stream)
{
    auto *kernel = p.parts.count > 1 ? gemm_unsplit<true> : gemm_unsplit<false>;
    kernel<<<dim3(p.a.panels * p.b.panels, p.parts.count), TILE_THREADS, 0, stream>>>(p);
}

} // namespace split
