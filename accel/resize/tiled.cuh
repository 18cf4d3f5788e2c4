/* The tuned kernel for enlargements and for most wider types. A block makes a tile 512 bytes wide and up to
 * 64 rows high, treating a row as a flat run of elements whatever the number of channels.
 *
 * First it resamples, into shared memory, each source row that the tile needs: a thread keeps its column's
 * taps in registers, and neighbouring lanes read neighbouring bytes. Then each warp blends whole output rows,
 * 16 bytes a lane. An enlargement thus does the horizontal work once a source row, and its stores bound it.
 */
#ifndef ACCEL_RESIZE_TILED_CUH
#define ACCEL_RESIZE_TILED_CUH

#include "accel/resize/arithmetic.cuh"
#include "accel/resize/plan.cuh"
#include "accel/resize/store.cuh"
#include "accel/runtime/launch_bounds.cuh"

constexpr int TILE_MAX_ROWS = 64, SLOT_BATCH = 4;

/* A line in shared memory is one or two planes of 32 pieces, so that the lanes' loads of a plane are
 * contiguous. The padding keeps the first pass's stores to the two planes in different banks. */
template <class A>
struct Tile {
    using Element = typename A::Element;
    using Line = typename A::Line;
    using Table = Taps<typename A::Weight>;
    static constexpr unsigned elements = WARP_BYTES / sizeof(Element), lane_elements = elements / 32;
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the two types may be one */
    static constexpr int planes = sizeof(Line) / sizeof(Element), piece_lines = sizeof(uint4) / sizeof(Line);
    static constexpr int plane_pieces = planes > 1 ? 36 : 32, line_pieces = planes * plane_pieces;

    __device__ static unsigned line_index(unsigned element)
    {
        unsigned lane = element / lane_elements, within = element % lane_elements;
        return (within / piece_lines * plane_pieces + lane) * piece_lines + within % piece_lines;
    }
};

/* From a cold cache each batch of rows would wait for DRAM in its turn. So all of them are asked for at once,
 * a row a lane and a cache line a warp, from an estimate of where the tile's source starts. */
template <class A>
__device__ void prefetch_rows(const ResizeImages &im, const ResizeGrid &grid, unsigned left, const int *rows)
{
    constexpr unsigned size = sizeof(typename A::Element), cache_line = 128;
    unsigned lane = threadIdx.x % 32, ahead = threadIdx.x / 32 * cache_line;
    unsigned offset = static_cast<unsigned>(static_cast<float>(left * size) * grid.shrink) + ahead;
    if (lane < static_cast<unsigned>(grid.slots) && static_cast<float>(ahead) <= WARP_BYTES * grid.shrink &&
        offset < im.src_width * im.channels * size)
        asm volatile(
            "prefetch.global.L2 [%0];" ::"l"(row_address(im.src + offset, __ldg(rows + lane), im.src_pitch)));
}

/* Source rows are loaded SLOT_BATCH at a time, so that many loads are in flight before the first is used. */
template <class A>
__device__ void resample_rows(const ResizeImages &im, const ResizeGrid &grid, unsigned left,
                              const int *slot_rows, uint4 *lines)
{
    using S = Tile<A>;
    constexpr unsigned mine = S::elements > RESIZE_THREADS ? S::elements / RESIZE_THREADS : 1;
    constexpr unsigned threads_a_row = S::elements / mine, teams = RESIZE_THREADS / threads_a_row;
    struct alignas(mine * sizeof(typename S::Line)) Run {
        typename S::Line value[mine];
    };

    unsigned element = threadIdx.x % threads_a_row * mine,
             batch = teams > 1 ? threadIdx.x / threads_a_row : 0;
    const auto *batches = reinterpret_cast<const uint4 *>(slot_rows);
    unsigned batch_count = grid.slots / SLOT_BATCH;
    uint4 next = __ldg(batches + min(batch, batch_count - 1));
    typename S::Table taps[mine];
    unsigned channel[mine];
#pragma unroll
    for (unsigned e = 0; e < mine; e++) {
        unsigned i = min(left + element + e, im.width * im.channels - 1U),
                 x = __umulhi(2 * i, grid.channel_reciprocal);
        taps[e] = load_table<typename S::Table>(grid.columns, x);
        channel[e] = i - x * im.channels;
    }
    prefetch_rows<A>(im, grid, left, slot_rows);
    const typename S::Element *column[mine][A::taps];
#pragma unroll
    for (unsigned e = 0; e < mine; e++)
#pragma unroll
        for (int t = 0; t < A::taps; t++)
            column[e][t] = reinterpret_cast<const typename S::Element *>(im.src) +
                           (clamp_index(taps[e].first + t, im.src_width) * im.channels + channel[e]);
    auto *to = reinterpret_cast<typename S::Line *>(lines) + S::line_index(element);
#pragma unroll 1
    for (; batch < batch_count; batch += teams) {
        const unsigned rows[SLOT_BATCH] = {next.x, next.y, next.z, next.w};
        next = __ldg(batches + min(batch + teams, batch_count - 1));
        typename S::Element p[SLOT_BATCH][mine][A::taps];
#pragma unroll
        for (unsigned i = 0; i < SLOT_BATCH * mine * A::taps; i++) {
            unsigned r = i / (mine * A::taps), e = i / A::taps % mine, t = i % A::taps;
            p[r][e][t] = __ldg(row_address(column[e][t], rows[r], im.src_pitch));
        }
#pragma unroll
        for (unsigned r = 0; r < SLOT_BATCH; r++) {
            Run run;
#pragma unroll
            for (unsigned e = 0; e < mine; e++)
                run.value[e] = A::across(p[r][e], taps[e].weight);
            *reinterpret_cast<Run *>(to + (batch * SLOT_BATCH + r) * S::line_pieces * S::piece_lines) = run;
        }
    }
}

