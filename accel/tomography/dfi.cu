/* Direct Fourier inversion: transform the projections, weigh their spectra, grid them, transform back, and
 * crop. Apart from the gridding, memory bandwidth bounds it. */
#include "accel/tomography/gridding.cuh"
#include "accel/tomography/spectra.cuh"

namespace
{

constexpr int THREADS = 256;

/* The ramp, and the phase that moves the origin to pixel (side / 2, side / 2). The last frequency is shared
 * with its negative. A block an angle. */
__global__ void weigh(Scan scan, const float *__restrict__ ramp, int length, float2 *spectra, int slices)
{
    View view = scan.views[blockIdx.x];
    /* NOLINTNEXTLINE(bugprone-integer-division): a whole pixel is meant */
    double shift = scan.center + (scan.side / 2 - scan.middle) * (view.cos - view.sin);
    int frequencies = length / 2 + 1;
    for (int j = threadIdx.x; j < frequencies; j += THREADS) {
        double turns = j * (shift / length);
        float weight = j == length / 2 ? ramp[j] / 2 : ramp[j], sine = 0, cosine = 0;
        sincospif(static_cast<float>(2 * (turns - rint(turns))), &sine, &cosine);
#pragma unroll
        for (int lane = 0; lane < QUAD; lane++) {
            int64_t slice = blockIdx.y * QUAD + lane;
            if (slice >= slices)
                break;
            float2 &sample = spectra[(slice * scan.angles + blockIdx.x) * frequencies + j];
            sample = {weight * (sample.x * cosine - sample.y * sine),
                      weight * (sample.x * sine + sample.y * cosine)};
        }
    }
}

/* A block a row. The slice lies around the corners of the transformed grid. */
__global__ void crop(int side, int grid_side, const float *__restrict__ grids,
                     const float *__restrict__ correction, float *slices)
{
    auto wrapped = [=](int index) { return index - side / 2 + (index < side / 2 ? grid_side : 0); };
    const float *from = grids + (int64_t(blockIdx.y) * grid_side + wrapped(blockIdx.x)) * (grid_side + 2);
    float *to = slices + (int64_t(blockIdx.y) * side + blockIdx.x) * side;
    for (int column = threadIdx.x; column < side; column += THREADS)
        to[column] = from[wrapped(column)] * correction[column] * correction[blockIdx.x];
}

class Dfi : public SpectralMethod
{
    int grid_side = 0;
    Gridding gridding;
    DeviceMemory grids, correction;
    CufftPlan inverse;

    lks_status create() override
    {
        grid_side = static_cast<int>(ct_grid_side(&options));
        size_t grid_bytes = sizeof(float) * grid_side * (grid_side + 2);
        TRY(create_spectra(grid_bytes));
        TRY(grids.allocate(group * grid_bytes));
        TRY(gridding.create(scan, length, grid_side));
        TRY(upload_table(ct_correction(&options), scan.side, &correction));
        return inverse.create({FFT_REAL_INVERSE, LKS_F32, 2, {grid_side, grid_side}, group, true, {}, {}});
    }

    void prepare(cudaStream_t stream) override
    {
        gridding.sort_spokes(stream);
    }

    lks_status run(const float *in, float *out, int slices, cudaStream_t stream) override
    {
        TRY(transform(in, slices, stream));
        {
            Stage stage("grid");
            weigh<<<dim3(scan.angles, blocks_for(slices, QUAD)), THREADS, 0, stream>>>(
                scan, ramp.as<float>(), length, spectra.as<float2>(), slices);
            gridding.gather(spectra.as<float2>(), grids.as<float2>(), slices, stream);
        }
        Stage stage("transform grid");
        TRY(inverse.run(grids.as<void>(), grids.as<void>(), stream));
        crop<<<dim3(scan.side, slices), THREADS, 0, stream>>>(scan.side, grid_side, grids.as<float>(),
                                                              correction.as<float>(), out);
        return success();
    }
};

} // namespace

Method *new_dfi()
{
    return new (std::nothrow) Dfi;
}
