/* The correlator on Hopper's wgmma, which is half as fast again as the portable instruction, but wants one
 * operand unpacked in shared memory with time running fastest.
 *
 * A block stays on its SM and takes tiles of 128 x 128 inputs in turn, 64 samples at a time. Two warpgroups
 * take turns to fill a ring: they transpose the bytes in registers, and unpack the columns' to 16 r and 16 q.
 * Two more multiply, 64 rows each. They unpack the rows' bytes to 8 r, -8 r and 8 q, which all fit a byte.
 * Then Re V = r r' + q q' and Im V = q r' - r q'.
 *
 * The tensor cores are busy for 60% of the time; they share shared memory's bandwidth with the filling. */
#include "accel/radio/correlator.cuh"

#include "accel/runtime/wgmma.cuh"

namespace
{

constexpr int TILE = HOPPER_TILE, THREADS = 4 * WARPGROUP, STAGES = 4;
/* A line of an operand is 16 samples of one input. Each warp that fills a stage makes one chunk of lines. */
constexpr int LINE = 16, CHUNKS = 4, STAGE_SAMPLES = LINE * CHUNKS, SCALE_BITS = 7;
constexpr int PREFETCH_STAGES = 8; /* about 5 us, which covers memory's latency several times */

struct Ring {
    struct {
        uint4 rows[CHUNKS][TILE], r[CHUNKS][TILE], q[CHUNKS][TILE];
    } stages[STAGES];
    int4 result[TILE / 2][TILE];          /* as the paired matrix has it: a line for each two rows */
    uint64_t full[STAGES], empty[STAGES]; /* mbarriers */
};

struct Tile {
    int unit, row, column, samples;
    const uint8_t *voltages; /* input 0 at the first sample */
    bool is_first, is_last;  /* its voltages may start the array, or end it */

    __device__ Tile(const Correlation &work, int tiles, int index)
        : unit(index / tiles), row(index % tiles), column(0)
    {
        while (row > column)
            row -= ++column;
        row *= TILE, column *= TILE;
        int64_t first = work.units.image(unit) * work.accumulate, channel = work.units.channel(unit);
        samples = int(min(work.samples - first, work.accumulate));
        voltages = work.voltages + first * work.time_pitch + channel * work.inputs;
        is_first = first == 0 && channel == 0;
        is_last = first + samples == work.samples && channel == work.units.channels - 1;
    }

    __device__ int steps() const
    {
        return (samples + STAGE_SAMPLES - 1) / STAGE_SAMPLES;
    }
};

__device__ void barrier_arrive(uint64_t *barrier)
{
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(barrier)) : "memory");
}

/* Four inputs at each of 16 times, with zeros after the `left` that there are. */
template <bool Aligned>
__device__ void load_words(const uint8_t *from, int pitch, int left, unsigned (&words)[LINE])
{
#pragma unroll
    for (int t = 0; t < LINE; t++) {
        auto address = reinterpret_cast<uintptr_t>(from + (int64_t)t * pitch);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): it rounds the address down */
        const auto *word = reinterpret_cast<const unsigned *>(Aligned ? address : address / 4 * 4);
        unsigned low = t < left ? __ldg(word) : 0, high = t < left && !Aligned ? __ldg(word + 1) : 0;
        words[t] = Aligned ? low : __funnelshift_r(low, high, 8 * unsigned(address));
    }
}

/* A thread's four inputs of a tile's rows or columns. Bytes beyond the last input give sums that are not
 * stored. So unaligned ones may be read as words, except at the two ends of the array. */
template <bool Aligned>
struct Operand {
    const uint8_t *start;
    int inputs; /* from its first on */

    __device__ Operand(const Correlation &work, const Tile &tile, int first)
    {
        int input = first + threadIdx.x % 32 * 4;
        input = input < work.inputs ? input : 0;
        start = tile.voltages + input;
        inputs = work.inputs - input;
    }

    __device__ void load(const Tile &tile, int pitch, int time, unsigned (&words)[LINE]) const
    {
        const uint8_t *from = start + (int64_t)time * pitch;
        int left = tile.samples - time;
        if (!Aligned && ((tile.is_first && !time) || (tile.is_last && left <= LINE))) {
#pragma unroll
            for (int t = 0; t < LINE; t++) {
                words[t] = 0;
#pragma unroll
                for (int i = 0; i < 4; i++)
                    words[t] |=
                        t < left && i < inputs ? unsigned(__ldg(from + (int64_t)t * pitch + i)) << 8 * i : 0;
            }
        } else if (left >= LINE) {
            load_words<Aligned>(from, pitch, LINE, words);
        } else {
            load_words<Aligned>(from, pitch, left, words);
        }
    }
};

