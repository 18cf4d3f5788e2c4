/* The split product of accel/gemm: each value is hi + lo in half precision, and three of the four products
 * are summed. Reading the table and the volume's spectrum once bounds it.
 *
 * The table is split already, in blocks that wgmma takes from shared memory in either orientation. The
 * spectrum is split in registers, 32 values of a column at a time, each such slice with a scale of its own.
 * Tensor cores truncate as they accumulate, so each slice starts from zero, takes its small terms first, and
 * is added to a float32 total, which undoes the scale as well.
 *
 * A block stays on its SM and takes tiles of up to 128 columns by 184 rows in turn. One warpgroup copies
 * slices into a ring, and two multiply 64 columns each. */
#include "accel/lightfield/products.cuh"

#include "accel/runtime/attributes.cuh"
#include "accel/runtime/cluster.cuh"
#include "accel/runtime/wgmma.cuh"

#include <climits>

namespace
{

constexpr int WARPS = WARPGROUP / 32, MULTIPLIERS = 2 * WARPGROUP, THREADS = MULTIPLIERS + WARPGROUP,
              STRIP = 64, COLUMNS = 2 * STRIP;
constexpr int DEPTH = LF_SPECTRUM_BLOCK, DEPTH_BLOCKS = DEPTH / LF_TABLE_BLOCK, STAGES = 5;
/* A thread's slice and total then take 184 of its 232 registers. */
constexpr int ROW_BLOCKS = 23, SUMS = 4 * ROW_BLOCKS;

struct Slice {
    TableBlock table[ROW_BLOCKS * DEPTH_BLOCKS]; /* [the volume's][the image's] */
    float spectrum[COLUMNS][DEPTH];
};

struct Ring {
    Slice slices[STAGES];
    uint64_t full[STAGES], empty[STAGES]; /* mbarriers */
};

/* Tiles of one frequency are of nearly one size, so that they keep pace and share what they read in L2. */
struct Tiling {
    int columns, row_blocks;
    unsigned across, down, count;
};

__host__ __device__ int blocks_of(int rows)
{
    return (rows - 1) / LF_TABLE_BLOCK + 1;
}

struct Tile {
    int64_t frequency;
    int first_column, columns, first_block, row_blocks;

    __device__ Tile(const Products &p, Tiling t, unsigned index)
        : frequency(index / t.across / t.down), first_column(index % t.across * t.columns),
          columns(min(t.columns, p.columns - first_column)),
          first_block(index / t.across % t.down * t.row_blocks),
          row_blocks(min(t.row_blocks, blocks_of(p.out.rows) - first_block))
    {
    }
};

__device__ void barrier_arrive(uint64_t *barrier)
{
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(barrier)) : "memory");
}

__device__ void copy(void *to, const void *from, unsigned bytes, uint64_t *barrier, bool read_once)
{
    uint64_t policy;
    if (read_once)
        asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
    else
        asm("createpolicy.fractional.L2::evict_normal.b64 %0;" : "=l"(policy));
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.L2::cache_hint [%0], "
                 "[%1], %2, [%3], %4;" ::"r"(shared_address(to)),
                 "l"(from), "r"(bytes), "r"(shared_address(barrier)), "l"(policy)
                 : "memory");
}

/* A thread copies the table's blocks for eight of the volume's rows, and the last one copies the spectrum. A
 * warp's copies start one after another, so the warps share them. */
template <bool BACK>
__device__ void feed(const Products &p, Tiling t, Ring &ring)
{
    int rank = threadIdx.x % 32 * WARPS + threadIdx.x / 32 % WARPS, in_blocks = blocks_of(p.in.rows),
        out_blocks = blocks_of(p.out.rows);
    RingCursor<STAGES> cursor;
    for (unsigned index = blockIdx.x; index < t.count; index += gridDim.x) {
        Tile tile(p, t, index);
        const TableBlock *table =
            reinterpret_cast<const TableBlock *>(p.table.entries) + tile.frequency * in_blocks * out_blocks;
        const float *spectrum =
            p.in.data + tile.frequency * p.columns * p.in.pitch + int64_t(tile.first_column) * DEPTH;
        for (int k = 0; k < in_blocks;
             k += DEPTH_BLOCKS, spectrum += int64_t(p.columns) * DEPTH, cursor.advance()) {
            Slice &slice = ring.slices[cursor.stage];
            uint64_t *full = &ring.full[cursor.stage];
            int deep = min(DEPTH_BLOCKS, in_blocks - k);
            unsigned spectrum_bytes = tile.columns * sizeof slice.spectrum[0];
            barrier_wait(&ring.empty[cursor.stage], cursor.phase ^ 1);
            if (rank == WARPGROUP - 1) {
                barrier_expect(full, spectrum_bytes + deep * tile.row_blocks * sizeof(TableBlock));
                copy(slice.spectrum, spectrum, spectrum_bytes, full, false);
            } else {
                barrier_arrive(full);
            }
            if (BACK && rank < tile.row_blocks)
                copy(slice.table + rank * DEPTH_BLOCKS,
                     table + int64_t(tile.first_block + rank) * in_blocks + k, deep * sizeof(TableBlock),
                     full, t.across == 1);
            if (!BACK && rank < deep)
                copy(slice.table + rank * ROW_BLOCKS,
                     table + int64_t(k + rank) * out_blocks + tile.first_block,
                     tile.row_blocks * sizeof(TableBlock), full, t.across == 1);
        }
    }
}

