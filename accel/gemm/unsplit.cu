/* What the split can't do, in plain float32 from the caller's own operands. A few sums of a tile get a warp
 * each. For a whole tile, a thread keeps 8 x 8 sums in registers, as four patches of 4 x 4, and fetches the
 * next eight values of k while it multiplies these. The FMA rate bounds it. */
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
    __device__ Loader(const Operand &operand, int64_t first_line) : x(operand)
    {
        line = x.k_step == 1 ? threadIdx.x / STEP : threadIdx.x % 32;
        depth = x.k_step == 1 ? threadIdx.x % STEP : threadIdx.x / 32;
        lines_left = int(LESSER(x.count - first_line - line, TILE));
        next = x.data + (first_line + line) * x.line_step + depth * x.k_step;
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

/* `out` already has beta c. */
__device__ void add_listed(const Product &p, Tile tile, const Unsound &list)
{
    for (int i = threadIdx.x / 32; i < list.count; i += TILE_THREADS / 32) {
        int64_t row = int64_t(tile.row) * TILE + list.places[i].x,
                column = int64_t(tile.column) * TILE + list.places[i].y;
        if (row >= p.a.count || column >= p.b.count)
            continue;
        const float *a = p.a.data + row * p.a.line_step, *b = p.b.data + column * p.b.line_step;
        float sum = 0;
#pragma unroll 16
        for (int64_t l = threadIdx.x % 32; l < p.k; l += 32)
            sum += __ldg(a + l * p.a.k_step) * __ldg(b + l * p.b.k_step);
        for (int distance = 16; distance; distance /= 2)
            sum += __shfl_xor_sync(~0U, sum, distance);
        if (threadIdx.x % 32 == 0)
            p.out[row * p.ldout + column] += p.alpha * sum;
    }
}

__global__ void __launch_bounds__(TILE_THREADS, 2) gemm_unsplit(const __grid_constant__ Product p)
{
    Tile tile = tile_at(blockIdx.x, p.a.panels, p.b.panels, BAND);
    const Unsound *list = p.unsound ? &p.unsound[tile.row * p.b.panels + tile.column] : nullptr;
    if (list && list->count <= MOST_LISTED) {
        add_listed(p, tile, *list);
        return;
    }
    __shared__ __align__(16) Staged a[2], b[2];
    int64_t first_row = int64_t(tile.row) * TILE, first_column = int64_t(tile.column) * TILE;
    int top = threadIdx.x / 16 * 4, left = threadIdx.x % 16 * 4, side = 0;
    Loader of_a(p.a, first_row), of_b(p.b, first_column);
    float sums[SIDE][SIDE] = {};
    of_a.fetch(p.k);
    of_b.fetch(p.k);
    for (int64_t k_left = p.k; k_left > 0; side ^= 1) {
        of_a.store(a[side]);
        of_b.store(b[side]);
        __syncthreads();
        k_left -= STEP;
        of_a.fetch(k_left);
        of_b.fetch(k_left);
        accumulate(a[side], b[side], top, left, sums);
    }
#pragma unroll
    for (int i = 0; i < SIDE * SIDE; i++) {
        int64_t row = first_row + spread(top, i / SIDE), column = first_column + spread(left, i % SIDE);
        if (row < p.a.count && column < p.b.count)
            p.out[row * p.ldout + column] =
                p.alpha * sums[i / SIDE][i % SIDE] + (p.beta != 0 ? p.beta * p.c[row * p.ldc + column] : 0);
    }
}

} // namespace

void multiply_unsplit(const Product &p, cudaStream_t stream)
{
    gemm_unsplit<<<p.a.panels * p.b.panels, TILE_THREADS, 0, stream>>>(p);
}

} // namespace split