/* Line i is that of input i ^ twist. Lanes differ in their twist, so that they store to different banks. */
__device__ void transpose(const unsigned (&words)[LINE], unsigned twist, uint4 (&lines)[4])
{
    unsigned parts[4][4];
#pragma unroll
    for (int t = 0; t < LINE; t += 4)
#pragma unroll
        for (int i = 0; i < 4; i += 2) {
            unsigned choice = (i ? 0x7362 : 0x5140) ^ twist * 0x1111;
            unsigned early = __byte_perm(words[t], words[t + 1], choice);
            unsigned late = __byte_perm(words[t + 2], words[t + 3], choice);
            parts[i][t / 4] = __byte_perm(early, late, 0x5410);
            parts[i + 1][t / 4] = __byte_perm(early, late, 0x7632);
        }
#pragma unroll
    for (int i = 0; i < 4; i++)
        lines[i] = {parts[i][0], parts[i][1], parts[i][2], parts[i][3]};
}

__device__ uint4 high_nibbles(uint4 x, int shift)
{
    constexpr unsigned HIGH = 0xF0F0F0F0;
    return {x.x << shift & HIGH, x.y << shift & HIGH, x.z << shift & HIGH, x.w << shift & HIGH};
}

template <bool Aligned>
__device__ void fill_stage(const Tile &tile, const Operand<Aligned> &rows, const Operand<Aligned> &columns,
                           int pitch, int step, Ring &ring, RingCursor<STAGES> at)
{
    int lane = threadIdx.x % 32, chunk = __shfl_sync(~0U, threadIdx.x / 32 % CHUNKS, 0);
    int time = step * STAGE_SAMPLES + chunk * LINE;
    unsigned twist = lane / 2 % 4, of_rows[LINE], of_columns[LINE];
    uint4 lines[4];
    columns.load(tile, pitch, time, of_columns);
    if (tile.row != tile.column)
        rows.load(tile, pitch, time, of_rows);
    transpose(of_columns, twist, lines);
    barrier_wait(&ring.empty[at.stage], at.phase ^ 1);
    auto &stage = ring.stages[at.stage];
#pragma unroll
    for (int i = 0; i < 4; i++) {
        stage.r[chunk][4 * lane + (i ^ twist)] = high_nibbles(lines[i], 0);
        stage.q[chunk][4 * lane + (i ^ twist)] = high_nibbles(lines[i], 4);
    }
    if (tile.row != tile.column)
        transpose(of_rows, twist, lines);
#pragma unroll
    for (int i = 0; i < 4; i++)
        stage.rows[chunk][4 * lane + (i ^ twist)] = lines[i];
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    barrier_arrive(&ring.full[at.stage]);
}

/* A thread asks L2 for one sample of one operand in each stage, some stages ahead. */
struct Prefetcher {
    const uint8_t *start;
    int samples;

    __device__ Prefetcher(const Tile &tile, int pitch)
        : start(tile.voltages + int64_t(threadIdx.x % STAGE_SAMPLES) * pitch +
                (threadIdx.x / STAGE_SAMPLES % 2 ? tile.row : tile.column)),
          samples(tile.samples - int(threadIdx.x % STAGE_SAMPLES))
    {
    }

    __device__ void ask(int step, int pitch) const
    {
        if (step * STAGE_SAMPLES < samples)
            asm volatile("prefetch.global.L2 [%0];" ::"l"(start + int64_t(step * STAGE_SAMPLES) * pitch));
    }
};

template <bool Aligned>
__device__ void fill(const Correlation &work, int tiles, Ring &ring)
{
    static_assert(STAGES % 2 == 0);
    unsigned turn = __shfl_sync(~0U, threadIdx.x / WARPGROUP % 2, 0);
    int pitch = int(work.time_pitch);
    RingCursor<STAGES> at;
    for (int index = blockIdx.x, count = tiles * work.units.count; index < count; index += gridDim.x) {
        Prefetcher next(Tile(work, tiles, min(index + int(gridDim.x), count - 1)), pitch);
        for (int step = int(turn); step < PREFETCH_STAGES; step += 2)
            next.ask(step, pitch);
        Tile tile(work, tiles, index);
        Prefetcher own(tile, pitch);
        Operand<Aligned> rows(work, tile, tile.row), columns(work, tile, tile.column);
        for (int step = 0, steps = tile.steps(); step < steps; step++, at.advance())
            if (at.stage % 2 == turn) {
                own.ask(step + PREFETCH_STAGES, pitch);
                fill_stage(tile, rows, columns, pitch, step, ring, at);
            }
    }
}

