/* Grids visibilities at their lags on the tensor cores, for two polarisations.
 *
 * Eight pairs of one lag row and one bin add to one patch of a strip. For each row of that patch, this is a
 * matrix product: their weights along x (16 x 8) times their values and that row's weights (8 x 8 floats).
 * Each operand is split into two TF32 halves. The tensor cores truncate, so a product starts from zero and
 * is added in ordinary arithmetic.
 *
 * A block takes one strip of one unit, and each warp a stretch of its rows, down which it slides a window of
 * sums in registers. A warp finds its own pairs, and prepares 32 at a time, one to a lane. No sum depends on
 * the order in which warps run.
 *
 * Instruction issue bounds it, and the wait for each product in a chain of three. */
#include "accel/radio/strips.cuh"

#include "accel/radio/pair_finder.cuh"
#include "accel/radio/pairs.cuh"
#include "accel/runtime/attributes.cuh"

namespace
{

/* Cells' rows and columns must fit the index's fields, and the strips' memory grows with the square. */
constexpr int LARGEST_SIZE = 512;
/* With more warps, those that finish early idle for longer; with more blocks, the window spills. */
constexpr int WARPS = 4, THREADS = 32 * WARPS, BLOCKS_PER_SM = 4;

/* A warp's shared memory. The rows of `values` and `along_x` are padded to spread over the banks. */
template <int Support>
struct alignas(16) WarpSpace {
    float values[8][40];
    float2 along_x[STRIP_COLUMNS / 2][40]; /* columns c and c + 8 */
    float2 along_y[Support][32];           /* two rows at a time */
    unsigned posts[32];
};

/* A block's antennas, in shared memory. */
struct Strip {
    const float4 *records;
    const unsigned *cells;
    int antennas, first_lag; /* of the bin */
};

template <int Support>
struct Antenna {
    float2 gain[2];
    float taps[4 * (record_chunks(Support) - 1)];

    __device__ Antenna(const Strip &strip, int index)
    {
        float4 chunk = strip.records[index];
        gain[0] = {chunk.x, chunk.y}, gain[1] = {chunk.z, chunk.w};
#pragma unroll
        for (int t = 0; t < 2 * Support; t += 4) {
            chunk = strip.records[(1 + t / 4) * strip.antennas + index];
            taps[t] = chunk.x, taps[t + 1] = chunk.y, taps[t + 2] = chunk.z, taps[t + 3] = chunk.w;
        }
    }
};

/* `shift` is how far into the bin the pair's lag is. */
template <int Support>
__device__ void stage_pair(const Strip &strip, unsigned pair, const PairVisibilities &v, int shift,
                           float weight, WarpSpace<Support> &space, int lane)
{
    Antenna<Support> a(strip, field(pair, 0)), b(strip, field(pair, 1));
    float2 value[4];
    float along_y[2 * Support], along_x[STRIP_COLUMNS];
    pair_products(v, a.gain, b.gain, weight, value);
    cross_correlate<Support>(a.taps, b.taps, along_y);
    cross_correlate<Support>(a.taps + Support, b.taps + Support, along_x);
#pragma unroll
    for (int step = 1; step < bin_columns(Support); step *= 2)
#pragma unroll
        for (int c = STRIP_COLUMNS - 1; c >= 0; c--)
            along_x[c] = !(shift & step) ? along_x[c] : c >= step ? along_x[c - step] : 0;
#pragma unroll
    for (int i = 0; i < 8; i++) {
        space.values[i][lane] = i % 2 ? value[i / 2].y : value[i / 2].x;
        space.along_x[i][lane] = {along_x[i], along_x[i + 8]};
    }
#pragma unroll
    for (int i = 0; i < Support; i++)
        space.along_y[i][lane] = {along_y[2 * i], along_y[2 * i + 1]};
}

/* Returns sum + a b. The tensor cores read the leading 19 bits of each operand. */
__device__ float4 multiply_tf32([[maybe_unused]] float4 a, [[maybe_unused]] float2 b, float4 sum)
{
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};"
        : "+f"(sum.x), "+f"(sum.y), "+f"(sum.z), "+f"(sum.w)
        : "r"(__float_as_uint(a.x)), "r"(__float_as_uint(a.y)), "r"(__float_as_uint(a.z)),
          "r"(__float_as_uint(a.w)), "r"(__float_as_uint(b.x)), "r"(__float_as_uint(b.y)));
