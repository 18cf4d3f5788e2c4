/* The split product of accel/gemm, for operands that are too large to keep a second copy of. Each value is
 * split on its way to the tensor cores, as hi + lo in TF32, which has a float's range and so needs no
 * scaling.
 *
 * A block stays on its SM and takes tiles of 128 rows by 64 or 128 columns in turn, 32 values of k at a time.
 * The table goes from memory straight to the registers that wgmma reads, in either orientation. The spectrum
 * goes through a ring in shared memory, so that one warpgroup splits while the other multiplies. Tensor cores
 * truncate as they accumulate, so each slice starts from zero, takes its small terms first, and is added to a
 * float32 total. Reading the table bounds it. */
#include "accel/lightfield/products.cuh"

#include "accel/runtime/attributes.cuh"
#include "accel/runtime/wgmma.cuh"

#include <climits>

namespace
{

constexpr int THREADS = 2 * WARPGROUP, ROWS = 128, STRIP = 64, DEPTH = 32, STAGES = 3;
constexpr int SHARE = DEPTH / 4; /* four threads share a line's values of k */

/* A thread's value q of a slice. Any order does, as long as both operands have it; this one has float4s. */
__device__ int depth_of(int q)
{
    return q / 4 * 16 + threadIdx.x % 4 * 4 + q % 4;
}

/* One value q of each of the four threads, for every column of a strip. */
struct Quad {
    uint4 hi[STRIP], lo[STRIP];
};

template <int STRIPS>
struct Ring {
    Quad slices[STAGES][STRIPS][SHARE];
    uint64_t full[STAGES]; /* mbarriers */
};

struct Tiling {
    unsigned down, across, count;
};

/* A block's way through its tiles, slice by slice. Past the last tile, it stays within the operands. */
struct Walk {
    unsigned tile = blockIdx.x;
    int k = 0;

    /* Whether that starts a tile. */
    __device__ bool advance(const Products &p)
    {
        k += DEPTH;
        if (k < p.in.rows)
            return false;
        k = 0;
        tile += gridDim.x;
        return true;
    }

    __device__ int64_t frequency(Tiling t) const
    {
        return min(tile, t.count - 1) / (t.down * t.across);
    }

    /* The first of the thread's two rows. */
    __device__ int row(Tiling t) const
    {
        return tile / t.across % t.down * ROWS + threadIdx.x / 4 * 2;
    }

    __device__ int first_column(Tiling t, int strips) const
    {
        return tile % t.across * strips * STRIP;
    }
};

/* L2 is asked for the next slice as well. */
__device__ void load_line(const float *line, int k, int length, float (&values)[SHARE])
{
#pragma unroll
    for (int q = 0; q < SHARE; q += 4) {
        int at = k + depth_of(q);
        float4 x = {};
        if (at < length)
            asm volatile("ld.global.nc.L2::256B.v4.f32 {%0,%1,%2,%3}, [%4];"
                         : "=f"(x.x), "=f"(x.y), "=f"(x.z), "=f"(x.w)
                         : "l"(line + at));
        values[q] = x.x;
        values[q + 1] = x.y;
        values[q + 2] = x.z;
        values[q + 3] = x.w;
    }
}

/* Rows and columns beyond the last repeat an earlier one, and are not stored. */
template <bool BACK>
struct TableReader {
    Walk walk;
    const float *first;
    int to_second;

    __device__ void start_tile(const Products &p, Tiling t)
    {
        int row = walk.row(t) < p.out.rows ? walk.row(t) : 0;
        first = BACK ? p.table + walk.frequency(t) * p.in.rows * p.out.pitch + row
                     : p.table + (walk.frequency(t) * p.out.rows + row) * p.in.pitch;
        to_second = row + 1 < p.out.rows ? p.in.pitch : 0;
    }

    __device__ void read(const Products &p, Tiling t, float (&values)[2][SHARE])
    {
        if (BACK) {
#pragma unroll
            for (int q = 0; q < SHARE; q++) {
                int k = walk.k + depth_of(q);
                float2 pair = k < p.in.rows
                                  ? __ldg(reinterpret_cast<const float2 *>(first + int64_t(k) * p.out.pitch))
                                  : float2{};
                values[0][q] = pair.x;
                values[1][q] = pair.y;
            }
        } else {
            load_line(first, walk.k, p.in.rows, values[0]);
            load_line(first + to_second, walk.k, p.in.rows, values[1]);
        }
        if (walk.advance(p))
            start_tile(p, t);
    }
};

template <int STRIPS>
struct SpectrumReader {
    Walk walk;
    const float *columns[STRIPS];

