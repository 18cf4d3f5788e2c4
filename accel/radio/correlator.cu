/* V = sum over time of v v^H on int8 tensor cores, straight from the packed bytes.
 *
 * A block takes one 64 x 64 tile on or above the diagonal of one unit, and writes its mirror image too. Bytes
 * reach shared memory as they are, are transposed by ldmatrix, and are unpacked in registers: masking leaves
 * 16 r, and a shift 16 q. Then Re V = r r' + q q' and Im V = q r' - r q'. As -16 q does not fit a byte when
 * q is -8, its complement 16 (-q - 1) stands in, and the sum of r is added back.
 *
 * The tensor cores bound it, and then the writing of V. */
#include "accel/radio/correlator.cuh"

#include "accel/radio/instructions.cuh"
#include "accel/runtime/attributes.cuh"

#include <climits>

namespace
{

constexpr int TILE = 64, WARP_ROWS = 32, WARP_COLUMNS = 32;
constexpr int THREADS = 32 * (TILE / WARP_ROWS) * (TILE / WARP_COLUMNS);
constexpr int ROW_SETS = WARP_ROWS / 16, COLUMN_SETS = WARP_COLUMNS / 16;
constexpr int STAGE_SAMPLES = 64, STAGES = 4;
constexpr int MOST_PART_SAMPLES =
    1 << 15; /* products carry a factor of 256, so 2^16 samples could overflow */
constexpr unsigned HIGH_NIBBLES = 0xF0F0F0F0;

/* For each time, the tile's row inputs and then its column inputs, in 16-byte chunks that are permuted to
 * spread over the banks. */
struct Slab {
    alignas(128) uint8_t bytes[STAGE_SAMPLES * 2 * TILE];

    __device__ uint8_t *at(int time, int byte)
    {
        return bytes + time * 2 * TILE + (byte ^ time % 8 * 16);
    }
};

struct Tile {
    const uint8_t *voltages; /* input 0 at the first sample */
    int64_t time_pitch;
    int samples, inputs, row, column;

    __device__ int input_at(int byte) const
    {
        return byte < TILE ? row + byte : column + byte - TILE;
    }
};

constexpr int CHUNKS = STAGE_SAMPLES / (THREADS / 8), SPANNED_WORDS = 5;

/* 16 bytes, from the aligned words that they span. */
__device__ uint4 load_by_words(const uint8_t *from, bool valid)
{
    unsigned shift = (uintptr_t)from % 4, words[SPANNED_WORDS];
#pragma unroll
    for (int i = 0; i < SPANNED_WORDS; i++)
        words[i] = valid ? __ldg(reinterpret_cast<const unsigned *>(from - shift) + i) : 0;
    auto word = [&](int i) { return __funnelshift_r(words[i], words[i + 1], 8 * shift); };
    return {word(0), word(1), word(2), word(3)};
}

/* A thread takes 16 inputs at each of a few times. Bytes beyond the last input give sums that are not stored.
 * So unaligned ones may be read as words, as long as those lie between the tile's first byte and its last. */
template <bool Aligned>
__device__ void fetch(const Tile &tile, int first, Slab &stage)
{
    int byte = threadIdx.x % 8 * 16, input = tile.input_at(byte);
    int left = input < tile.inputs ? tile.samples - first : 0;
    auto time = [](int i) -> int { return threadIdx.x / 8 + i * (THREADS / 8); };
    int64_t start = (first + time(0)) * tile.time_pitch + input, step = THREADS / 8 * tile.time_pitch;
    const uint8_t *from = tile.voltages + start;
    if (Aligned) {
#pragma unroll
        for (int i = 0; i < CHUNKS; i++, from += step)
            start_copy(stage.at(time(i), byte), from, time(i) < left);
        return;
    }
    int64_t room = (tile.samples - 1) * tile.time_pitch + tile.inputs - start;
    bool inside = start >= 3;
#pragma unroll
    for (int i = 0; i < CHUNKS; i++)
        inside &= time(i) >= left || i * step + 4 * SPANNED_WORDS <= room;
    if (inside) {
        uint4 chunks[CHUNKS];
#pragma unroll
        for (int i = 0; i < CHUNKS; i++)
            chunks[i] = load_by_words(from + i * step, time(i) < left);
#pragma unroll
        for (int i = 0; i < CHUNKS; i++)
            *reinterpret_cast<uint4 *>(stage.at(time(i), byte)) = chunks[i];
        return;
    }
    for (int i = 0; i < CHUNKS; i++)
#pragma unroll
        for (int j = 0; j < 16; j++)
            stage.at(time(i), byte)[j] =
                time(i) < left && input + j < tile.inputs ? __ldg(from + i * step + j) : 0;
}

/* 16 inputs by 32 times, as [input's parity][half of the times]. */
struct Fragment {
    unsigned r[2][2], q[2][2];