#endif
    return sum;
}

template <bool Nearest>
__device__ float to_tf32(float x)
{
    constexpr unsigned LAST_PLACE = 1 << 13;
    return __uint_as_float((__float_as_uint(x) + (Nearest ? LAST_PLACE / 2 : 0)) & -LAST_PLACE);
}

/* Lane 4g + t holds product t at columns g and g + 8 of each row. */
template <int Support>
struct Window {
    static constexpr int ROWS = 2 * Support - 1, ROW_PITCH = STRIP_COLUMNS / 2;
    float4 sums[ROWS];
    float4 *out; /* this lane's place in `row` */
    int row;
    const float2 *values; /* this lane's two pairs of a batch's first step */
    const float4 *along_x, *along_y;

    __device__ Window(const WarpSpace<Support> &space, float4 *row_zero, int row)
        : sums{}, out(row_zero + row * ROW_PITCH), row(row)
    {
        int g = threadIdx.x % 32 / 4, pair = threadIdx.x % 4 * 2;
        auto place = [&](const void *at) {
            const char *base = reinterpret_cast<const char *>(&space);
            return base + kept(int(static_cast<const char *>(at) - base));
        };
        values = reinterpret_cast<const float2 *>(place(&space.values[g][pair]));
        along_x = reinterpret_cast<const float4 *>(place(&space.along_x[g][pair]));
        along_y = reinterpret_cast<const float4 *>(place(&space.along_y[0][pair]));
    }

    __device__ void slide_to(int wanted)
    {
#pragma unroll 1
        for (; row < wanted; row++) {
            *out = sums[0];
            out += ROW_PITCH;
#pragma unroll
            for (int d = 0; d < ROWS; d++)
                sums[d] = d + 1 < ROWS ? sums[d + 1] : float4{};
        }
    }

    /* What is left at the end of a stretch lies in rows that later warps have stored. They take turns, so the
     * additions are atomic only to spare the wait for a load. */
    __device__ void add_to_rows(int end_row) const
    {
#pragma unroll
        for (int d = 0; d < ROWS; d++) {
            if (row + d >= end_row)
                break;
            float4 *to = out + d * ROW_PITCH;
            atomicAdd(&to->x, sums[d].x), atomicAdd(&to->y, sums[d].y);
            atomicAdd(&to->z, sums[d].z), atomicAdd(&to->w, sums[d].w);
        }
    }

    /* The small terms come first. The weights along x are rounded to nearest, so that the product of the two
     * low halves, which is left out, has no bias. */
    __device__ void add_step(int first_pair)
    {
        float4 x = along_x[first_pair / 2];
        float4 high = {to_tf32<true>(x.x), to_tf32<true>(x.y), to_tf32<true>(x.z), to_tf32<true>(x.w)};
        float4 low = {x.x - high.x, x.y - high.y, x.z - high.z, x.w - high.w};
        float2 value = values[first_pair / 2];
#pragma unroll
        for (int d = 0; d < ROWS; d++) {
            float4 y = along_y[(d / 2 * 32 + first_pair) / 2];
            float2 term = {value.x * (d % 2 ? y.y : y.x), value.y * (d % 2 ? y.w : y.z)};
            float2 rest = {term.x - to_tf32<false>(term.x), term.y - to_tf32<false>(term.y)};
            float4 sum = multiply_tf32(high, term, multiply_tf32(high, rest, multiply_tf32(low, term, {})));
            sums[d] = {sums[d].x + sum.x, sums[d].y + sum.y, sums[d].z + sum.z, sums[d].w + sum.w};
        }
    }
};

