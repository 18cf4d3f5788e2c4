/* The split product with no packed copies. A block takes one part of k for one tile. One warpgroup fetches
 * the operands as they are, and two others split and multiply them, taking turns at the tensor cores.
 *
 * The operand with more lines, the wide one, gives the tile its 128 rows, and goes to the tensor cores
 * straight from the registers in which it is split. The narrow one gives it 64 or 128 columns, and goes by
 * way of shared memory. The sums are kept as in hopper.cu. Memory bounds a tile of 64 columns, and the
 * instructions that split the values bound one of 128. */
#include "accel/gemm/finish.cuh"
#include "accel/gemm/running_split.cuh"

namespace split
{
namespace
{

constexpr int THREADS = TILE_THREADS + WARPGROUP;

/* The narrow operand is split one slice ahead, while the other warpgroup may be multiplying one that is two
 * behind. */
constexpr int SLOTS = 4;

template <int COLUMNS>
struct alignas(128) NarrowSlice {
    struct {
        uint4 hi[COLUMNS], lo[COLUMNS];
    } octets[DEPTH / 8];
    alignas(unsigned) uint8_t rises[COLUMNS];
};

template <int COLUMNS_, bool WIDE_ALONG_K, bool NARROW_ALONG_K>
struct Shared {
    static constexpr int COLUMNS = COLUMNS_, STAGES = COLUMNS == TILE ? 4 : 7; /* as many as fit */
    using Wide = Patch<TILE, WIDE_ALONG_K>;
    using Narrow = Patch<COLUMNS, NARROW_ALONG_K>;

    NarrowSlice<COLUMNS> slices[SLOTS];
    Wide wide[STAGES]; /* a stage has a slice of this operand, and the next slice of the other */
    Narrow narrow[STAGES];
    uint64_t full[STAGES]; /* mbarriers */
};

/* The block's tile, and its part of k. */
struct Share {
    Tile tile;
    int64_t first_k;
    int length, slices;
};

__device__ Share share_of(const Product &p, const Oriented &o)
{
    int64_t first_k = blockIdx.y * p.parts.length;
    int length = int(LESSER(p.k - first_k, p.parts.length));
    return {skinny_tile(o), first_k, length, (length + DEPTH - 1) / DEPTH};
}

/* The block's numbered barriers. At the first kind, a warpgroup waits for its turn at the tensor cores, by
 * when the other has split its share of the narrow slice. At the second, the fetchers wait for a stage to be
 * read. */
__device__ int turn_barrier(int group)
{
    return 1 + group;
}

__device__ int read_barrier(unsigned stage)
{
    return 3 + int(stage);
}

template <int COUNT>
__device__ void arrive_at(int barrier)
{
    asm volatile("bar.arrive %0, %1;" ::"r"(barrier), "n"(COUNT) : "memory");
}

template <int COUNT>
__device__ void wait_at(int barrier)
{
    asm volatile("bar.sync %0, %1;" ::"r"(barrier), "n"(COUNT) : "memory");
}

template <class S>
__device__ void feed(const Oriented &o, Share share, S &shared)
{
    typename S::Wide::Fetcher wide(o.wide, share.tile.row, share.first_k);
    typename S::Narrow::Fetcher narrow(o.narrow, share.tile.column, share.first_k);
    RingCursor<S::STAGES> at;
    for (int s = -1; s < share.slices; s++, at.advance()) {
        if (s + 1 >= S::STAGES)
            wait_at<THREADS>(read_barrier(at.stage));
        if (s >= 0)
            wide.fetch(o.wide, share.length - s * DEPTH, shared.wide[at.stage]);
        narrow.fetch(o.narrow, share.length - (s + 1) * DEPTH, shared.narrow[at.stage]);
        asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(
                         shared_address(&shared.full[at.stage]))
                     : "memory");
    }
    asm volatile("cp.async.wait_all;" ::: "memory");
}

/* These start d = a b, or d += a b, for 16 values of k. A thread has a's pairs from two lines, eight apart.
 */
__device__ void wgmma(float (&d)[32], const unsigned *upper, const unsigned *lower, uint64_t b,
                      bool accumulate)
{
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %37, 0; wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {"
                 "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,"
                 "%24,%25,%26,%27,%28,%29,%30,%31}, {%32,%33,%34,%35}, %36, p, 1, 1, 0; }"
                 : THIRTY_TWO_SUMS(d, 0)
                 : "r"(upper[0]), "r"(lower[0]), "r"(upper[1]), "r"(lower[1]), "l"(b), "r"(int(accumulate)));
}

__device__ void wgmma(float (&d)[64], const unsigned *upper, const unsigned *lower, uint64_t b,
                      bool accumulate)
{
    asm volatile(
        "{ .reg .pred p; setp.ne.s32 p, %69, 0; wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
        "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,"
        "%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,"
        "%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
        "}, {%64,%65,%66,%67}, %68, p, 1, 1, 0; }"
        : THIRTY_TWO_SUMS(d, 0), THIRTY_TWO_SUMS(d, 32)
        : "r"(upper[0]), "r"(lower[0]), "r"(upper[1]), "r"(lower[1]), "l"(b), "r"(int(accumulate)));
}

/* Starts two groups: high = hi hi, and then cross += hi lo + lo hi. */
template <int COLUMNS>
__device__ void start_slice(const Halves (&a)[2], const NarrowSlice<COLUMNS> &b, float (&high)[COLUMNS / 2],
                            float (&cross)[COLUMNS / 2])
{
    constexpr int OCTET = 2 * COLUMNS; /* a descriptor counts in uint4s */
    uint64_t hi = wgmma_descriptor(b.octets[0].hi, sizeof b.octets[0]), lo = hi + COLUMNS;
    wgmma_fence();
#pragma unroll
    for (int i = 0; i < DEPTH / 8; i += 2)
        wgmma(high, a[0].hi + i, a[1].hi + i, hi + i * OCTET, i > 0);
    wgmma_commit();
#pragma unroll
    for (int i = 0; i < DEPTH / 8; i += 2) {
        wgmma(cross, a[0].hi + i, a[1].hi + i, lo + i * OCTET, true);
        wgmma(cross, a[0].lo + i, a[1].lo + i, hi + i * OCTET, true);
    }
    wgmma_commit();
}

/* Each lane names one line of one octet, and the warp stores eight lines of all four. */
__device__ void store_octets(uint4 *line, const unsigned (&pairs)[4])
{
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1,%2,%3,%4};" ::"r"(shared_address(line)),
                 "r"(pairs[0]), "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3])
                 : "memory");
}

