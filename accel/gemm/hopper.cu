/* The split product on Hopper. A block stays on its SM and takes tiles of 128 x 128 in turn. One thread feeds
 * a ring of slices with TMA bulk copies, and two warpgroups multiply 64 rows each with wgmma.
 *
 * Tensor cores truncate as they accumulate. So hi hi starts from zero in each slice, and is added to a
 * float32 total while the cross terms, too small for truncation to matter, keep the tensor cores busy. Those
 * three accumulators fill the registers, which sets the tile. The tensor cores bound it. */
#include "accel/gemm/finish.cuh"
#include "accel/runtime/cluster.cuh"
#include "accel/runtime/wgmma.cuh"

namespace split
{
namespace
{

constexpr int STAGES = 7, THREADS = TILE_THREADS + WARPGROUP;
constexpr int CLUSTER = 2; /* blocks, one above the other, that share each slice of b */

struct Ring {
    Slice a[STAGES], b[STAGES];
    uint64_t full[STAGES], empty[STAGES]; /* mbarriers */
};

using Cursor = RingCursor<STAGES>;

/* Starts d = a b, or d += a b, for 64 lines of a, 128 of b and 16 values of k. */
__device__ void wgmma(float (&d)[64], const uint4 *a, const uint4 *b, bool accumulate)
{
    asm volatile(
        "{ .reg .pred p; setp.ne.s32 p, %66, 0; wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
        "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,"
        "%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,"
        "%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
        "}, %64, %65, p, 1, 1, 0, 0; }"
        : THIRTY_TWO_SUMS(d, 0), THIRTY_TWO_SUMS(d, 32)
        : "l"(wgmma_descriptor(a, sizeof(Octet))), "l"(wgmma_descriptor(b, sizeof(Octet))),
          "r"(int(accumulate)));
}

__host__ __device__ int cluster_rows(const Product &p)
{
    return (p.a.panels + CLUSTER - 1) / CLUSTER;
}

/* A block may get a row beyond the last, and then only keeps its neighbour supplied with b. */
template <class Visit>
__device__ void each_tile(const Product &p, Visit visit)
{
    for (int i = blockIdx.x / CLUSTER; i < cluster_rows(p) * p.b.panels; i += gridDim.x / CLUSTER) {
        Tile tile = tile_at(i, cluster_rows(p), p.b.panels, BAND / CLUSTER);
        visit(Tile{tile.row * CLUSTER + int(blockIdx.x % CLUSTER), tile.column});
    }
}

__device__ void feed(const Product &p, Ring &ring)
{
    Cursor at;
    unsigned share = blockIdx.x % CLUSTER * (DEPTH / 8 / CLUSTER);
    each_tile(p, [&](Tile tile) {
        const Slice *a = p.a.slices + min(tile.row, p.a.panels - 1) * p.slices;
        const Slice *b = p.b.slices + tile.column * p.slices;
        for (int64_t s = 0; s < p.slices; s++, at.advance()) {
            uint64_t *full = &ring.full[at.stage];
            barrier_wait(&ring.empty[at.stage], at.phase ^ 1);
            barrier_expect(full, 2 * sizeof(Slice));
            copy_here(&ring.a[at.stage], a + s, sizeof(Slice), full);
            copy_to_cluster<CLUSTER>(ring.b[at.stage].octets + share, b[s].octets + share,
                                     sizeof(Slice) / CLUSTER, full);
        }
    });
}

__device__ void release(Ring &ring, unsigned stage)
{
    if (threadIdx.x % WARPGROUP < CLUSTER)
        barrier_arrive(&ring.empty[stage], threadIdx.x % WARPGROUP);
}

__device__ void multiply(const Product &p, Ring &ring)
{
    Cursor at;
    int top = __shfl_sync(~0U, threadIdx.x / WARPGROUP, 0) * 64; /* so known to be the same across a warp */
    each_tile(p, [&](Tile tile) {
        float total[1][64] = {}, high[64] = {}, cross[64] = {};
        unsigned previous = 0;
        for (int64_t s = 0; s < p.slices; s++, at.advance()) {
            const Octet *a = ring.a[at.stage].octets, *b = ring.b[at.stage].octets;
            barrier_wait(&ring.full[at.stage], at.phase);
            wgmma_fence();
#pragma unroll
            for (int i = 0; i < DEPTH / 8; i += 2)
                wgmma(high, a[i].hi + top, b[i].hi, i > 0);
            wgmma_commit();
#pragma unroll
            for (int i = 0; i < DEPTH / 8; i += 2) {
                wgmma(cross, a[i].hi + top, b[i].lo, true);
                wgmma(cross, a[i].lo + top, b[i].hi, true);
            }
            wgmma_commit();
            wgmma_wait<1>(high); /* which also ends the previous slice's cross terms */
            if (s > 0)
                release(ring, previous);
            previous = at.stage;
#pragma unroll
            for (int i = 0; i < 64; i++)
                total[0][i] += high[i];
        }
        wgmma_wait<0>(cross);
        release(ring, previous);
#pragma unroll
        for (int i = 0; i < 64; i++)
            total[0][i] = with_cross_terms(total[0][i], cross[i]);
        if (tile.row < p.a.panels)
            finish_tile(p, tile, threadIdx.x / 32 * 16, 0, total);
    });
}

__global__ void __cluster_dims__(CLUSTER) __launch_bounds__(THREADS, 1) gemm_split_hopper(Product p)
{
    extern __shared__ __align__(128) unsigned char memory[];
    Ring &ring = *reinterpret_cast<Ring *>(memory);
    open_ring(ring.full, ring.empty, CLUSTER * TILE_THREADS / WARPGROUP);
    if (threadIdx.x >= TILE_THREADS) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
        if (threadIdx.x == TILE_THREADS)
            feed(p, ring);
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
        multiply(p, ring);
    }
    cluster_sync(); /* a block must outlive its neighbour's arrivals */
}

lks_status prepare(int *blocks)
{
    CUDA_TRY(
        cudaFuncSetAttribute(gemm_split_hopper, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Ring)),
        "making a plan");
    cudaLaunchConfig_t config = {dim3(CLUSTER), dim3(THREADS), sizeof(Ring), nullptr, nullptr, 0};
    CUDA_TRY(cudaOccupancyMaxActiveClusters(blocks, gemm_split_hopper, &config), "making a plan");
    *blocks *= CLUSTER;
    return success();
}

void launch(const Product &p, int blocks, cudaStream_t stream)
{
    blocks = LESSER(blocks, cluster_rows(p) * CLUSTER * p.b.panels);
    gemm_split_hopper<<<blocks, THREADS, sizeof(Ring), stream>>>(p);
}

} // namespace

Multiplier hopper_multiplier()
{
    return {prepare, launch};
}

} // namespace split
