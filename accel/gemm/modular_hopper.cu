/* The products of planes. A cluster of two blocks stays on its SMs and takes tiles in turn, each block half
 * of the rows. One thread feeds a ring of slices with TMA bulk copies, which the blocks share for b, and two
 * warpgroups multiply 64 rows each with wgmma. The 32-bit sums never leave the registers: they are reduced to
 * a byte, or compared with a threshold. The tensor cores bound it, at whatever clock the card's power limit
 * allows. */
#include "accel/gemm/modular.cuh"
#include "accel/runtime/cluster.cuh"
#include "accel/runtime/wgmma.cuh"

namespace modular
{
namespace
{

constexpr int CLUSTER = 2, ROWS = TILE / CLUSTER;
constexpr int STAGES = 4; /* as many as shared memory holds */
constexpr int MULTIPLIERS = ROWS / 64 * WARPGROUP, THREADS = MULTIPLIERS + WARPGROUP;
constexpr int SUMS = ROWS * TILE / MULTIPLIERS;
constexpr int BAND = 8; /* rows of tiles: the 66 tiles in flight on an H100 then make about a square */

struct Ring {
    uint4 a[STAGES][ROWS][CHUNKS], b[STAGES][TILE][CHUNKS];
    Residues::Strip outgoing[MULTIPLIERS / 32];
    uint64_t full[STAGES], empty[STAGES]; /* mbarriers */
};

using Cursor = RingCursor<STAGES>;

/* What a launch multiplies: the first slices of some planes, in the tiles whose flag has a certain value. */
struct Pass {
    int first_plane, planes;
    int64_t slices;
    const uint8_t *flags;
    uint8_t wanted;
    int meet_every;   /* turns, or 0 for never */
    uint8_t *lacking; /* for the plane of magnitudes: set for a tile in which some sum is too small */
};

/* The shuffle tells the compiler that it is the same across a warp. */
__device__ int warpgroup()
{
    return __shfl_sync(~0U, int(threadIdx.x / WARPGROUP), 0);
}

/* Lines of 128 bytes, swizzled in groups of eight. */
__device__ uint64_t swizzled_descriptor(const uint4 *start)
{
    return (shared_address(start) & 0x3FFFF) >> 4 | uint64_t(1) << 16 | uint64_t(8 * DEPTH >> 4) << 32 |
           uint64_t(1) << 62;
}

#define FOUR_WORDS(d, i) "+r"((d)[i]), "+r"((d)[(i) + 1]), "+r"((d)[(i) + 2]), "+r"((d)[(i) + 3])
#define SIXTEEN_WORDS(d, i)                                                                                  \
    FOUR_WORDS(d, i), FOUR_WORDS(d, (i) + 4), FOUR_WORDS(d, (i) + 8), FOUR_WORDS(d, (i) + 12)
#define ALL_WORDS(d)                                                                                         \
    SIXTEEN_WORDS(d, 0), SIXTEEN_WORDS(d, 16), SIXTEEN_WORDS(d, 32), SIXTEEN_WORDS(d, 48),                   \
        SIXTEEN_WORDS(d, 64), SIXTEEN_WORDS(d, 80), SIXTEEN_WORDS(d, 96), SIXTEEN_WORDS(d, 112)

/* Starts d = a b, or d += a b, for 64 lines of a, 256 of b and 32 values of k. Unsigned bytes draw less power
 * than signed ones, and so run 5% faster. */
__device__ void wgmma(unsigned (&d)[SUMS], const uint4 *a, const uint4 *b, bool add)
{
    asm volatile(
        "{ .reg .pred p; setp.ne.s32 p, %130, 0; wgmma.mma_async.sync.aligned.m64n256k32.s32.u8.u8 {"
        "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,"
        "%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,%48,"
        "%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63,%64,%65,%66,%67,%68,%69,%70,%71,"
        "%72,%73,%74,%75,%76,%77,%78,%79,%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,"
        "%95,%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111,%112,%113,"
        "%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"
        "}, %128, %129, p; }"
        : ALL_WORDS(d)
        : "l"(swizzled_descriptor(a)), "l"(swizzled_descriptor(b)), "r"(int(add)));
}

template <int PENDING>
__device__ void await(unsigned (&sums)[SUMS])
{
    asm volatile("wgmma.wait_group.sync.aligned %128;" : ALL_WORDS(sums) : "n"(PENDING) : "memory");
}

struct Task {
    int tile, plane; /* the tile is negative if there is nothing to do */
};

__device__ int count_tasks(const Product &p, const Pass &pass)
{
    return pass.planes * p.a.panels * p.b.panels;
}

/* Clusters take the tasks in turn. Tiles go down bands of a few rows, so that those in flight share their
 * panels in L2. */
__device__ Task task_at(const Product &p, const Pass &pass, int i)
{
    int tiles = p.a.panels * p.b.panels, index = i % tiles;
    int top = index / p.b.panels / BAND * BAND, height = min(BAND, p.a.panels - top);
    int within = index - top * p.b.panels, tile = (top + within % height) * p.b.panels + within / height;
    bool wanted = i < count_tasks(p, pass) && __ldg(&pass.flags[tile]) == pass.wanted;
    return {wanted ? tile : -1, pass.first_plane + i / tiles};
}

/* Visits this cluster's tasks. A warp looks up 32 at a time, since the tensor cores wait while it does. */
template <class Visit>
__device__ void each_task(const Product &p, const Pass &pass, Visit visit)
{
    int clusters = gridDim.x / CLUSTER;
    for (int i = blockIdx.x / CLUSTER; i < count_tasks(p, pass); i += 32 * clusters) {
        Task own = task_at(p, pass, i + threadIdx.x % 32 * clusters);
        for (unsigned lanes = __ballot_sync(~0U, own.tile >= 0); lanes; lanes &= lanes - 1) {
            int lane = __ffs(int(lanes)) - 1;
            visit(Task{__shfl_sync(~0U, own.tile, lane), __shfl_sync(~0U, own.plane, lane)});
        }
    }
}

/* Tiles that share a panel read it from memory once only if they pass along it together, and left alone they
 * drift apart. So the blocks meet now and then. No result depends on that, and some blocks may not be
 * resident, so the wait is short. */
__device__ void meet(unsigned *arrivals, unsigned meeting)
{
    const int patience = 16; /* looks, of about a microsecond each */
    atomicAdd(arrivals, 1);
    for (int i = 0; i < patience && *static_cast<volatile unsigned *>(arrivals) < meeting * gridDim.x; i++)
        __nanosleep(250);
}

__device__ void feed_task(const Product &p, const Pass &pass, Task task, Ring &ring, Cursor &at)
{
    unsigned top = blockIdx.x % CLUSTER * ROWS;
    const Slice *a = p.a.slices + (task.plane * p.a.panels + task.tile / p.b.panels) * p.slices;
    const Slice *b = p.b.slices + (task.plane * p.b.panels + task.tile % p.b.panels) * p.slices;
    for (int64_t s = 0; s < pass.slices; s++, at.advance()) {
        uint64_t *full = &ring.full[at.stage];
        barrier_wait(&ring.empty[at.stage], at.phase ^ 1);
        barrier_expect(full, sizeof ring.a[0] + sizeof ring.b[0]);
        copy_here(ring.a[at.stage], a[s].chunks[top], sizeof ring.a[0], full);
        copy_to_cluster<CLUSTER>(ring.b[at.stage][top], b[s].chunks[top], sizeof ring.b[0] / CLUSTER, full);
    }
}

__device__ void feed(const Product &p, const Pass &pass, Ring &ring)
{
    Cursor at;
    int tasks = count_tasks(p, pass), clusters = gridDim.x / CLUSTER;
    for (int i = blockIdx.x / CLUSTER, turn = 0; i < tasks; i += clusters, turn++) {
        Task task = task_at(p, pass, i);
        if (pass.meet_every && turn && turn % pass.meet_every == 0 && turn < tasks / clusters)
            meet(p.arrivals, turn / pass.meet_every);
        if (task.tile >= 0)
            feed_task(p, pass, task, ring, at);
    }
}

__device__ void release(Ring &ring, unsigned stage)
{
    if (threadIdx.x % WARPGROUP < CLUSTER)
        barrier_arrive(&ring.empty[stage], threadIdx.x % WARPGROUP);
}

/* Sums the products of the next `slices` in the ring, from zero unless `add`. */
__device__ void accumulate(Ring &ring, Cursor &at, int slices, bool add, unsigned (&sums)[SUMS])
{
    int top = warpgroup() * 64;
    unsigned previous = 0;
    for (int s = 0; s < slices; s++, at.advance()) {
        barrier_wait(&ring.full[at.stage], at.phase);
        wgmma_fence();
#pragma unroll
        for (int i = 0; i < CHUNKS; i += 2)
            wgmma(sums, &ring.a[at.stage][top][i], &ring.b[at.stage][0][i], add || s > 0 || i > 0);
        wgmma_commit();
        await<1>(sums);
        if (s > 0)
            release(ring, previous);
        previous = at.stage;
    }
    await<0>(sums);
    release(ring, previous);
}

__device__ void check_magnitudes(const Product &p, const Pass &pass, Ring &ring)
{
    Cursor at;
    unsigned sums[SUMS] = {};
    each_task(p, pass, [&](Task task) {
        accumulate(ring, at, int(pass.slices), false, sums);
        unsigned least = ~0U;
#pragma unroll
        for (unsigned sum : sums)
            least = min(least, sum);
        if (least < p.least_sound)
            pass.lacking[task.tile] = 1;
    });
}

/* A warp's residues leave through shared memory, so that it can go on while they are written. */
__device__ void send(Ring &ring, const unsigned (&sums)[SUMS], Residues &to)
{
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    Residues::Strip &strip = ring.outgoing[warp];
    await_copies_out();
    __syncwarp();
#pragma unroll
    for (int group = 0; group < Residues::GROUPS; group++)
        strip[group][lane] = sixteen_bytes([&](int i) { return sums[16 * group + i]; });
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncwarp();
    if (lane == 0)
        copy_out(to.strips[blockIdx.x % CLUSTER * MULTIPLIERS / 32 + warp], strip, sizeof strip);
}

__device__ void find_residues(const Product &p, const Pass &pass, Ring &ring)
{
    Cursor at;
    unsigned sums[SUMS] = {};
    each_task(p, pass, [&](Task task) {
        for (int64_t done = 0; done < pass.slices; done += LONGEST_RUN) {
            accumulate(ring, at, int(LESSER(pass.slices - done, LONGEST_RUN)), done > 0, sums);
#pragma unroll
            for (unsigned &sum : sums)
                sum = reduce(sum, table.each[task.plane]);
        }
        send(ring, sums, p.residues[task.tile * MODULI + task.plane]);
    });
    await_copies_out();
}

template <bool CHECKING>
__global__ void __cluster_dims__(CLUSTER) __launch_bounds__(THREADS, 1)
    gemm_modular_hopper(Product p, Pass pass)
{
    extern __shared__ __align__(1024) unsigned char swizzled[]; /* the swizzle goes by address */
    Ring &ring = *reinterpret_cast<Ring *>(swizzled);
    open_ring(ring.full, ring.empty, CLUSTER * MULTIPLIERS / WARPGROUP);
    if (warpgroup() == MULTIPLIERS / WARPGROUP) {
        if (threadIdx.x == MULTIPLIERS)
            feed(p, pass, ring);
    } else if (CHECKING) {
        check_magnitudes(p, pass, ring);
    } else {
        find_residues(p, pass, ring);
    }
    cluster_sync(); /* a block must outlive its neighbour's arrivals */
}

template <bool CHECKING>
void launch(const Product &p, const Pass &pass, int blocks, cudaStream_t stream)
{
    blocks = CLUSTER * LESSER(blocks / CLUSTER, pass.planes * p.a.panels * p.b.panels);
    gemm_modular_hopper<CHECKING><<<blocks, THREADS, sizeof(Ring), stream>>>(p, pass);
}

} // namespace

lks_status prepare_multiply(int *blocks)
{
    for (auto kernel : {gemm_modular_hopper<true>, gemm_modular_hopper<false>})
        CUDA_TRY(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Ring)),
                 "making a plan");
    cudaLaunchConfig_t config = {dim3(CLUSTER), dim3(THREADS), sizeof(Ring), nullptr, nullptr, 0};
    CUDA_TRY(cudaOccupancyMaxActiveClusters(blocks, gemm_modular_hopper<false>, &config), "making a plan");
    *blocks *= CLUSTER;
    return success();
}

/* Any part of a sum of magnitudes is a lower bound on it, so the full look can stop before it could overflow.
 * No tile is marked unsound yet, so the glance takes them all. */
void find_unsound(const Product &p, int blocks, cudaStream_t stream)
{
    int64_t full = LESSER(p.slices, 4 * LONGEST_RUN);
    launch<true>(p, {MAGNITUDES, 1, LESSER(p.glance, full), p.unsound, 0, 0, p.doubtful}, blocks, stream);
    launch<true>(p, {MAGNITUDES, 1, full, p.doubtful, 1, 0, p.unsound}, blocks, stream);
}

void multiply_residues(const Product &p, int blocks, cudaStream_t stream)
{
    const int between_meetings = 512; /* slices: the best of 128, 512 and 2048 on an H100 */
    int meet_every = int(GREATER(between_meetings / p.slices, 1));
    launch<false>(p, {0, MODULI, p.slices, p.unsound, 0, meet_every, nullptr}, blocks, stream);
}

} // namespace modular