/* A batch's visibilities are on their way while the batch before it is multiplied. */
template <int Support>
__device__ void grid_stretch(const Strip &strip, PairFinder &finder, const int2 *visibilities, bool autos,
                             WarpSpace<Support> &space, Window<Support> &window)
{
    int lane = kept(int(threadIdx.x % 32));
    for (int staged = 0, staged_row = 0, count = 0;; staged = count) {
        unsigned pair = finder.next(count);
        unsigned a = strip.cells[field(pair, 0)], b = strip.cells[field(pair, 1)];
        PairVisibilities v = load_pair(visibilities, strip.antennas, field(a, 0), field(b, 0));
#pragma unroll 1
        for (int first = 0; first < staged; first += STEP_PAIRS) {
            window.slide_to(__shfl_sync(EVERY_LANE, staged_row, first));
            window.add_step(first);
        }
        __syncwarp();
        if (!count)
            return;
        staged_row = field(pair, 2);
        /* Lag row 0 has each pair both ways round. */
        float weight = pair == PADDING || (a == b && !autos) ? 0 : staged_row ? 1 : 0.5F;
        int shift = field(a, 1) - field(b, 1) - strip.first_lag;
        stage_pair(strip, pair, v, shift, weight, space, lane);
    }
}

/* Where a warp's stretch starts: each has an equal share of the candidates. */
__device__ Candidate start_of(int warp, const int *before, int height)
{
    int row = 0, share = before[height] * warp / WARPS;
    for (unsigned left = height + 1; left > 1; left -= left / 2)
        row += before[row + left / 2] <= share ? int(left / 2) : 0;
    /* The shuffles tell the compiler that all lanes agree. */
    return {__shfl_sync(EVERY_LANE, row, 0), __shfl_sync(EVERY_LANE, share - before[row], 0)};
}

template <int Support>
struct BlockSpace {
    WarpSpace<Support> warps[WARPS];
    int limits[LARGEST_SIZE + Support];
    int before[LARGEST_SIZE + Support]; /* the sum of the limits of earlier rows */
    /* Then the antennas' records, cells and offsets. */

    static size_t bytes(int antennas)
    {
        return sizeof(BlockSpace) + antennas * (record_chunks(Support) * sizeof(float4) + 2 * sizeof(int));
    }
};

/* Fills the block's shared memory, for the bin whose lags start there. */
template <int Support>
__device__ void load_strip(const AntennaIndex &index, int64_t channel, const int *starts, Extent extent,
                           BlockSpace<Support> &space, Strip &strip, Search &search)
{
    constexpr int BIN = bin_columns(Support), CHUNKS = record_chunks(Support);
    int antennas = strip.antennas, pitch = extent.width + BIN - 1;
    auto *records = reinterpret_cast<float4 *>(&space + 1);
    auto *cells = reinterpret_cast<unsigned *>(records + CHUNKS * antennas);
    auto *offsets = reinterpret_cast<int *>(cells + antennas);
    for (int i = threadIdx.x, count = starts[extent.height]; i < count; i += THREADS) {
        unsigned cell = cells[i] = index.cells[channel * antennas + i];
        int column = field(cell, 1) + strip.first_lag + BIN - 1;
        offsets[i] = unsigned(column) < unsigned(pitch) ? field(cell, 2) * pitch + column : -1;
#pragma unroll
        for (int chunk = 0; chunk < CHUNKS; chunk++)
            records[chunk * antennas + i] = index.records[(channel * CHUNKS + chunk) * antennas + i];
    }
    for (int row = threadIdx.x; row <= extent.height; row += THREADS)
        space.limits[row] = starts[extent.height - row];
    if (threadIdx.x == 0)
        space.before[0] = 0;
    if (threadIdx.x < 32)
        running_sums(
            extent.height, [&](int row) { return starts[extent.height - row]; }, space.before + 1);
    __syncthreads();
    strip.records = records;
    strip.cells = cells;
    search = {kept(index.runs + channel * index.run_room), pitch, offsets, space.limits};
}