/* A thread's share of a slice of one column: two values of each eight. */
struct Split {
    unsigned hi[DEPTH_BLOCKS], lo[DEPTH_BLOCKS];
    float unscale; /* with the table's HALF_RANGE */
};

__device__ unsigned bits_of(__half2 pair)
{
    return *reinterpret_cast<unsigned *>(&pair);
}

/* Only the first `depth` values exist. */
__device__ Split split(const Slice &slice, int column, int depth)
{
    float2 values[DEPTH_BLOCKS];
    float largest = 0x1p-112F; /* the least whose scale is a float */
#pragma unroll
    for (int i = 0; i < DEPTH_BLOCKS; i++) {
        int k = i * LF_TABLE_BLOCK + threadIdx.x % 4 * 2;
        values[i] = *reinterpret_cast<const float2 *>(&slice.spectrum[column][place_in_block(column, k)]);
        values[i] = {k < depth ? values[i].x : 0, k + 1 < depth ? values[i].y : 0};
        largest = fmaxf(largest, fmaxf(fabsf(values[i].x), fabsf(values[i].y)));
    }
    for (int apart = 1; apart < 4; apart *= 2)
        largest = fmaxf(largest, __shfl_xor_sync(0xFFFFFFFF, largest, apart));
    int exponent = __float_as_int(largest) >> 23; /* biased by 127 */
    float scale = __int_as_float((2 * 127 + HALF_RANGE_BITS - 1 - exponent) << 23);
    Split parts;
    parts.unscale = __int_as_float(exponent << 23) * (2.0F / HALF_RANGE / HALF_RANGE);
#pragma unroll
    for (int i = 0; i < DEPTH_BLOCKS; i++) {
        float x = values[i].x * scale, y = values[i].y * scale;
        __half2 hi = __floats2half2_rn(x, y);
        parts.hi[i] = bits_of(hi);
        parts.lo[i] = bits_of(__floats2half2_rn(x - __low2float(hi), y - __high2float(hi)));
    }
    return parts;
}

/* Starts d = a b, or d += a b, for a strip, a tile's rows and 16 values of k. */
template <bool BACK, bool ACCUMULATE>
__device__ void wgmma(float (&d)[SUMS], const unsigned *upper, const unsigned *lower, const void *b)
{
    uint64_t k_step = (BACK ? 1 : ROW_BLOCKS) * sizeof(TableBlock),
             row_step = (BACK ? DEPTH_BLOCKS : 1) * sizeof(TableBlock);
    uint64_t descriptor = wgmma_descriptor(b, k_step, row_step);
    asm volatile("wgmma.mma_async.sync.aligned.m64n184k16.f32.f16.f16 {"
                 "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,"
                 "%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,"
                 "%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63,%64,%65,%66,%67,"
                 "%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79,%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,"
                 "%90,%91}, {%92,%93,%94,%95}, %96, %97, 1, 1, %98;"
                 : THIRTY_TWO_SUMS(d, 0), THIRTY_TWO_SUMS(d, 32), EIGHT_SUMS(d, 64), EIGHT_SUMS(d, 72),
                   EIGHT_SUMS(d, 80), "+f"(d[88]), "+f"(d[89]), "+f"(d[90]), "+f"(d[91])
                 : "r"(upper[0]), "r"(lower[0]), "r"(upper[1]), "r"(lower[1]), "l"(descriptor),
                   "n"(int(ACCUMULATE)), "n"(int(BACK)));
}

template <bool BACK>
__device__ void multiply(const Split &upper, const Split &lower, const TableBlock *near, float (&part)[SUMS])
{
    const TableBlock *far = near + 2 * (BACK ? 1 : ROW_BLOCKS);
    wgmma_fence();
    wgmma<BACK, false>(part, upper.hi, lower.hi, near->lo);
    wgmma<BACK, true>(part, upper.lo, lower.lo, near->hi);
    wgmma<BACK, true>(part, upper.hi + 2, lower.hi + 2, far->lo);
    wgmma<BACK, true>(part, upper.lo + 2, lower.lo + 2, far->hi);
    wgmma<BACK, true>(part, upper.hi, lower.hi, near->hi);
    wgmma<BACK, true>(part, upper.hi + 2, lower.hi + 2, far->hi);
    wgmma_commit();
    wgmma_wait<0>(part);
}

