/* The tuned kernel for bilinear and cubic on u8, where a tile of resampled rows would cost more than it
 * saves. A thread takes a column of pixels and marches down the source rows that they need. It resamples each
 * row once, keeps the last few in registers, and makes an output pixel as soon as it has that pixel's last
 * row.
 *
 * The pixels collect in shared memory, each row offset as it is in the image, and leave in aligned pieces of
 * 16 bytes. DRAM bounds a shrink, and instruction issue a cubic enlargement. */
#ifndef ACCEL_RESIZE_MARCHING_CUH
#define ACCEL_RESIZE_MARCHING_CUH

#include "accel/resize/arithmetic.cuh"
#include "accel/resize/byte_run.cuh"
#include "accel/resize/plan.cuh"
#include "accel/runtime/launch_bounds.cuh"
#include "accel/runtime/shared_memory.cuh"

/* A thread has MARCH_AHEAD source rows on their way from memory. MARCH_BLOCKS to a multiprocessor leave it
 * the 72 registers that this takes. */
constexpr int MARCH_THREADS = 128, MARCH_BLOCKS = 7, MARCH_MAX_ROWS = 64, MARCH_MAX_SLOTS = 64,
              MARCH_AHEAD = 4;

/* The loops go by addresses, since the compiler would look up an array's start again at each use. */
__device__ inline int64_t load_offset(unsigned address)
{
    int64_t offset;
    asm volatile("ld.shared.b64 %0, [%1];" : "=l"(offset) : "r"(address));
    return offset;
}

__device__ inline void stage_byte(unsigned address, unsigned value)
{
    asm volatile("st.shared.u8 [%0], %1;" ::"r"(address), "r"(value) : "memory");
}

template <class A, int channels>
struct March {
    using Table = Taps<int16_t>;
    static constexpr int taps = A::taps, pitch = MARCH_THREADS * channels + sizeof(uint4);

    struct alignas(16) Row {
        int weight[taps];
        int last_slot;
        unsigned address; /* of its pixels in shared memory */
    };

    const char *source; /* the first tap in row 0; the plan has moved the taps inside the row */
    unsigned weights[taps / 2];

    __device__ void make_pixel(const Row &row, const int (&lines)[taps][channels], int oldest) const
    {
#pragma unroll
        for (int c = 0; c < channels; c++) {
            int under[taps];
#pragma unroll
            for (int t = 0; t < taps; t++)
                under[t] = lines[(oldest + t) % taps][c];
            stage_byte(row.address + threadIdx.x * channels + c, A::down(under, row.weight));
        }
    }

    /* `rows` ends with one that is never reached. */
    __device__ void run(const int64_t *offsets, int slots, const Row *rows) const
    {
        ByteRun<taps, channels> runs[MARCH_AHEAD];
        int lines[taps][channels] = {};
        Row row = *rows;
        unsigned next = shared_address(offsets);
#pragma unroll
        for (int s = 0; s < MARCH_AHEAD; s++)
            runs[s].load(source + offsets[s]);
#pragma unroll 1
        for (int slot = 0; slot < slots; slot += MARCH_AHEAD) {
            next += MARCH_AHEAD * sizeof(int64_t);
            asm volatile("" : "+r"(next));
            int fresh[MARCH_AHEAD][channels];
#pragma unroll
            for (int s = 0; s < MARCH_AHEAD; s++)
#pragma unroll
                for (int c = 0; c < channels; c++)
                    fresh[s][c] = runs[s].sum(c, weights, A::across_rounding) >> A::across_shift;
            if (slot + MARCH_AHEAD < slots) {
#pragma unroll
                for (int s = 0; s < MARCH_AHEAD; s++)
                    runs[s].load(source + load_offset(next + s * sizeof(int64_t)));
            }
#pragma unroll
            for (int s = 0; s < MARCH_AHEAD; s++) {
#pragma unroll
                for (int c = 0; c < channels; c++)
                    lines[s % taps][c] = fresh[s][c];
#pragma unroll 1
                for (; row.last_slot == slot + s; row = *++rows)
                    make_pixel(row, lines, s + 1);
            }
        }
    }

    /* From single bytes, for the few rows that need a source row which is not an inner one. */
    __device__ void remake(const ResizeImages &im, const int *sources, const Row &row) const
    {
        int lines[taps][channels];
        int16_t across[taps];
        memcpy(across, weights, sizeof across);
#pragma unroll
        for (int n = 0; n < taps * channels; n++) {
            const char *from = row_address(source, sources[n / channels], im.src_pitch) + n % channels;
            uint8_t p[taps];
#pragma unroll
            for (int t = 0; t < taps; t++)
                p[t] = from[t * channels];
            lines[n / channels][n % channels] = A::across(p, across);
        }
        make_pixel(row, lines, 0);
    }

