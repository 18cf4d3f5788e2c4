/* Puts the antennas on the grid, a block to a channel. It is done in every run, so that positions, gains and
 * taps may change between runs without the host seeing them. */
#include "accel/radio/imager.cuh"

namespace
{

constexpr int THREADS = 256, NOWHERE = -1;

struct Rank {
    int row, within;
};

/* Every thread receives the block's greatest. */
template <int Count>
__device__ void block_maximum(double (&values)[Count])
{
    __shared__ double of_warp[THREADS / 32][Count];
    for (int i = 0; i < Count; i++) {
        for (int distance = 16; distance; distance /= 2)
            values[i] = fmax(values[i], __shfl_xor_sync(~0U, values[i], distance));
        if (threadIdx.x % 32 == 0)
            of_warp[threadIdx.x / 32][i] = values[i];
    }
    __syncthreads();
    for (int i = 0; i < Count; i++)
        for (auto &warp : of_warp)
            values[i] = fmax(values[i], warp[i]);
}

__device__ void find_middle(const sky_geometry &g, const sky_antennas &in, Rank *ranks, double (&middle)[2])
{
    double reach[4] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY}; /* north, east, south, west */
    for (int a = threadIdx.x; a < g.antennas; a += THREADS) {
        double metres[] = {sky_metres(&in, a, 0), sky_metres(&in, a, 1)};
        bool in_use = sky_in_use(&g, &in, a);
        ranks[a].row = in_use ? 0 : NOWHERE;
        for (int i = 0; i < 4 && in_use; i++)
            reach[i] = fmax(reach[i], i < 2 ? metres[i] : -metres[i - 2]);
    }
    block_maximum(reach);
    middle[0] = (reach[0] - reach[2]) / 2;
    middle[1] = (reach[1] - reach[3]) / 2;
}

/* A counting sort by the first warp, which keeps the antennas' order within a row. `starts` arrives as zeros.
 */
__device__ void sort_by_row(int antennas, Rank *ranks, int rows, int *starts, int2 *occupied)
{
    int lowest = rows, highest = -1, *counts = starts + 1;
    for (int a = threadIdx.x; a - int(threadIdx.x) < antennas; a += 32) {
        int row = a < antennas ? ranks[a].row : NOWHERE;
        unsigned peers = __match_any_sync(~0U, row);
        int within = row == NOWHERE ? 0 : counts[row] + __popc(peers & ((1U << threadIdx.x) - 1));
        __syncwarp();
        if (row != NOWHERE) {
            ranks[a].within = within;
            atomicMax(&counts[row], within + 1);
            lowest = min(lowest, row);
            highest = max(highest, row);
        }
        __syncwarp();
    }
    running_sums(
        rows, [&](int row) { return counts[row]; }, counts);
    for (int distance = 16; distance; distance /= 2) {
        lowest = min(lowest, __shfl_xor_sync(~0U, lowest, distance));
        highest = max(highest, __shfl_xor_sync(~0U, highest, distance));
    }
    *occupied = {lowest, max(highest + 1 - lowest, 0)};
}

