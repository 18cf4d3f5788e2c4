/* SIRT: the residual is the projection's last step, and the update is the back projection's. Everything that
 * an iteration touches belongs to the plan, so plans on several threads share nothing. */
#include "accel/tomography/operators.cuh"

namespace
{

__global__ void fill_with_ones(float *projection, int bins)
{
    int bin = blockIdx.x * blockDim.x + threadIdx.x;
    if (bin < bins)
        projection[bin] = 1;
}

class Sirt : public Method
{
    DeviceMemory workspace, residuals, row_sums, column_sums;

    lks_status create() override
    {
        choose_group(projection_workspace_bytes(scan, 1) + sinogram_bytes());
        TRY(workspace.allocate(projection_workspace_bytes(scan, group)));
        TRY(residuals.allocate(group * sinogram_bytes()));
        TRY(row_sums.allocate(sinogram_bytes()));
        return column_sums.allocate(slice_bytes());
    }

    void prepare(cudaStream_t stream) override
    {
        sum_rows(scan, row_sums.as<float>(), stream);
        fill_with_ones<<<blocks_for(scan.bins, 256), 256, 0, stream>>>(residuals.as<float>(), scan.bins);
        back_project(scan, {residuals.as<float>(), 0, column_sums.as<float>(), nullptr, 0}, 1, stream);
    }

    lks_status run(const float *in, float *out, int slices, cudaStream_t stream) override
    {
        CUDA_TRY(cudaMemsetAsync(out, 0, slices * slice_bytes(), stream), "clearing the slices");
        Projection forward = {out, residuals.as<float>(), workspace.as<void>(), in, row_sums.as<float>()};
        BackProjection back = {residuals.as<float>(), scan.bins, out, column_sums.as<float>(),
                               static_cast<float>(options.relax)};
        for (int64_t i = 0; i < options.iterations; i++) {
            project(scan, forward, slices, stream);
            back_project(scan, back, slices, stream);
        }
        return success();
    }
};

} // namespace

Method *new_sirt()
{
    return new (std::nothrow) Sirt;
}
