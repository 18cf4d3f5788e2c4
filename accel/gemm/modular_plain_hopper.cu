/* The tiles that the modular product can't vouch for, in plain float64. cuBLAS can't serve, since only the
 * GPU knows which they are. A block takes a quarter of a tile. Four warps copy slabs of both operands into a
 * ring, and eight multiply 64 x 32 each. The float64 tensor cores bound it. */
#include "accel/gemm/modular.cuh"
#include "accel/runtime/wgmma.cuh"

namespace modular
{
namespace
{

constexpr int SIDE = TILE / 2, STEP = 16, STAGES = 5;
constexpr int MULTIPLIERS = 256, THREADS = MULTIPLIERS + WARPGROUP;
constexpr int DOWN = 4, ACROSS = 4; /* a warp's fragments of 16 x 8 */

/* With the padding, four values from each of four lines lie in different banks. */
using Slab = double[SIDE][STEP + 4];

struct Ring {
    Slab a[STAGES], b[STAGES];
    uint64_t full[STAGES], empty[STAGES]; /* mbarriers */
};

/* The warpgroup copies patches of ALONG values from each of several lines, and fills what lies beyond the
 * matrix with zeros. */
template <int ALONG>
__device__ void copy_patches(Slab &to, const Operand &x, int64_t k, int64_t first_line, int64_t first)
{
    int line = threadIdx.x % WARPGROUP / ALONG, l = threadIdx.x % ALONG;
    const double *from = x.data + (first_line + line) * x.line_step + (first + l) * x.k_step;
    int lines = int(LESSER(x.count - first_line, SIDE)) - line, values = int(LESSER(k - first, STEP)) - l;
#pragma unroll 2
    for (int i = 0; i < SIDE; i += WARPGROUP / ALONG, from += WARPGROUP / ALONG * x.line_step)
#pragma unroll
        for (int j = 0; j < STEP; j += ALONG) {
            bool inside = i < lines && j < values;
            asm volatile(
                "cp.async.ca.shared.global [%0], [%1], 8, %2;" ::"r"(shared_address(&to[line + i][l + j])),
                "l"(inside ? from + j * x.k_step : x.data), "r"(inside ? 8 : 0)
                : "memory");
        }
}

/* The patch follows the way the matrix is stored, so that a warp reads few cache lines. */
__device__ void start_copy(Slab &to, const Operand &x, int64_t k, int64_t first_line, int64_t first)
{
    if (x.k_step == 1)
        copy_patches<STEP>(to, x, k, first_line, first);
    else
        copy_patches<4>(to, x, k, first_line, first);
}

__device__ void feed(const Product &p, Ring &ring, int64_t top, int64_t left)
{
    RingCursor<STAGES> at;
    for (int64_t first = 0; first < p.k; first += STEP, at.advance()) {
        barrier_wait(&ring.empty[at.stage], at.phase ^ 1);
        start_copy(ring.a[at.stage], p.a, p.k, top, first);
        start_copy(ring.b[at.stage], p.b, p.k, left, first);
        asm volatile(
            "cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(shared_address(&ring.full[at.stage]))
            : "memory");
    }
    asm volatile("cp.async.wait_all;" ::: "memory");
}

/* `a` and `b` point at this thread's first line. */
__device__ void multiply_slabs(const double (*a)[STEP + 4], const double (*b)[STEP + 4],
                               double (&sums)[DOWN][ACROSS][4])
{
#pragma unroll
    for (int first = 0; first < STEP; first += 8) {
        int l = first + threadIdx.x % 4;
#pragma unroll
        for (int i = 0; i < DOWN; i++)
#pragma unroll
            for (int j = 0; j < ACROSS; j++) {
                double(&d)[4] = sums[i][j];
                asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9},"
                    "{%0,%1,%2,%3};"
                    : "+d"(d[0]), "+d"(d[1]), "+d"(d[2]), "+d"(d[3])
                    : "d"(a[16 * i][l]), "d"(a[16 * i + 8][l]), "d"(a[16 * i][l + 4]),
                      "d"(a[16 * i + 8][l + 4]), "d"(b[8 * j][l]), "d"(b[8 * j][l + 4]));
            }
    }
}

__device__ void multiply(const Product &p, Ring &ring, int64_t top, int64_t left)
{
    int row = threadIdx.x / 128 * 16 * DOWN, column = threadIdx.x / 32 % 4 * 8 * ACROSS,
        line = threadIdx.x % 32 / 4;
    double sums[DOWN][ACROSS][4] = {};
    RingCursor<STAGES> at;
    for (int64_t first = 0; first < p.k; first += STEP, at.advance()) {
        barrier_wait(&ring.full[at.stage], at.phase);
        multiply_slabs(ring.a[at.stage] + row + line, ring.b[at.stage] + column + line, sums);
        asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(&ring.empty[at.stage]))
                     : "memory");
    }
#pragma unroll
    for (int i = 0; i < 2 * DOWN; i++)
#pragma unroll
        for (int j = 0; j < ACROSS; j++) {
            const double *pair = sums[i / 2][j] + i % 2 * 2;
            write_pair(p, top + row + line + 8 * i, left + column + threadIdx.x % 4 * 2 + 8 * j,
                       p.alpha * pair[0], p.alpha * pair[1]);
        }
}

__global__ void __launch_bounds__(THREADS, 1) gemm_modular_plain(Product p)
{
    extern __shared__ Ring rings[];
    int tile = blockIdx.x / 4;
    int64_t top = tile / p.b.panels * TILE + blockIdx.x / 2 % 2 * SIDE;
    int64_t left = tile % p.b.panels * TILE + blockIdx.x % 2 * SIDE;
    if ((p.unsound && !p.unsound[tile]) || top >= p.a.count || left >= p.b.count)
        return;
    if (threadIdx.x < STAGES) {
        barrier_init(&rings->full[threadIdx.x], WARPGROUP);
        barrier_init(&rings->empty[threadIdx.x], MULTIPLIERS);
    }
    __syncthreads();
    /* The sums alone take 128 registers, so the copying warps give up some of their 168. */
    if (threadIdx.x >= MULTIPLIERS) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 56;");
        feed(p, *rings, top, left);
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 224;");
        multiply(p, *rings, top, left);
    }
}

} // namespace

lks_status prepare_plain()
{
    return cuda_status(
        cudaFuncSetAttribute(gemm_modular_plain, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Ring)),
        "making a plan");
}

void multiply_plain(const Product &p, cudaStream_t stream)
{
    gemm_modular_plain<<<4 * p.a.panels * p.b.panels, THREADS, sizeof(Ring), stream>>>(p);
}

} // namespace modular