    __device__ explicit Fragment(const uint8_t *row)
    {
        load_transposed(row, r[0], r[1]);
        for (int parity = 0; parity < 2; parity++)
            for (int half = 0; half < 2; half++) {
                q[parity][half] = r[parity][half] << 4 & HIGH_NIBBLES;
                r[parity][half] &= HIGH_NIBBLES;
            }
    }
    Fragment() = default;
};

/* Of each 16 x 16 block, lane 4g + c holds rows 2g and 2g + 1 and columns 4c to 4c + 3, as
 * [column % 2][2 (row % 2) + column / 2 % 2]. */
struct Sums {
    int re[ROW_SETS][COLUMN_SETS][2][4], im[ROW_SETS][COLUMN_SETS][2][4];
    int of_r[ROW_SETS][2]; /* this lane's quarter of each row's sum of r */
};

__device__ void accumulate(Slab &stage, int time, int row, int column, Sums &sums)
{
    Fragment b[COLUMN_SETS];
#pragma unroll
    for (int n = 0; n < COLUMN_SETS; n++)
        b[n] = Fragment(stage.at(time, TILE + column + 16 * n));
#pragma unroll
    for (int m = 0; m < ROW_SETS; m++) {
        Fragment a(stage.at(time, row + 16 * m));
#pragma unroll
        for (int i = 0; i < 4; i++)
            sums.of_r[m][i / 2] = __dp4a(int(a.r[i / 2][i % 2]), 0x10101010, sums.of_r[m][i / 2]);
#pragma unroll
        for (int i = 0; i < 2 * COLUMN_SETS; i++) {
            multiply_add(sums.re[m][i / 2][i % 2], a.r, b[i / 2].r[i % 2]);
            multiply_add(sums.im[m][i / 2][i % 2], a.q, b[i / 2].r[i % 2]);
        }
#pragma unroll
        for (int i = 0; i < 2 * COLUMN_SETS; i++) {
            const unsigned(&q)[2] = b[i / 2].q[i % 2];
            multiply_add(sums.re[m][i / 2][i % 2], a.q, q);
            multiply_add(sums.im[m][i / 2][i % 2], a.r, {q[0] ^ HIGH_NIBBLES, q[1] ^ HIGH_NIBBLES});
        }
    }
}

using Result = int2[TILE][TILE + 1]; /* padded, to be read by columns too */

__device__ void gather_result(Sums &sums, int row, int column, Result &result)
{
#pragma unroll
    for (int m = 0; m < 2 * ROW_SETS; m++) {
        int of_r = sums.of_r[m / 2][m % 2];
        of_r += __shfl_xor_sync(~0U, of_r, 1);
        of_r += __shfl_xor_sync(~0U, of_r, 2);
#pragma unroll
        for (int n = 0; n < 4 * COLUMN_SETS; n++) {
            int at = m % 2 * 2 + n / 2 % 2;
            result[row + m / 2 * 16 + m % 2][column + n / 4 * 16 + n % 4] = {
                sums.re[m / 2][n / 4][n % 2][at] >> 8, (sums.im[m / 2][n / 4][n % 2][at] + of_r) >> 8};
        }
    }
}

/* Each warp stores runs of 256 bytes. A thread keeps its column, and steps down by pairs of rows. */
__device__ void write_result(const Result &result, const Correlation &work, int unit, const Tile &tile,
                             bool mirrored)
{
    constexpr int STEP = THREADS / TILE;
    static_assert(STEP % 2 == 0);
    int t = threadIdx.x, inputs = work.inputs;
    int y = work.paired ? t / (2 * TILE) * 2 + t / 2 % 2 : t / TILE;
    int x = work.paired ? t % (2 * TILE) / 4 * 2 + t % 2 : t % TILE;
    int row = (mirrored ? tile.column : tile.row) + y, column = (mirrored ? tile.row : tile.column) + x;
    int64_t first = work.paired ? paired_index(inputs, row, column) : (int64_t)row * inputs + column;
    int32_t *to = work.out + 2 * (unit * matrix_elements(inputs, work.paired) + first);
    int pitch = 2 * STEP * (inputs + (work.paired ? inputs % 2 : 0));
    int count = column < inputs ? min(TILE / STEP, (inputs - row + STEP - 1) / STEP) : 0;
    const int2 *from = mirrored ? &result[x][y] : &result[y][x];
    auto value = [&](int i) {
        int2 v = from[i * STEP * (mirrored ? 1 : TILE + 1)];
        return int2{v.x, mirrored ? -v.y : v.y};
    };
    if (gridDim.y == 1 && (uintptr_t)to % sizeof(int2) == 0) {
#pragma unroll 8
        for (int i = 0; i < count; i++, to += pitch)
            *reinterpret_cast<int2 *>(to) = value(i);
        return;
    }
#pragma unroll 1
    for (int i = 0; i < 2 * count; i++) {
        int32_t *part = to + (int64_t)(i / 2) * pitch + i % 2, v = i % 2 ? value(i / 2).y : value(i / 2).x;
        if (gridDim.y > 1)
            atomicAdd(part, v);
        else
            *part = v;
    }
}

/* blockIdx.x counts tiles within units, and blockIdx.y the parts into which an integration is cut. */
template <bool Aligned>
__global__ void __launch_bounds__(THREADS, 3) correlate_tiles(Correlation work, int tiles, int part_samples)
{
    __shared__ union {
        Slab slabs[STAGES];
        Result result;
    } shared;
    int unit = blockIdx.x / tiles, row = blockIdx.x % tiles, column = 0;
    while (row > column)
        row -= ++column;
    int64_t integration = work.units.image(unit), channel = work.units.channel(unit);
    int64_t first = integration * work.accumulate + (int64_t)blockIdx.y * part_samples;
    int64_t end = min(work.samples, (integration + 1) * work.accumulate);
    if (first >= end)
        return;
    Tile tile = {work.voltages + first * work.time_pitch + channel * work.inputs,
                 work.time_pitch,
                 int(min(end - first, (int64_t)part_samples)),
                 work.inputs,
                 row * TILE,
                 column * TILE};

    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    int warp_row = warp / (TILE / WARP_COLUMNS) * WARP_ROWS;
    int warp_column = warp % (TILE / WARP_COLUMNS) * WARP_COLUMNS;
    int steps = (tile.samples + STAGE_SAMPLES - 1) / STAGE_SAMPLES;
    Sums sums = {};
#pragma unroll 1
    for (int step = 1 - STAGES; step < steps; step++) {
        await_copy_groups<STAGES - 2>();
        __syncthreads();
        int ahead = step + STAGES - 1;
        if (ahead < steps)
            fetch<Aligned>(tile, ahead * STAGE_SAMPLES, shared.slabs[ahead % STAGES]);
        close_copy_group();
        if (step >= 0)
#pragma unroll
            for (int time = 0; time < STAGE_SAMPLES; time += 32)
                accumulate(shared.slabs[step % STAGES], time + lane, warp_row, warp_column, sums);
    }

    __syncthreads();
    gather_result(sums, warp_row + lane / 4 * 2, warp_column + lane % 4 * 4, shared.result);
    __syncthreads();
    write_result(shared.result, work, unit, tile, false);
    if (!work.paired && row != column)
        write_result(shared.result, work, unit, tile, true);
}

} // namespace

