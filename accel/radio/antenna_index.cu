#include "accel/radio/antenna_index.cuh"

#include <climits>

namespace
{

constexpr int THREADS = 256;

/* A block to a channel. The layout is sorted by row already, and a row has few antennas. */
__global__ void __launch_bounds__(THREADS) sort_antennas(sky_geometry g, Layout layout, AntennaIndex index)
{
    __shared__ int columns[MOST_INDEXED], least, most;
    int64_t channel = blockIdx.x;
    const Placed *placed = layout.placed + channel * g.antennas;
    const int *starts = layout.starts + channel * (layout.rows + 1);
    int count = starts[layout.rows], bin = index.bin;
    int2 occupied = layout.occupied[channel];
    if (threadIdx.x == 0)
        least = INT_MAX, most = -1;
    __syncthreads();
    for (int i = threadIdx.x; i < count; i += THREADS) {
        columns[i] = placed[i].column;
        atomicMin(&least, columns[i]);
        atomicMax(&most, columns[i]);
    }
    __syncthreads();
    Extent extent = {occupied.y, count ? most + 1 - least : 0};
    if (threadIdx.x == 0)
        index.extents[channel] = extent;
    for (int i = threadIdx.x; i < count; i += THREADS) {
        Placed own = placed[i];
        int rank = starts[own.row];
        for (int j = rank, end = starts[own.row + 1]; j < end; j++)
            rank += columns[j] < own.column || (columns[j] == own.column && j < i);
        index.cells[channel * g.antennas + rank] =
            pack(own.antenna, own.column - least, own.row - occupied.x);
        float4 *record = index.records + channel * record_chunks(g.support) * g.antennas + rank;
        const float *taps = layout.taps + (channel * g.antennas + i) * 2 * g.support;
        auto tap = [&](int t) { return t < 2 * g.support ? taps[t] : 0; };
        *record = {own.gain[0].x, own.gain[0].y, own.gain[1].x, own.gain[1].y};
        for (int t = 0; t < 2 * g.support; t += 4)
            record[(1 + t / 4) * g.antennas] = {tap(t), tap(t + 1), tap(t + 2), tap(t + 3)};
    }
    for (int i = threadIdx.x, pitch = extent.width + bin - 1; i < extent.height * pitch; i += THREADS) {
        int row = occupied.x + i / pitch, last = least + i % pitch, first = starts[row], length = 0;
        for (int j = first, end = starts[row + 1]; j < end; j++) {
            first += columns[j] <= last - bin;
            length += unsigned(last - columns[j]) < unsigned(bin);
        }
        index.runs[channel * index.run_room + i] = first | length << 16;
    }
}

} // namespace

lks_status AntennaIndexer::prepare(const sky_geometry &g, int bin)
{
    size_t channels = g.channels;
    int side = g.size + g.support - 1, run_room = side * (side + bin - 1);
    TRY(records.allocate(channels * record_chunks(g.support) * g.antennas * sizeof(float4)));
    TRY(cells.allocate(channels * g.antennas * sizeof(unsigned)));
    TRY(runs.allocate(channels * run_room * sizeof(unsigned)));
    TRY(extents.allocate(channels * sizeof(Extent)));
    index = {records.as<float4>(), cells.as<unsigned>(), runs.as<unsigned>(), run_room, bin,
             extents.as<Extent>()};
    return load_kernels(sort_antennas);
}

void AntennaIndexer::run(const sky_geometry &g, const Layout &layout, cudaStream_t stream) const
{
    sort_antennas<<<g.channels, THREADS, 0, stream>>>(g, layout, index);
}