#define EIGHT_INTS(d, i)                                                                                     \
    "+r"((d)[i]), "+r"((d)[(i) + 1]), "+r"((d)[(i) + 2]), "+r"((d)[(i) + 3]), "+r"((d)[(i) + 4]),            \
        "+r"((d)[(i) + 5]), "+r"((d)[(i) + 6]), "+r"((d)[(i) + 7])
#define HALF_OF_INTS(d, i)                                                                                   \
    EIGHT_INTS(d, i), EIGHT_INTS(d, (i) + 8), EIGHT_INTS(d, (i) + 16), EIGHT_INTS(d, (i) + 24)
#define ALL_INTS(d) HALF_OF_INTS(d, 0), HALF_OF_INTS(d, 32)

/* sums += a b', over two chunks: in all columns, or in the right half of them. */
template <bool Half>
__device__ void multiply_add(int (&sums)[TILE / 2], const unsigned (&a)[4], const uint4 *b)
{
    const uint64_t columns = wgmma_descriptor(b + (Half ? TILE / 2 : 0), TILE * sizeof(uint4));
    if constexpr (Half)
        asm volatile("wgmma.mma_async.sync.aligned.m64n64k32.s32.s8.s8 {"
                     "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,"
                     "%24,%25,%26,%27,%28,%29,%30,%31}, {%32,%33,%34,%35}, %36, 1;"
                     : HALF_OF_INTS(sums, 32)
                     : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(columns));
    else
        asm volatile(
            "wgmma.mma_async.sync.aligned.m64n128k32.s32.s8.s8 {"
            "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,"
            "%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,"
            "%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63},"
            "{%64,%65,%66,%67}, %68, 1;"
            : ALL_INTS(sums)
            : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(columns));
}

/* (x & mask) ^ flips. The compiler would take two instructions for two constants. */
__device__ unsigned mask_and_flip(unsigned x, unsigned mask, unsigned flips)
{
    asm("lop3.b32 %0, %0, %1, %2, 0x6A;" : "+r"(x) : "r"(mask), "r"(flips));
    return x;
}

/* A warp's 16 rows by 32 samples. */
struct Fragment {
    unsigned r[4], minus_r[4], q[4];

    /* A nibble is offset by 8 first, so that no byte borrows from the next. */
    __device__ void load(const uint4 *line)
    {
        constexpr unsigned NIBBLES = 0x78787878, OFFSET = 0x40404040, SIGNS = 0x80808080;
        unsigned x[4];
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3])
                     : "r"(shared_address(line))
                     : "memory");
#pragma unroll
        for (int i = 0; i < 4; i++) {
            unsigned high = mask_and_flip(x[i] >> 1, NIBBLES, OFFSET),
                     low = mask_and_flip(x[i] << 3, NIBBLES, OFFSET);
            r[i] = (high + OFFSET) ^ SIGNS;
            minus_r[i] = (SIGNS + OFFSET - high) ^ SIGNS;
            q[i] = (low + OFFSET) ^ SIGNS;
            asm volatile("" : "+r"(r[i]), "+r"(minus_r[i]), "+r"(q[i]));
        }
    }
};

/* Lane 4g + t holds rows g and g + 8 of its warp, and columns 2t and 2t + 1 of every eight. They go through
 * shared memory, from where the copy engine writes them while the next tile is multiplied. */