lks_status Correlator::prepare()
{
    int ordinal = 0;
    CUDA_TRY(cudaGetDevice(&ordinal), "opening the GPU");
    CUDA_TRY(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, ordinal),
             "opening the GPU");
    hopper = on_hopper();
    if (hopper)
        TRY(prepare_hopper_correlator());
    return load_kernels(correlate_tiles<true>, correlate_tiles<false>);
}

lks_status Correlator::run(const Correlation &work, cudaStream_t stream) const
{
    int64_t side = parts_of(work.inputs, TILE), tiles = side * (side + 1) / 2,
            blocks = tiles * work.units.count;
    if (blocks > INT_MAX)
        return failure(LKS_ERROR_UNAVAILABLE, "the CUDA correlator takes fewer than 2^31 tiles");
    /* A long integration is cut into parts, and so is one that would leave the GPU idle. Their sums meet in
     * atomics, which for integers are exact in any order. */
    int64_t parts = GREATER(parts_of(work.accumulate, MOST_PART_SAMPLES),
                            LESSER(work.accumulate / 2048, 4 * multiprocessors / blocks));
    /* One of Hopper's tiles takes about as long as two of these. */
    int64_t wide_side = parts_of(work.inputs, HOPPER_TILE);
    if (hopper && work.paired && work.time_pitch <= INT_MAX && parts == 1 &&
        wide_side * (wide_side + 1) < tiles) {
        static_assert(MOST_PART_SAMPLES <= HOPPER_MOST_SAMPLES);
        correlate_on_hopper(work, multiprocessors, stream);
        return cuda_status(cudaGetLastError(), "launching the correlator");
    }
    if (parts > 1)
        CUDA_TRY(cudaMemsetAsync(work.out, 0,
                                 work.units.count * matrix_elements(work.inputs, work.paired) * 8, stream),
                 "clearing the visibilities");
    bool aligned = (uintptr_t)work.voltages % 16 == 0 && work.inputs % 16 == 0;
    auto *kernel = aligned ? correlate_tiles<true> : correlate_tiles<false>;
    kernel<<<dim3(unsigned(blocks), unsigned(parts)), THREADS, 0, stream>>>(
        work, int(tiles), int(parts_of(work.accumulate, parts)));
    return cuda_status(cudaGetLastError(), "launching the correlator");
}
