/* The split product for sm_80 and later. A block owns a tile of 128 x 128 and walks a ring of slices that
 * cp.async fills; each of its eight warps multiplies a patch of 64 x 32 with mma.sync.
 *
 * Tensor cores truncate as they accumulate, so each hi hi starts from zero and is added to a float32 total.
 * The cross terms are too small for that to matter. The rate of mma.sync bounds it. */
#include "accel/gemm/finish.cuh"

#include <cuda_pipeline.h>

namespace split
{
namespace
{

constexpr int STAGES = 3; /* 96 KB, which every card from sm_80 on can give a block */

struct Ring {
    Slice a[STAGES], b[STAGES];
};

#if __CUDA_ARCH__ >= 800

constexpr int DOWN = 4, ACROSS = 4;

__device__ void start_copy(Slice *to, const Slice *from)
{
#pragma unroll
    for (unsigned i = 0; i < sizeof(Slice) / sizeof(uint4); i += TILE_THREADS)
        __pipeline_memcpy_async(reinterpret_cast<uint4 *>(to) + i + threadIdx.x,
                                reinterpret_cast<const uint4 *>(from) + i + threadIdx.x, sizeof(uint4));
}

/* Four matrices of 8 x 8. Each lane names one of their 32 rows. */
__device__ uint4 load_matrices(const uint4 *row)
{
    uint4 r;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(r.x), "=r"(r.y), "=r"(r.z), "=r"(r.w)
                 : "r"(shared_address(row))
                 : "memory");
    return r;
}

__device__ void mma(float *d, uint4 a, unsigned b0, unsigned b1)
{
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
}

/* Adds the products of two octets to the patch at (top, left). */
__device__ void multiply(const Octet *a, const Octet *b, int top, int left, float (&total)[DOWN][4 * ACROSS],
                         float (&cross)[DOWN][4 * ACROSS])
{
    unsigned lane = threadIdx.x % 32;
    const Octet &of_a = a[lane / 16], &of_b = b[lane / 8 % 2];
    uint4 columns[ACROSS]; /* hi in x and y, lo in z and w */
#pragma unroll
    for (int j = 0; j < ACROSS; j++)
        columns[j] = load_matrices((lane < 16 ? of_b.hi : of_b.lo) + left + 8 * j + lane % 8);
#pragma unroll
    for (int i = 0; i < DOWN; i++) {
        uint4 hi = load_matrices(of_a.hi + top + 16 * i + lane % 16);
        uint4 lo = load_matrices(of_a.lo + top + 16 * i + lane % 16);
        float high[4 * ACROSS] = {};
#pragma unroll
        for (int j = 0; j < ACROSS; j++) {
            mma(&high[4 * j], hi, columns[j].x, columns[j].y);
            mma(&cross[i][4 * j], hi, columns[j].z, columns[j].w);
            mma(&cross[i][4 * j], lo, columns[j].x, columns[j].y);
        }
#pragma unroll
        for (int j = 0; j < 4 * ACROSS; j++)
            total[i][j] += high[j];
    }
}

#endif

__global__ void __launch_bounds__(TILE_THREADS, 1) gemm_split_portable([[maybe_unused]] Product p)
{
#if __CUDA_ARCH__ >= 800
    extern __shared__ __align__(128) unsigned char memory[];
    Ring &ring = *reinterpret_cast<Ring *>(memory);
    Tile tile = tile_at(blockIdx.x, p.a.panels, p.b.panels, BAND);
    auto fetch = [&](int64_t s, int stage) {
        if (s < p.slices) {
            start_copy(&ring.a[stage], &p.a.slices[tile.row * p.slices + s]);
            start_copy(&ring.b[stage], &p.b.slices[tile.column * p.slices + s]);
        }
        __pipeline_commit();
    };
    for (int s = 0; s < STAGES - 1; s++)
        fetch(s, s);

    int warp = threadIdx.x / 32, top = warp / 4 * 16 * DOWN, left = warp % 4 * 8 * ACROSS, stage = 0;
    float total[DOWN][4 * ACROSS] = {}, cross[DOWN][4 * ACROSS] = {};
    for (int64_t s = 0; s < p.slices; s++, stage = (stage + 1) % STAGES) {
        __pipeline_wait_prior(STAGES - 2);
        __syncthreads();
        fetch(s + STAGES - 1, (stage + STAGES - 1) % STAGES);
#pragma unroll
        for (int i = 0; i < DEPTH / 8; i += 2)
            multiply(ring.a[stage].octets + i, ring.b[stage].octets + i, top, left, total, cross);
    }
#pragma unroll
    for (int i = 0; i < DOWN; i++)
#pragma unroll
        for (int j = 0; j < 4 * ACROSS; j++)
            total[i][j] = with_cross_terms(total[i][j], cross[i][j]);
    finish_tile(p, tile, top, left, total);
#endif
}

lks_status prepare(int *)
{
    cudaFuncAttributes built;
    CUDA_TRY(cudaFuncGetAttributes(&built, gemm_split_portable), "making a plan");
    if (built.ptxVersion < 80)
        return failure(LKS_ERROR_UNAVAILABLE,
                       "the split kernel needs a GPU, and a build, for sm_80 or later");
    return cuda_status(
        cudaFuncSetAttribute(gemm_split_portable, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Ring)),
        "making a plan");
}

void launch(const Product &p, int, cudaStream_t stream)
{
    gemm_split_portable<<<p.a.panels * p.b.panels, TILE_THREADS, sizeof(Ring), stream>>>(p);
}

} // namespace

Multiplier portable_multiplier()
{
    return {prepare, launch};
}

} // namespace split