/* Of each eight rows, a thread has two neighbours in its first column, and then the same eight columns on. */
template <bool BACK>
__device__ void store_tile(const Products &p, const Tile &tile, int column, const float (&total)[SUMS])
{
    float *out = p.out.data + tile.frequency * p.columns * p.out.pitch;
#pragma unroll
    for (int block = 0; block < ROW_BLOCKS; block++) {
        unsigned row = (tile.first_block + block) * LF_TABLE_BLOCK + threadIdx.x % 4 * 2;
        float *first = out + spectrum_index(true, p.columns, p.out.pitch, tile.first_column + column, row);
#pragma unroll
        for (int i = 0; i < 2; i++) {
            auto *pair = reinterpret_cast<float2 *>(first + 8 * i * LF_SPECTRUM_BLOCK);
            const float *sums = total + 4 * block + 2 * i;
            bool exists = block < tile.row_blocks && column + 8 * i < tile.columns;
            float2 old = !BACK && p.add && exists ? *pair : float2{};
            float2 sum = {fmaf(sums[0], p.table.bound, old.x), fmaf(sums[1], p.table.bound, old.y)};
            if (exists)
                *pair = sum;
        }
    }
}

template <bool BACK>
__device__ void multiply_tiles(const Products &p, Tiling t, Ring &ring)
{
    int column = threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4;
    RingCursor<STAGES> cursor;
    float part[SUMS] = {};
    for (unsigned index = blockIdx.x; index < t.count; index += gridDim.x) {
        float total[SUMS] = {};
        for (int depth = p.in.rows; depth > 0; depth -= DEPTH, cursor.advance()) {
            const Slice &slice = ring.slices[cursor.stage];
            barrier_wait(&ring.full[cursor.stage], cursor.phase);
            Split upper = split(slice, column, depth), lower = split(slice, column + 8, depth);
            multiply<BACK>(upper, lower, slice.table, part);
            barrier_arrive(&ring.empty[cursor.stage]);
#pragma unroll
            for (int i = 0; i < SUMS; i++)
                total[i] = fmaf(part[i], i & 2 ? lower.unscale : upper.unscale, total[i]);
        }
        store_tile<BACK>(p, Tile(p, t, index), column, total);
    }
}

template <bool BACK>
__global__ void __launch_bounds__(THREADS, 1) split_products(Products p, Tiling t)
{
    extern __shared__ __align__(128) unsigned char memory[];
    auto &ring = *reinterpret_cast<Ring *>(memory);
    int busy = t.columns > STRIP ? MULTIPLIERS : WARPGROUP;
    /* A last slice is short, and what it leaves of the ring must be finite. */
    for (int i = threadIdx.x; i < int(STAGES * sizeof(Slice) / sizeof(uint4)); i += THREADS)
        reinterpret_cast<uint4 *>(ring.slices)[i] = {};
    if (threadIdx.x < STAGES) {
        barrier_init(&ring.full[threadIdx.x], WARPGROUP);
        barrier_init(&ring.empty[threadIdx.x], busy);
    }
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    if (threadIdx.x >= MULTIPLIERS) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
        feed<BACK>(p, t, ring);
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
        if (int(threadIdx.x) < busy)
            multiply_tiles<BACK>(p, t, ring);
    }
}

/* The least multiple of `grain` that cuts `count` into as few parts as `most` does. */
int even_share(int count, int most, int grain)
{
    return lf_padded((count - 1) / ((count - 1) / most + 1) + 1, grain);
}

} // namespace

lks_status prepare_split_products()
{
    for (auto *kernel : {split_products<false>, split_products<true>})
        CUDA_TRY(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Ring)),
                 "making a plan");
    return success();
}

lks_status multiply_split(const Products &p, cudaStream_t stream)
{
    int columns = even_share(p.columns, COLUMNS, 4),
        row_blocks = even_share(blocks_of(p.out.rows), ROW_BLOCKS, 1);
    int64_t across = (p.columns - 1) / columns + 1, down = (blocks_of(p.out.rows) - 1) / row_blocks + 1,
            count = p.frequencies * across * down;
    if (count > INT_MAX)
        return failure(LKS_ERROR_UNAVAILABLE, "this volume has too many tiles for one launch");
    unsigned blocks = LESSER(count, device_attribute(cudaDevAttrMultiProcessorCount));
    auto *kernel = p.back ? split_products<true> : split_products<false>;
    kernel<<<blocks, THREADS, sizeof(Ring), stream>>>(
        p, {columns, row_blocks, unsigned(across), unsigned(down), unsigned(count)});
    return cuda_status(cudaGetLastError(), "launching the products");
}