__global__ void __launch_bounds__(THREADS)
    place_antennas(sky_geometry g, sky_antennas in, Layout layout, Rank *all_ranks, double *whole_taps)
{
    extern __shared__ int starts[]; /* [layout.rows + 1] */
    int f = g.first_channel + blockIdx.x, half = g.support / 2;
    int64_t base = (int64_t)blockIdx.x * g.antennas;
    Rank *ranks = all_ranks + base;
    double middle[2];
    find_middle(g, in, ranks, middle);
    for (int row = threadIdx.x; row <= layout.rows; row += THREADS)
        starts[row] = 0;
    for (int a = threadIdx.x; a < g.antennas; a += THREADS) {
        double y = sky_coordinate(&g, &in, middle, f, a, 0), x = sky_coordinate(&g, &in, middle, f, a, 1);
        bool reaches = ranks[a].row != NOWHERE && sky_within(&g, y, half) && sky_within(&g, x, half);
        ranks[a].row = reaches ? int(floor(y)) + half : NOWHERE;
    }
    __syncthreads();
    if (threadIdx.x < 32)
        sort_by_row(g.antennas, ranks, layout.rows, starts, layout.occupied + blockIdx.x);
    __syncthreads();

    for (int row = threadIdx.x; row <= layout.rows; row += THREADS)
        layout.starts[(int64_t)blockIdx.x * (layout.rows + 1) + row] = starts[row];
    for (int i = threadIdx.x; i < g.antennas; i += THREADS) {
        int row = ranks[i].row;
        if (row == NOWHERE)
            continue;
        int place = starts[row] + ranks[i].within;
        Placed placed = {i, row, 0, {{1, 0}, {1, 0}}};
        for (int axis = 0; axis < 2; axis++) {
            double coordinate = sky_coordinate(&g, &in, middle, f, i, axis);
            int64_t at = ((base + place) * 2 + axis) * g.support;
            sky_taps(&g, &in, f, i, axis, coordinate, layout.taps + at,
                     whole_taps ? whole_taps + at : nullptr);
            placed.column = int(floor(coordinate)) + half;
        }
        for (int p = 0; p < 2 && in.gains; p++) {
            const float *gain =
                in.gains + (((int64_t)f * g.antennas + i) * g.polarisations + p % g.polarisations) * 2;
            placed.gain[p] = {gain[0], gain[1]};
        }
        layout.placed[base + place] = placed;
    }
}

__global__ void __launch_bounds__(THREADS)
    invert_response(sky_geometry g, Layout layout, const double *whole_taps, double *mean_kernels)
{
    int k = g.support, pixels = g.size * g.size;
    int count = layout.starts[(int64_t)blockIdx.x * (layout.rows + 1) + layout.rows];
    const double *taps = whole_taps + (int64_t)blockIdx.x * g.antennas * 2 * k;
    double *kernel = mean_kernels + (int64_t)blockIdx.x * k * k;
    for (int i = threadIdx.x; i < k * k; i += THREADS) {
        double sum = 0;
        for (int a = 0; a < count; a++)
            sum += taps[2 * a * k + i / k] * taps[(2 * a + 1) * k + i % k];
        kernel[i] = sum / max(count, 1);
    }
    __syncthreads();
    double peak[1] = {0};
    for (int i = threadIdx.x; i < pixels; i += THREADS)
        peak[0] = fmax(peak[0], sky_response(&g, kernel, i));
    block_maximum(peak);
    for (int i = threadIdx.x; i < pixels; i += THREADS)
        layout.flattening[(int64_t)blockIdx.x * pixels + i] =
            sky_flattening(sky_response(&g, kernel, i), peak[0]);
}

} // namespace

lks_status Placement::prepare(const sky_geometry &g)
{
    size_t channels = g.channels, count = channels * g.antennas;
    int row_count = g.size + g.support - 1;
    TRY(placed.allocate(count * sizeof(Placed)));
    TRY(taps.allocate(count * 2 * g.support * sizeof(float)));
    TRY(starts.allocate(channels * (row_count + 1) * sizeof(int)));
    TRY(occupied.allocate(channels * sizeof(int2)));
    TRY(ranks.allocate(count * sizeof(Rank)));
    if (g.flatten) {
        TRY(whole_taps.allocate(count * 2 * g.support * sizeof(double)));
        TRY(mean_kernels.allocate(channels * g.support * g.support * sizeof(double)));
        TRY(flattening.allocate(channels * g.size * g.size * sizeof(float)));
    }
    layout = {placed.as<Placed>(), taps.as<float>(), starts.as<int>(),
              occupied.as<int2>(), row_count,        flattening.as<float>()};
    TRY(side.create(true));
    return load_kernels(place_antennas, invert_response);
}

lks_status Placement::run(const sky_geometry &g, const sky_antennas &antennas, const Method &method,
                          cudaStream_t stream) const
{
    TRY(side.fork(stream));
    place_antennas<<<g.channels, THREADS, (layout.rows + 1) * sizeof(int), side.stream>>>(
        g, antennas, layout, ranks.as<Rank>(), whole_taps.as<double>());
    if (g.flatten)
        invert_response<<<g.channels, THREADS, 0, side.stream>>>(g, layout, whole_taps.as<double>(),
                                                                 mean_kernels.as<double>());
    method.study(g, layout, side.stream);
    return cuda_status(cudaGetLastError(), "placing the antennas");
}