/* Makes a lane's 16 bytes of one output row after another. `lines` points at that lane's piece of slot 0. */
template <class A>
struct Blender {
    using S = Tile<A>;
    using Row = typename S::Table;

    __device__ static Row prepare(const typename S::Table &row)
    {
        return row;
    }

    __device__ uint4 operator()(const uint4 *lines, const Row row) const
    {
        typename S::Line held[A::taps][S::lane_elements];
#pragma unroll
        for (int i = 0; i < A::taps * S::planes; i++) {
            uint4 piece = lines[row.slot * S::line_pieces + i * S::plane_pieces];
            memcpy(&held[i / S::planes][i % S::planes * S::piece_lines], &piece, sizeof piece);
        }
        typename S::Element out[S::lane_elements];
#pragma unroll
        for (unsigned e = 0; e < S::lane_elements; e++) {
            typename S::Line h[A::taps];
#pragma unroll
            for (int t = 0; t < A::taps; t++)
                h[t] = held[t][e];
            out[e] = A::down(h, row.weight);
        }
        uint4 piece;
        memcpy(&piece, out, sizeof piece);
        return piece;
    }
};

/* Bilinear u8 pairs each column's two values in a register, and keeps the pairs while rows share them. A
 * pixel is then the third byte of one dot product. Its weights have 8 bits, so 256 is given as one line twice
 * at 128. */
template <>
struct Blender<LinearU8> {
    using S = Tile<LinearU8>;
    using Row = uint2; /* the two lines' places; their weights */
    unsigned places = ~0U, pairs[16] = {};

    __device__ static Row prepare(const S::Table &row)
    {
        unsigned top = row.slot + !row.weight[0], low = row.slot + !!row.weight[1];
        return make_uint2((top | low << 16) * S::line_pieces,
                          top == low ? 0x8080 : row.weight[0] | row.weight[1] << 8);
    }

    __device__ unsigned four_pixels(int first, unsigned weights) const
    {
        unsigned a = __dp2a_lo(pairs[first], weights, 32768U),
                 b = __dp2a_lo(pairs[first + 1], weights, 32768U);
        unsigned c = __dp2a_lo(pairs[first + 2], weights, 32768U),
                 d = __dp2a_lo(pairs[first + 3], weights, 32768U);
        return __byte_perm(__byte_perm(a, b, 0x62), __byte_perm(c, d, 0x62), 0x5410);
    }

    __device__ uint4 operator()(const uint4 *lines, const Row row)
    {
        if (row.x != places) {
            places = row.x;
            const uint4 *top = lines + (places & 0xffff), *low = lines + (places >> 16);
            const uint4 a = top[0], b = top[S::plane_pieces], c = low[0], d = low[S::plane_pieces];
            const unsigned upper[] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w};
            const unsigned lower[] = {c.x, c.y, c.z, c.w, d.x, d.y, d.z, d.w};
#pragma unroll
            for (int i = 0; i < 16; i++)
                pairs[i] = __byte_perm(upper[i / 2], lower[i / 2], i % 2 ? 0x7632 : 0x5410);
        }
        return make_uint4(four_pixels(0, row.y), four_pixels(4, row.y), four_pixels(8, row.y),
                          four_pixels(12, row.y));
    }
};

template <class A>
__global__ void __launch_bounds__(RESIZE_THREADS,
                                  resident_blocks(RESIZE_THREADS, A::taps < 4 && Tile<A>::planes < 4 ? 6 : 5))
    resize_tiles(ResizeImages stack, ResizeGrid grid)
{
    using S = Tile<A>;
    extern __shared__ uint4 lines[];
    __shared__ typename Blender<A>::Row rows[TILE_MAX_ROWS];
    const ResizeImages im = stack.from(blockIdx.z);
    unsigned band = resize_band(grid), top = band * grid.block_rows, left = blockIdx.x * S::elements;
    unsigned height = min(grid.block_rows, im.height - top);

    auto row = load_table<typename S::Table>(grid.rows, top + min(threadIdx.x, height - 1));
    resample_rows<A>(im, grid, left, grid.slot_rows + band * grid.slots, lines);
    if (threadIdx.x < height)
        rows[threadIdx.x] = Blender<A>::prepare(row);
    __syncthreads();

    constexpr unsigned size = sizeof(typename S::Element);
    unsigned lane = threadIdx.x % 32, share = grid.block_rows / (RESIZE_THREADS / 32);
    unsigned begin = threadIdx.x / 32 * share, end = min(begin + share, height);
    unsigned wanted = min(S::elements, im.width * im.channels - left) * size;
    char *to = row_address(im.dst + left * size, top + begin, im.dst_pitch);
    Blender<A> blend;
    if ((reinterpret_cast<uintptr_t>(im.dst) | im.dst_pitch | wanted) % sizeof(uint4)) {
#pragma unroll 1
        for (unsigned y = begin; y < end; y++, to += im.dst_pitch)
            store_warp(to, wanted, blend(lines + lane, rows[y]), lane);
    } else if (lane * sizeof(uint4) < wanted) {
        to += lane * sizeof(uint4);
#pragma unroll 1
        for (unsigned y = begin; y < end; y++, to += im.dst_pitch)
            *reinterpret_cast<uint4 *>(to) = blend(lines + lane, rows[y]);
    }
}

#endif
