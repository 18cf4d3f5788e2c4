/* SART as it is usually written: for each angle, one launch to project, one for the residual and one to
 * update. On a small slice each kernel is shorter than its launch. It also serves slices too large for
 * sart_resident.cu. */
#include "accel/tomography/sart.cuh"

namespace
{

constexpr int WARP = 32, WARPS = 8, THREADS = WARP * WARPS;

/* A warp a ray. */
__global__ void project_view(Scan scan, int angle, float *slices, float *rays)
{
    int bin = blockIdx.x * WARPS + threadIdx.y;
    if (bin >= scan.bins)
        return;
    Patch<int64_t> whole = {
        slices + int64_t(blockIdx.y) * scan.side * scan.side, scan.side, 0, 0, scan.side, scan.side};
    View view = scan.views[angle];
    float sum = ray_sum(scan, view, bin, whole, threadIdx.x, WARP);
    for (int offset = WARP / 2; offset; offset /= 2)
        sum += __shfl_down_sync(~0U, sum, offset);
    if (threadIdx.x == 0)
        rays[int64_t(blockIdx.y) * scan.bins + bin] = sum;
}

__global__ void take_residual(Scan scan, int angle, const float *sinograms, const float *row_sums,
                              float *rays)
{
    int bin = blockIdx.x * THREADS + threadIdx.x;
    if (bin >= scan.bins)
        return;
    int64_t slice = blockIdx.y, ray = int64_t(angle) * scan.bins + bin;
    float &value = rays[slice * scan.bins + bin];
    value = over_sum(sinograms[slice * scan.angles * scan.bins + ray] - value, row_sums[ray]);
}

__global__ void update_view(Scan scan, int angle, const float *rays, float relax, float *slices)
{
    int64_t column = blockIdx.x * WARP + threadIdx.x, row = blockIdx.y * WARPS + threadIdx.y,
            slice = blockIdx.z;
    View view = scan.views[angle];
    if (column >= scan.side || row >= scan.side)
        return;
    float &pixel = slices[(slice * scan.side + row) * scan.side + column];
    float change = correction(scan, view, column - scan.middle, scan.middle - row, rays + slice * scan.bins);
    pixel = constrained(scan, pixel + relax * change);
}

class SartByLaunches : public Method
{
    DeviceMemory row_sums, rays;

    lks_status create() override
    {
        choose_group(scan.bins * sizeof(float));
        TRY(rays.allocate(sizeof(float) * group * scan.bins));
        return row_sums.allocate(sinogram_bytes());
    }

    void prepare(cudaStream_t stream) override
    {
        sum_rows(scan, row_sums.as<float>(), stream);
    }

    lks_status run(const float *in, float *out, int slices, cudaStream_t stream) override
    {
        Stage stage("sart");
        CUDA_TRY(cudaMemsetAsync(out, 0, slices * slice_bytes(), stream), "clearing the slices");
        dim3 block(WARP, WARPS), by_warps(blocks_for(scan.bins, WARPS), slices),
            by_threads(blocks_for(scan.bins, THREADS), slices),
            by_pixels(blocks_for(scan.side, WARP), blocks_for(scan.side, WARPS), slices);
        auto relax = static_cast<float>(options.relax);
        for (int64_t i = 0; i < options.iterations; i++)
            for (int angle = 0; angle < scan.angles; angle++) {
                project_view<<<by_warps, block, 0, stream>>>(scan, angle, out, rays.as<float>());
                take_residual<<<by_threads, THREADS, 0, stream>>>(scan, angle, in, row_sums.as<float>(),
                                                                  rays.as<float>());
                update_view<<<by_pixels, block, 0, stream>>>(scan, angle, rays.as<float>(), relax, out);
            }
        return success();
    }
};

} // namespace

Method *new_sart_by_launches()
{
    return new (std::nothrow) SartByLaunches;
}