template <bool Half>
__device__ void store(const Correlation &work, const Tile &tile, const int (&re)[TILE / 2],
                      const int (&im)[TILE / 2], int4 (*lines)[TILE])
{
    int lane = threadIdx.x % 32;
    asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
    __syncwarp();
#pragma unroll
    for (int i = Half ? TILE / 4 : 0; i < TILE / 2; i += 2)
        lines[i / 2 % 2 * 4 + lane / 8][i / 4 * 8 + lane % 4 * 2 + lane / 4 % 2] = {
            re[i] >> SCALE_BITS, im[i] >> SCALE_BITS, re[i + 1] >> SCALE_BITS, im[i + 1] >> SCALE_BITS};
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncwarp();
    int row = tile.row + threadIdx.x / 32 * 16 + 2 * lane, first = max(tile.column, row & ~7);
    int end = min(tile.column + TILE, work.inputs + work.inputs % 2);
    if (lane >= 8 || row >= work.inputs)
        return;
    int32_t *to = work.out + 2 * (tile.unit * matrix_elements(work.inputs, true) +
                                  paired_index(work.inputs, row, first));
    asm volatile(
        "cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2; cp.async.bulk.commit_group;" ::"l"(to),
        "r"(shared_address(&lines[lane][first - tile.column])), "r"((end - first) * int(sizeof(int4)))
        : "memory");
}

template <bool Half>
__device__ void multiply_tile(const Correlation &work, const Tile &tile, Ring &ring, RingCursor<STAGES> &at)
{
    int lane = threadIdx.x % 32, line = threadIdx.x / 32 * 16 + lane % 16;
    int re[TILE / 2] = {}, im[TILE / 2] = {};
    for (int left = tile.steps(); left; left--, at.advance()) {
        const auto &stage = ring.stages[at.stage];
        Fragment a[CHUNKS / 2];
        barrier_wait(&ring.full[at.stage], at.phase);
#pragma unroll
        for (int k = 0; k < CHUNKS / 2; k++)
            a[k].load(&stage.rows[2 * k + lane / 16][line]);
        asm volatile("" : ALL_INTS(re));
        asm volatile("" : ALL_INTS(im));
        wgmma_fence();
#pragma unroll
        for (int k = 0; k < CHUNKS / 2; k++) {
            multiply_add<Half>(re, a[k].r, stage.r[2 * k]);
            multiply_add<Half>(im, a[k].q, stage.r[2 * k]);
            multiply_add<Half>(re, a[k].q, stage.q[2 * k]);
            multiply_add<Half>(im, a[k].minus_r, stage.q[2 * k]);
        }
        wgmma_commit();
        asm volatile("wgmma.wait_group.sync.aligned 0;" : ALL_INTS(re)::"memory");
        asm volatile("" : ALL_INTS(im));
        barrier_arrive(&ring.empty[at.stage]);
    }
    store<Half>(work, tile, re, im, &ring.result[threadIdx.x / 32 * 8]);
}

/* The lower left quarter of a tile on the diagonal is not wanted. */
__device__ void multiply(const Correlation &work, int tiles, Ring &ring)
{
    const bool lower = __shfl_sync(~0U, threadIdx.x / WARPGROUP, 0);
    RingCursor<STAGES> at;
    for (int index = blockIdx.x; index < tiles * work.units.count; index += gridDim.x) {
        Tile tile(work, tiles, index);
        if (lower && tile.row == tile.column)
            multiply_tile<true>(work, tile, ring, at);
        else
            multiply_tile<false>(work, tile, ring, at);
    }
    asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
}

template <bool Aligned>
__global__ void __launch_bounds__(THREADS, 1) correlate_wide_tiles(Correlation work, int tiles)
{
    extern __shared__ __align__(128) uint4 shared[];
    Ring &ring = *reinterpret_cast<Ring *>(shared);
    if (threadIdx.x < STAGES) {
        barrier_init(&ring.full[threadIdx.x], WARPGROUP);
        barrier_init(&ring.empty[threadIdx.x], 2 * WARPGROUP);
    }
    __syncthreads();
    if (threadIdx.x >= 2 * WARPGROUP) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 72;");
        fill<Aligned>(work, tiles, ring);
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 184;");
        multiply(work, tiles, ring);
    }
}

} // namespace

lks_status prepare_hopper_correlator()
{
    for (auto *kernel : {correlate_wide_tiles<true>, correlate_wide_tiles<false>})
        CUDA_TRY(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Ring)),
                 "making a plan");
    return success();
}

void correlate_on_hopper(const Correlation &work, int multiprocessors, cudaStream_t stream)
{
    int side = int(parts_of(work.inputs, TILE)), tiles = side * (side + 1) / 2;
    bool aligned = (uintptr_t)work.voltages % 4 == 0 && work.inputs % 4 == 0;
    auto *kernel = aligned ? correlate_wide_tiles<true> : correlate_wide_tiles<false>;
    kernel<<<LESSER(multiprocessors, tiles * work.units.count), THREADS, sizeof(Ring), stream>>>(work, tiles);
}
