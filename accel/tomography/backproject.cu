/* Back projection from shared memory.
 *
 * A block owns 32 x 32 pixels of four slices. Such a tile's shadow is at most 48 bins wide, so the block
 * stages that window for 32 angles at a time, with the four slices side by side. A thread then finds a
 * pixel's position and weights once, and takes each tap for all four slices in one 16-byte load. Shared
 * memory bounds it: at 128 bytes a clock and 8 bytes an update, 16 updates a clock on each SM, where the
 * texture units do 4. */
#include "accel/tomography/operators.cuh"

namespace
{

constexpr int TILE = 32, WINDOW = 48, CHUNK = 32, THREADS = 128;
constexpr int ACROSS = THREADS / TILE, PIXELS = TILE / ACROSS; /* threads in a row, and the pixels of each */
constexpr int STAGERS = 16;                                    /* threads that stage one angle */

template <int LANES>
struct Staged {
    Lanes<LANES> window[CHUNK][WINDOW];
    double2 direction[CHUNK];
    uint2 offset_and_gap[CHUNK]; /* a bin is at this many bytes into `window`, plus its high word times its
                                    size */
};

template <int LANES>
__device__ void stage(const Scan &scan, const BackProjection &job, int lanes, int first, Staged<LANES> &to)
{
    double x = blockIdx.x * TILE + (TILE - 1) / 2.0 - scan.middle;
    double y = scan.middle - blockIdx.y * TILE - (TILE - 1) / 2.0;
    int64_t to_next_slice = scan.angles * job.pitch;
    const float *sinogram = job.sinograms + blockIdx.z * LANES * to_next_slice;
#pragma unroll
    for (int slot = threadIdx.x / STAGERS; slot < CHUNK; slot += THREADS / STAGERS) {
        if (first + slot >= scan.angles)
            break;
        View view = scan.views[first + slot];
        int origin = whole_part(landing(scan, view, x, y)) - (WINDOW / 2 - 1);
        to.direction[slot] = {view.cos, view.sin};
        to.offset_and_gap[slot] = {
            (slot * WINDOW - origin - FIXED_POINT_HIGH_WORD) * unsigned{sizeof(Lanes<LANES>)}, view.gap};
        int bin = origin + threadIdx.x % STAGERS;
        const float *from = sinogram + (first + slot) * job.pitch + bin;
#pragma unroll
        for (int part = 0; part < WINDOW; part += STAGERS) {
            Lanes<LANES> value;
            for (int lane = 0; lane < LANES; lane++) {
                bool present = lane < lanes && within(bin + part, scan.bins);
                value.at[lane] = view.scale * (present ? __ldg(from + lane * to_next_slice + part) : 0);
            }
            to.window[slot][part + threadIdx.x % STAGERS] = value;
        }
    }
}

template <int LANES, bool FLOORED>
__global__ void __launch_bounds__(THREADS) back_project_tiles(Scan scan, BackProjection job, int slices)
{
    __shared__ Staged<LANES> staged;
    int row = blockIdx.y * TILE + threadIdx.x / ACROSS, column = blockIdx.x * TILE + threadIdx.x % ACROSS;
    int lanes = min(LANES, slices - static_cast<int>(blockIdx.z) * LANES);
    double x = column - scan.middle, y = scan.middle - row;
    float sum[PIXELS][LANES] = {};
    for (int first = 0; first < scan.angles; first += CHUNK) {
        __syncthreads();
        stage(scan, job, lanes, first, staged);
        __syncthreads();
#pragma unroll 4
        for (int slot = 0; slot < min(CHUNK, scan.angles - first); slot++) {
            View view;
            view.cos = staged.direction[slot].x;
            view.sin = staged.direction[slot].y;
            uint2 offset_and_gap = staged.offset_and_gap[slot];
#pragma unroll
            for (int i = 0; i < PIXELS; i++) {
                double position = landing(scan, view, x + i * ACROSS, y);
                Taps taps = pixel_taps(position, offset_and_gap.y);
                unsigned offset =
                    offset_and_gap.x + __double2hiint(position) * unsigned{sizeof(Lanes<LANES>)};
                const auto *bins = reinterpret_cast<const Lanes<LANES> *>(
                    reinterpret_cast<const char *>(staged.window) + offset);
                Lanes<LANES> a = bins[0], b = bins[1];
                for (int lane = 0; lane < LANES; lane++)
                    sum[i][lane] = fmaf(taps.w1, b.at[lane], fmaf(taps.w0, a.at[lane], sum[i][lane]));
            }
        }
    }
#pragma unroll
    for (int i = 0; i < PIXELS; i++) {
        int64_t pixel = int64_t(row) * scan.side + column + i * ACROSS;
        for (int lane = 0; lane < LANES; lane++) {
            if (row >= scan.side || column + i * ACROSS >= scan.side || lane >= lanes)
                continue;
            float &out = job.slices[(int64_t(blockIdx.z) * LANES + lane) * scan.side * scan.side + pixel];
            float value = job.column_sums ? out + job.relax * over_sum(sum[i][lane], job.column_sums[pixel])
                                          : sum[i][lane];
            out = FLOORED ? constrained(scan, value) : value;
        }
    }
}

class BackProjecting : public Method
{
    lks_status create() override
    {
        choose_group(0);
        return success();
    }

    lks_status run(const float *in, float *out, int slices, cudaStream_t stream) override
    {
        back_project(scan, {in, scan.bins, out, nullptr, 0}, slices, stream);
        return success();
    }
};

} // namespace

void back_project(const Scan &scan, const BackProjection &job, int slices, cudaStream_t stream)
{
    Stage stage("back-project");
    unsigned tiles = blocks_for(scan.side, TILE);
    bool quads = use_quads(slices);
    auto kernel = quads ? back_project_tiles<QUAD, false> : back_project_tiles<1, false>;
    if (scan.least == 0) /* merely having the floor in the kernel slows a stack by 3% */
        kernel = quads ? back_project_tiles<QUAD, true> : back_project_tiles<1, true>;
    kernel<<<dim3(tiles, tiles, blocks_for(slices, quads ? QUAD : 1)), THREADS, 0, stream>>>(scan, job,
                                                                                             slices);
}

Method *new_back_projection()
{
    return new (std::nothrow) BackProjecting;
}
