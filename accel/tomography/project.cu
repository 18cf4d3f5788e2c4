/* Forward projection, a ray a thread.
 *
 * The slices are first packed four abreast, once by rows and once by columns, with a zero at each end of a
 * line. Neighbouring rays then read neighbouring memory at every angle, 16 bytes a tap. A block is 32 bins of
 * 8 adjacent angles, whose rays stay close enough to share L1, and L1's bandwidth bounds it. */
#include "accel/tomography/operators.cuh"

namespace
{

constexpr int TILE = 32, DOWN = 8;

__host__ __device__ int64_t packed_elements(const Scan &scan)
{
    return int64_t(scan.side) * (scan.side + 2);
}

/* packed is [slices / LANES][by columns, by rows][side][side + 2]. */
template <int LANES>
__global__ void pack(Scan scan, const float *in, int slices, Lanes<LANES> *packed)
{
    __shared__ Lanes<LANES> tile[TILE][TILE + 1];
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE, across = threadIdx.x;
    for (int down = threadIdx.y; down < TILE; down += DOWN)
        for (int lane = 0; lane < LANES; lane++) {
            int64_t slice = blockIdx.z * LANES + lane;
            bool present = slice < slices && top + down < scan.side && left + across < scan.side;
            tile[down][across].at[lane] =
                present ? in[(slice * scan.side + top + down) * scan.side + left + across] : 0;
        }
    __syncthreads();
    for (int by_rows = 0; by_rows < 2; by_rows++)
        for (int down = threadIdx.y; down < TILE; down += DOWN) {
            int64_t line = (by_rows ? top : left) + down, along = (by_rows ? left : top) + across;
            if (line >= scan.side || along >= scan.side)
                continue;
            auto *to =
                packed + (2 * blockIdx.z + by_rows) * packed_elements(scan) + line * (scan.side + 2) + 1;
            to[along] = by_rows ? tile[down][across] : tile[across][down];
            if (along == 0)
                to[-1] = to[scan.side] = {};
        }
}

template <int LANES>
__global__ void __launch_bounds__(TILE *DOWN) follow_rays(Scan scan, Projection job, int slices)
{
    int angle = blockIdx.x * DOWN + threadIdx.y, bin = blockIdx.y * TILE + threadIdx.x;
    if (angle >= scan.angles || bin >= scan.bins)
        return;
    View view = scan.views[angle];
    const auto *line = static_cast<const Lanes<LANES> *>(job.workspace) +
                       (2 * blockIdx.z + view.by_rows) * packed_elements(scan);
    double start = ray_start(scan, view, bin) + 1, place = 0;
    float sum[LANES] = {};
#pragma unroll 4
    for (int i = 0; i < scan.side; i++, place++, line += scan.side + 2) {
        Taps taps = ray_taps(start, view.slope, place);
        Lanes<LANES> a = {}, b = {};
        if (within(taps.first, scan.side + 1)) {
            a = line[taps.first];
            b = line[taps.first + 1];
        }
        for (int lane = 0; lane < LANES; lane++)
            sum[lane] += fmaf(taps.w1, b.at[lane], taps.w0 * a.at[lane]);
    }
    int64_t ray = int64_t(angle) * scan.bins + bin;
    for (int lane = 0; lane < LANES; lane++) {
        int64_t slice = blockIdx.z * LANES + lane, at = slice * scan.angles * scan.bins + ray;
        float value = sum[lane] * view.length;
        if (slice < slices)
            job.sinograms[at] = job.measured ? over_sum(job.measured[at] - value, job.row_sums[ray]) : value;
    }
}

/* A line with both taps in the slice adds 1 / m. Where one is outside, the other's weight is taken from the
 * pixel's side, so that a grazing ray's tiny sum cancels exactly against the weight that back projection
 * gives it. */
__global__ void add_up_rows(Scan scan, float *row_sums)
{
    int angle = blockIdx.x * DOWN + threadIdx.y, bin = blockIdx.y * TILE + threadIdx.x;
    if (angle >= scan.angles || bin >= scan.bins)
        return;
    View view = scan.views[angle];
    double start = ray_start(scan, view, bin), line = 0, at_edges = 0;
    int inner = 0;
    /* NOLINTNEXTLINE(cert-flp30-c): an integer counts the turns */
    for (int i = 0; i < scan.side; i++, line++) {
        int first = ray_taps(start, view.slope, line).first;
        inner += within(first, scan.side - 1);
        if (first != -1 && first != scan.side - 1)
            continue;
        double along = max(first, 0), column = view.by_rows ? along : line, row = view.by_rows ? line : along;
        Taps taps = pixel_taps(landing(scan, view, column - scan.middle, scan.middle - row), view.gap);
        at_edges += taps.first == bin ? taps.w0 : taps.first + 1 == bin ? taps.w1 : 0;
    }
    row_sums[int64_t(angle) * scan.bins + bin] =
        inner * view.length + static_cast<float>(at_edges) * view.scale;
}

dim3 ray_grid(const Scan &scan, unsigned depth)
{
    return {blocks_for(scan.angles, DOWN), blocks_for(scan.bins, TILE), depth};
}

template <int LANES>
void launch(const Scan &scan, const Projection &job, int slices, cudaStream_t stream)
{
    unsigned tiles = blocks_for(scan.side, TILE), depth = blocks_for(slices, LANES);
    pack<<<dim3(tiles, tiles, depth), dim3(TILE, DOWN), 0, stream>>>(
        scan, job.slices, slices, static_cast<Lanes<LANES> *>(job.workspace));
    follow_rays<LANES><<<ray_grid(scan, depth), dim3(TILE, DOWN), 0, stream>>>(scan, job, slices);
}

class Projecting : public Method
{
    DeviceMemory workspace;

    lks_status create() override
    {
        choose_group(projection_workspace_bytes(scan, 1));
        return workspace.allocate(projection_workspace_bytes(scan, group));
    }

    lks_status run(const float *in, float *out, int slices, cudaStream_t stream) override
    {
        project(scan, {in, out, workspace.as<void>(), nullptr, nullptr}, slices, stream);
        return success();
    }
};

} // namespace

size_t projection_workspace_bytes(const Scan &scan, int slices)
{
    return sizeof(float) * 2 * packed_elements(scan) *
           (use_quads(slices) ? blocks_for(slices, QUAD) * QUAD : slices);
}

void project(const Scan &scan, const Projection &job, int slices, cudaStream_t stream)
{
    Stage stage("project");
    (use_quads(slices) ? launch<QUAD> : launch<1>)(scan, job, slices, stream);
}

void sum_rows(const Scan &scan, float *row_sums, cudaStream_t stream)
{
    add_up_rows<<<ray_grid(scan, 1), dim3(TILE, DOWN), 0, stream>>>(scan, row_sums);
}

Method *new_projection()
{
    return new (std::nothrow) Projecting;
}