    __device__ void start_tile(const Products &p, Tiling t)
    {
#pragma unroll
        for (int s = 0; s < STRIPS; s++) {
            int column = min(walk.first_column(t, STRIPS) + s * STRIP + threadIdx.x / 4, p.columns - 1);
            columns[s] = p.in.data + (walk.frequency(t) * p.columns + column) * p.in.pitch;
        }
    }

    __device__ void read(const Products &p, Tiling t, float (&values)[STRIPS][SHARE])
    {
#pragma unroll
        for (int s = 0; s < STRIPS; s++)
            load_line(columns[s], walk.k, p.in.rows, values[s]);
        if (walk.advance(p))
            start_tile(p, t);
    }
};

struct Split {
    unsigned hi[SHARE], lo[SHARE];
};

__device__ Split split(const float (&values)[SHARE])
{
    Split parts;
#pragma unroll
    for (int q = 0; q < SHARE; q++) {
        asm("cvt.rn.tf32.f32 %0, %1;" : "=r"(parts.hi[q]) : "f"(values[q]));
        asm("cvt.rn.tf32.f32 %0, %1;" : "=r"(parts.lo[q]) : "f"(values[q] - __uint_as_float(parts.hi[q])));
    }
    return parts;
}

/* Four matrices of 8 lines. Each lane names one of their 32 lines, and gives a word of each matrix. */
__device__ void store_matrices(uint4 *line, const unsigned *words)
{
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1,%2,%3,%4};" ::"r"(shared_address(line)),
                 "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3])
                 : "memory");
}

template <int STRIPS>
__device__ void publish(const float (&values)[STRIPS][SHARE], Ring<STRIPS> &ring, unsigned stage)
{
    int column = threadIdx.x / 32 * 8 + threadIdx.x % 8;
#pragma unroll
    for (int s = 0; s < STRIPS; s++) {
        Split parts = split(values[s]);
#pragma unroll
        for (int q = 0; q < SHARE; q += 4) {
            Quad &quad = ring.slices[stage][s][q + threadIdx.x % 32 / 8];
            store_matrices(&quad.hi[column], parts.hi + q);
            store_matrices(&quad.lo[column], parts.lo + q);
        }
    }
    asm volatile("fence.proxy.async.shared::cta; mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(
                     shared_address(&ring.full[stage]))
                 : "memory");
}

/* Starts d = a b, or d += a b, for 64 rows, a strip, and two values q of each thread. */
__device__ void wgmma(float (&d)[32], const unsigned *upper, const unsigned *lower, const uint4 *b,
                      bool accumulate)
{
    asm volatile(
        "{ .reg .pred p; setp.ne.s32 p, %37, 0; wgmma.mma_async.sync.aligned.m64n64k8.f32.tf32.tf32 {"
        "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,"
        "%24,%25,%26,%27,%28,%29,%30,%31}, {%32,%33,%34,%35}, %36, p, 1, 1; }"
        : THIRTY_TWO_SUMS(d, 0)
        : "r"(upper[0]), "r"(lower[0]), "r"(upper[1]), "r"(lower[1]), "l"(wgmma_descriptor(b, sizeof(Quad))),
          "r"(int(accumulate)));
}

template <int STRIPS>
__device__ void multiply(const Split &upper, const Split &lower, const Quad (&b)[STRIPS][SHARE],
                         float (&total)[STRIPS][32])
{
    float part[STRIPS][32];
    wgmma_fence();
#pragma unroll
    for (int s = 0; s < STRIPS; s++) {
#pragma unroll
        for (int q = 0; q < SHARE; q += 2) {
            wgmma(part[s], upper.hi + q, lower.hi + q, b[s][q].lo, q > 0);
            wgmma(part[s], upper.lo + q, lower.lo + q, b[s][q].hi, true);
        }
#pragma unroll
        for (int q = 0; q < SHARE; q += 2)
            wgmma(part[s], upper.hi + q, lower.hi + q, b[s][q].hi, true);
        wgmma_commit();
    }
#pragma unroll
    for (int s = 0; s < STRIPS; s++) {
        if (s + 1 < STRIPS)
            wgmma_wait<1>(part[s]);
        else
            wgmma_wait<0>(part[s]);
#pragma unroll
        for (int i = 0; i < 32; i++)
            total[s][i] += part[s][i];
    }
}