/* blockIdx is (unit, strip), so that the crowded strips, those near lag 0, start first. */
template <int Support>
__global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    grid_strips(sky_geometry g, Layout layout, AntennaIndex index, Units units, const int2 *visibilities,
                Strips strips)
{
    constexpr int BIN = bin_columns(Support);
    extern __shared__ float4 shared[];
    auto &space = *reinterpret_cast<BlockSpace<Support> *>(shared);
    int unit = int(blockIdx.x);
    int64_t channel = units.channel(unit);
    Extent extent = index.extents[channel];
    const int *starts = layout.starts + channel * (layout.rows + 1) + layout.occupied[channel].x;
    int bin = blockIdx.y % 2 ? -int(blockIdx.y + 1) / 2 : int(blockIdx.y) / 2;
    int place = bin + bins_before(extent, BIN);
    if (place < 0 || place >= bins_of(extent, BIN))
        return;
    Strip strip = {nullptr, nullptr, g.antennas, bin * BIN};
    Search search;
    load_strip(index, channel, starts, extent, space, strip, search);

    int warp = __shfl_sync(EVERY_LANE, int(threadIdx.x / 32), 0), lane = threadIdx.x % 32;
    Candidate first = start_of(warp, space.before, extent.height);
    Candidate end = start_of(warp + 1, space.before, extent.height);
    WarpSpace<Support> &own = space.warps[warp];
    auto *out = reinterpret_cast<float4 *>(strips.at(unit, lane % 4, place)) + lane / 4;
    Window<Support> window(own, out, first.row);
    PairFinder finder(search, first, end, own.posts);
    grid_stretch(strip, finder, kept(visibilities + unit * matrix_elements(2 * g.antennas, true)),
                 !g.remove_autos, own, window);
    window.slide_to(warp < WARPS - 1 ? end.row : extent.height + Window<Support>::ROWS - 1);
    for (int turn = 0; turn < WARPS - 1; turn++) {
        __syncthreads();
        if (turn == warp)
            window.add_to_rows(extent.height + Window<Support>::ROWS - 1);
    }
}

struct Kernel {
    decltype(&grid_strips<3>) grid;
    size_t shared_bytes;
};

template <int Support>
Kernel kernel_of(const sky_geometry &g)
{
    return {grid_strips<Support>, BlockSpace<Support>::bytes(g.antennas)};
}

Kernel kernel_for(const sky_geometry &g)
{
    return g.support == 3 ? kernel_of<3>(g) : g.support == 5 ? kernel_of<5>(g) : kernel_of<7>(g);
}

Strips strips_for(const sky_geometry &g)
{
    int side = g.size + g.support - 1;
    return {nullptr, 2 * bins_before({side, side}, bin_columns(g.support)) + 1, side + 2 * (g.support - 1),
            nullptr};
}

} // namespace

bool StripGridder::takes(const sky_geometry &g)
{
    if (g.polarisations != 2 || g.support < 3 || g.support > 7 || g.antennas > MOST_INDEXED ||
        g.size > LARGEST_SIZE)
        return false;
    cudaFuncAttributes compiled;
    Kernel kernel = kernel_for(g);
    return cudaFuncGetAttributes(&compiled, kernel.grid) == cudaSuccess && compiled.ptxVersion >= 80 &&
           kernel.shared_bytes <= size_t(device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin));
}

int64_t StripGridder::unit_bytes(const sky_geometry &g)
{
    Strips s = strips_for(g);
    return (int64_t)g.products * s.count * s.rows * STRIP_COLUMNS * int64_t(sizeof(float2));
}

lks_status StripGridder::prepare(const sky_geometry &g, int units)
{
    TRY(sums.allocate(units * unit_bytes(g)));
    TRY(indexer.prepare(g, bin_columns(g.support)));
    strips = strips_for(g);
    strips.sums = sums.as<float2>();
    strips.extents = indexer.index.extents;
    /* The most, since another plan may share the kernel. */
    return cuda_status(cudaFuncSetAttribute(kernel_for(g).grid, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                            device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)),
                       "making a plan");
}

void StripGridder::grid(const sky_geometry &g, const Layout &layout, const Units &units,
                        const int2 *visibilities, cudaStream_t stream) const
{
    Kernel kernel = kernel_for(g);
    kernel.grid<<<dim3(units.count, strips.count), THREADS, kernel.shared_bytes, stream>>>(
        g, layout, indexer.index, units, visibilities, strips);
}