template <int COUNT, int COLUMNS>
__device__ void store_narrow(const Halves (&halves)[COUNT], int first_line, NarrowSlice<COLUMNS> &to)
{
    int lane = threadIdx.x % 32;
#pragma unroll
    for (int i = 0; i < COUNT; i++) {
        store_octets(&to.octets[lane / 8].hi[first_line + 8 * i + lane % 8], halves[i].hi);
        store_octets(&to.octets[lane / 8].lo[first_line + 8 * i + lane % 8], halves[i].lo);
        if (lane % QUAD == 0)
            to.rises[first_line + 8 * i + lane / QUAD] = uint8_t(halves[i].rise);
    }
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

/* Brings the sums to the scales of a new slice. As a rule, those have not changed. */
template <int COLUMNS>
__device__ void follow_scales(const Halves (&rows)[2], const uint8_t (&rises)[COLUMNS],
                              float (&total)[1][COLUMNS / 2], float (&cross)[1][COLUMNS / 2])
{
    unsigned four_rises = reinterpret_cast<const unsigned *>(rises)[threadIdx.x % LESSER(COLUMNS / 4, 32)];
    if (!__any_sync(~0U, four_rises | rows[0].rise | rows[1].rise))
        return;
    const uint8_t *columns = rises + threadIdx.x % QUAD * 2;
    auto shrink = [&](int i, int j, float &x, float &y) {
        x *= shrink_for(rows[i / 8].rise + columns[j]);
        y *= shrink_for(rows[i / 8].rise + columns[j + 1]);
    };
    each_pair(total, shrink);
    each_pair(cross, shrink);
}

template <class S>
__device__ void multiply(const Product &p, const Oriented &o, Share share, S &shared)
{
    constexpr int SUMS = S::COLUMNS / 2, NARROW_LINES = S::COLUMNS / (TILE_THREADS / QUAD);
    int warp = __shfl_sync(~0U, threadIdx.x / 32, 0),
        group = warp / 4; /* so known to be the same across a warp */
    int quad = threadIdx.x % 32 / QUAD, row = 16 * warp + quad, first_column = 8 * NARROW_LINES * warp;
    typename S::Wide::Reader wide_reader(o.wide, row);
    typename S::Narrow::Reader narrow_reader(o.narrow, first_column + quad);
    RunningSplit<2> wide;
    RunningSplit<NARROW_LINES> narrow;
    float total[1][SUMS] = {}, high[SUMS] = {}, cross[1][SUMS] = {};
    RingCursor<S::STAGES> at;
    auto split_narrow = [&](unsigned s, const float(&values)[NARROW_LINES][HELD]) {
        Halves columns[NARROW_LINES];
        narrow.split(values, columns);
        store_narrow(columns, first_column, shared.slices[s % SLOTS]);
    };
    auto release_stage = [&](int s) {
        if (s + S::STAGES < share.slices)
            arrive_at<THREADS>(read_barrier(at.stage));
        at.advance();
    };
    auto pass_turn = [&](int s) {
        if (s + group < share.slices)
            arrive_at<TILE_THREADS>(turn_barrier(group ^ 1));
    };

    float narrow_values[NARROW_LINES][HELD], wide_values[2][HELD];
    barrier_wait(&shared.full[at.stage], at.phase);
    narrow_reader.read(shared.narrow[at.stage], narrow_values);
    split_narrow(0, narrow_values);
    release_stage(-1);
    if (group == 1)
        pass_turn(-1);
    for (int s = 0; s < share.slices; s++) {
        barrier_wait(&shared.full[at.stage], at.phase);
        narrow_reader.read(shared.narrow[at.stage], narrow_values);
        wide_reader.read(shared.wide[at.stage], wide_values);
        split_narrow(s + 1, narrow_values);
        release_stage(s);

        const NarrowSlice<S::COLUMNS> &slice = shared.slices[unsigned(s) % SLOTS];
        Halves rows[2];
        wgmma_wait<0>(cross[0]); /* the last slice's rows are no longer needed */
        wide.split(wide_values, rows);
        wait_at<TILE_THREADS>(turn_barrier(group));
        if (s > 0)
            follow_scales(rows, slice.rises, total, cross);
        start_slice(rows, slice, high, cross[0]);
        pass_turn(s);
        wgmma_wait<1>(high);
#pragma unroll
        for (int i = 0; i < SUMS; i++)
            total[0][i] += high[i];
    }
    wgmma_wait<0>(cross[0]);
    auto sum = [&](int i) { return with_cross_terms(total[0][i], cross[0][i]); };
#pragma unroll
    for (int i = 0; i < SUMS; i += 4)
        four_sums(p, blockIdx.y, i / 4, threadIdx.x) = {sum(i), sum(i + 1), sum(i + 2), sum(i + 3)};
    wide.describe(part_lines(o.wide, blockIdx.y, share.tile.row) + row);
    narrow.describe(part_lines(o.narrow, blockIdx.y, share.tile.column) + first_column + quad);
}

template <class S>
__global__ void __launch_bounds__(THREADS, 1)
    gemm_split_skinny(const __grid_constant__ Product p, const __grid_constant__ Oriented o)
{
    extern __shared__ __align__(128) unsigned char memory[];
    S &shared = *reinterpret_cast<S *>(memory);
    if (blockIdx.y == 0 && threadIdx.x == 0)
        p.unsound[blockIdx.x].count = p.parts.finished[blockIdx.x] = 0;
    if (threadIdx.x < S::STAGES)
        barrier_init(&shared.full[threadIdx.x], WARPGROUP);
    __syncthreads();
    if (__shfl_sync(~0U, threadIdx.x, 0) >= TILE_THREADS) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
        feed(o, share_of(p, o), shared);
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
        multiply(p, o, share_of(p, o), shared);
    }
}