/* Of each eight columns, a thread has two neighbours in its first row, and then the same in its second. */
template <int STRIPS>
__device__ void store_tile(const Products &p, Tiling t, Walk at, const float (&total)[STRIPS][32])
{
    int row = at.row(t), first = at.first_column(t, STRIPS) + threadIdx.x % 4 * 2;
    int columns = row < p.out.rows ? p.columns - first : 0;
    float *out = p.out.data + (at.frequency(t) * p.columns + first) * p.out.pitch + row;
#pragma unroll
    for (int i = 0; i < STRIPS * 16; i++) {
        int column = i / 2 * 8 + i % 2;
        const float *sums = &total[i / 16][i % 16 / 2 * 4 + i % 2];
        auto *pair = reinterpret_cast<float2 *>(out + int64_t(column) * p.out.pitch);
        if (column < columns) {
            float2 old = p.add ? *pair : float2{};
            *pair = {old.x + sums[0], row + 1 < p.out.rows ? old.y + sums[2] : 0};
        }
    }
}

template <bool BACK, int STRIPS>
__global__ void __launch_bounds__(THREADS, 3 - STRIPS) split_products(Products p, Tiling t)
{
    extern __shared__ __align__(128) unsigned char memory[];
    auto &ring = *reinterpret_cast<Ring<STRIPS> *>(memory);
    if (threadIdx.x < STAGES)
        barrier_init(&ring.full[threadIdx.x], THREADS);
    __syncthreads();

    TableReader<BACK> table;
    SpectrumReader<STRIPS> spectrum;
    float rows[2][SHARE], columns[STRIPS][SHARE];
    table.start_tile(p, t);
    spectrum.start_tile(p, t);
    table.read(p, t, rows);
    spectrum.read(p, t, columns);
    publish(columns, ring, 0);
    spectrum.read(p, t, columns);

    /* Once a slice is full, every thread has finished with the one two before it, whose stage is next. */
    RingCursor<STAGES> cursor;
    for (Walk at; at.tile < t.count; at.tile += gridDim.x) {
        float total[STRIPS][32] = {};
        for (int k = 0; k < p.in.rows; k += DEPTH) {
            unsigned stage = cursor.stage;
            Split upper = split(rows[0]), lower = split(rows[1]);
            barrier_wait(&ring.full[stage], cursor.phase);
            cursor.advance();
            publish(columns, ring, cursor.stage);
            table.read(p, t, rows);
            spectrum.read(p, t, columns);
            multiply(upper, lower, ring.slices[stage], total);
        }
        store_tile(p, t, at, total);
    }
}

const struct {
    void (*forward)(Products, Tiling), (*back)(Products, Tiling);
    int bytes, blocks_per_sm;
} widths[] = {{split_products<false, 1>, split_products<true, 1>, sizeof(Ring<1>), 2},
              {split_products<false, 2>, split_products<true, 2>, sizeof(Ring<2>), 1}};

} // namespace

lks_status prepare_split_products()
{
    for (const auto &width : widths)
        for (auto *kernel : {width.forward, width.back})
            CUDA_TRY(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, width.bytes),
                     "making a plan");
    return success();
}

lks_status multiply_split(const Products &p, cudaStream_t stream)
{
    int64_t all_strips = (p.columns - 1) / STRIP + 1, strips = all_strips % 2 ? 1 : 2;
    int64_t down = (p.out.rows - 1) / ROWS + 1, across = all_strips / strips,
            count = p.frequencies * down * across;
    if (count > INT_MAX)
        return failure(LKS_ERROR_UNAVAILABLE, "this volume has too many tiles for one launch");
    const auto &width = widths[strips - 1];
    unsigned blocks = LESSER(count, width.blocks_per_sm * device_attribute(cudaDevAttrMultiProcessorCount));
    auto *kernel = p.back ? width.back : width.forward;
    kernel<<<blocks, THREADS, width.bytes, stream>>>(p, {unsigned(down), unsigned(across), unsigned(count)});
    return cuda_status(cudaGetLastError(), "launching the products");
}