    /* A warp takes a row. Its lanes store the whole pieces, and then a byte each of the two ragged ends. */
    __device__ static void store_rows(const char *staged, char *corner, unsigned dst_pitch, int bytes,
                                      int height)
    {
        const int lane = int(threadIdx.x % 32);
        const bool ragged = (reinterpret_cast<uintptr_t>(corner) | dst_pitch | bytes) % 16;
        const int last = lane < 16 ? lane : bytes - 32 + lane;
#pragma unroll 2
        for (int y = int(threadIdx.x / 32); y < height; y += MARCH_THREADS / 32) {
            char *to = row_address(corner, y, dst_pitch);
            const int skew = int(reinterpret_cast<uintptr_t>(to) % 16), head = -skew & 15;
            const char *from = staged + y * pitch + skew;
#pragma unroll
            for (int i = 0; i < (MARCH_THREADS * channels + 511) / 512; i++)
                if (int at = head + 16 * (lane + 32 * i); at + 16 <= bytes)
                    *reinterpret_cast<uint4 *>(to + at) = *reinterpret_cast<const uint4 *>(from + at);
            if (ragged && unsigned(last) < unsigned(bytes) &&
                (last < head || last + skew >= (bytes + skew) / 16 * 16))
                to[last] = from[last];
        }
    }
};

template <class A, int channels>
__global__ void __launch_bounds__(MARCH_THREADS, resident_blocks(MARCH_THREADS, MARCH_BLOCKS))
    resize_marching(ResizeImages stack, ResizeGrid grid)
{
    using M = March<A, channels>;
    extern __shared__ uint4 staged[];
    __shared__ typename M::Row rows[MARCH_MAX_ROWS + 1];
    alignas(16) __shared__ int64_t offsets[MARCH_MAX_SLOTS];
    const ResizeImages im = stack.from(blockIdx.z);
    /* Bands that must make pixels again take longer, so they go first where they end the image. */
    const unsigned band =
        grid.first_band + (im.inner_end < im.src_height ? gridDim.y - 1 - blockIdx.y : blockIdx.y);
    const unsigned own = threadIdx.x, top = band * grid.block_rows, left = blockIdx.x * MARCH_THREADS;
    const unsigned height = min(grid.block_rows, im.height - top),
                   width = min(MARCH_THREADS, im.width - left);
    const int *sources = grid.slot_rows + size_t(band) * grid.slots;
    char *corner = row_address(im.dst + left * channels, top, im.dst_pitch);

    const auto column = load_table<typename M::Table>(grid.columns, left + min(own, width - 1));
    const auto taps = load_table<typename M::Table>(grid.rows, top + min(own, height - 1));
    const int64_t source = __ldg(sources + min(own, grid.slots - 1)),
                  inner = min(max(source, im.inner_begin), im.inner_end - 1);
    if (own < MARCH_MAX_SLOTS)
        offsets[own] = inner * im.src_pitch;
    if (own <= height) {
        typename M::Row row;
        for (int t = 0; t < A::taps; t++)
            row.weight[t] = taps.weight[t];
        row.last_slot = own < height ? taps.slot + A::taps - 1 : -1;
        row.address = unsigned(shared_address(staged) + own * M::pitch +
                               reinterpret_cast<uintptr_t>(row_address(corner, own, im.dst_pitch)) % 16);
        rows[own] = row;
    }
    const bool outermost = __syncthreads_or(!im.has_inner(source, source));
    M march = {im.src + column.first * channels, {}};
    memcpy(march.weights, column.weight, sizeof march.weights);
    /* It reads inner rows only, and the pixels that needed others are made again. */
    if (own / 32 * 32 < width && im.inner_begin < im.inner_end)
        march.run(offsets, grid.slots, rows);
    if (outermost) {
        /* A lane looks at each row, so that the loads wait for memory together. */
        for (unsigned first = 0; first < height; first += 32) {
            const int *last = sources + rows[min(first + own % 32, height - 1)].last_slot;
            unsigned wrong =
                __ballot_sync(~0U, first + own % 32 < height && !im.has_inner(last[1 - A::taps], last[0]));
            for (; wrong; wrong &= wrong - 1) {
                const typename M::Row &row = rows[first + __ffs(int(wrong)) - 1];
                march.remake(im, sources + row.last_slot + 1 - A::taps, row);
            }
        }
    }
    __syncthreads();
    M::store_rows(reinterpret_cast<char *>(staged), corner, im.dst_pitch, width * channels, height);
}

#endif