struct Kernel {
    void (*function)(Product, Oriented);
    int shared_bytes;
};

template <int COLUMNS, bool WIDE_ALONG_K, bool NARROW_ALONG_K>
Kernel kernel()
{
    using S = Shared<COLUMNS, WIDE_ALONG_K, NARROW_ALONG_K>;
    return {gemm_split_skinny<S>, sizeof(S)};
}

template <int COLUMNS>
Kernel kernel_for(const Oriented &o)
{
    if (o.wide.along_k)
        return o.narrow.along_k ? kernel<COLUMNS, true, true>() : kernel<COLUMNS, true, false>();
    return o.narrow.along_k ? kernel<COLUMNS, false, true>() : kernel<COLUMNS, false, false>();
}

Kernel kernel_for(const Oriented &o)
{
    return o.narrow.count <= TILE / 2 ? kernel_for<TILE / 2>(o) : kernel_for<TILE>(o);
}

} // namespace

lks_status prepare_skinny(const Product &p)
{
    Kernel chosen = kernel_for(oriented(p));
    return cuda_status(cudaFuncSetAttribute(chosen.function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                            chosen.shared_bytes),
                       "making a plan");
}

void multiply_skinny(const Product &p, cudaStream_t stream)
{
    Oriented o = oriented(p);
    Kernel chosen = kernel_for(o);
    chosen.function<<<dim3(p.a.panels * p.b.panels, p.parts.count), THREADS, chosen.shared_bytes, stream>>>(
        p, o);
}

} // namespace split
