/* Direct Fourier inversion: transform the projections, weigh their spectra, grid them, transform back the
 * columns and then the slice's rows, and crop. Apart from the gridding, memory bandwidth bounds it. */
#include "accel/tomography/gridding.cuh"
#include "accel/tomography/spectra.cuh"

namespace
{

constexpr int THREADS = 256;

/* The ramp, and the phase that moves the origin to pixel (side / 2, side / 2). The last frequency is shared
 * with its negative. A block takes one angle of LANES slices, and interleaves them for the gridding. */
template <int LANES>
__global__ void weigh(Scan scan, const float *__restrict__ ramp, int length,
                      const float2 *__restrict__ spectra, float2 *__restrict__ weighed, int slices)
{
    View view = scan.views[blockIdx.x];
    /* NOLINTNEXTLINE(bugprone-integer-division): a whole pixel is meant */
    double shift = scan.center + (scan.side / 2 - scan.middle) * (view.cos - view.sin);
    int frequencies = length / 2 + 1;
    int64_t slice = min(blockIdx.y * LANES + threadIdx.x % LANES, slices - 1);
    const float2 *from = spectra + (slice * scan.angles + blockIdx.x) * frequencies;
    float2 *to = weighed + (int64_t(blockIdx.y) * scan.angles + blockIdx.x) * frequencies * LANES +
                 threadIdx.x % LANES;
#pragma unroll 4
    for (int j = threadIdx.x / LANES; j < frequencies; j += THREADS / LANES) {
        double turns = j * (shift / length);
        float weight = j == length / 2 ? ramp[j] / 2 : ramp[j], sine = 0, cosine = 0;
        sincospif(static_cast<float>(2 * (turns - rint(turns))), &sine, &cosine);
        float2 sample = from[j];
        to[j * LANES] = {weight * (sample.x * cosine - sample.y * sine),
                         weight * (sample.x * sine + sample.y * cosine)};
    }
}

/* A block a row. The slice lies around the ends of the transformed rows. */
__global__ void crop(Scan scan, int grid_side, HalfPlanes rows, const float *__restrict__ correction,
                     float *__restrict__ slices)
{
    int side = scan.side;
    auto wrapped = [=](int index) { return index - side / 2 + (index < side / 2 ? grid_side : 0); };
    const auto *from = reinterpret_cast<const float *>(rows.cells + blockIdx.x * rows.row_step +
                                                       blockIdx.y * rows.slice_step);
    float *to = slices + (int64_t(blockIdx.y) * side + blockIdx.x) * side;
    for (int column = threadIdx.x; column < side; column += THREADS)
        to[column] = constrained(scan, from[wrapped(column)] * correction[column] * correction[blockIdx.x]);
}

class Dfi : public SpectralMethod
{
    int grid_side = 0;
    Gridding gridding;
    DeviceMemory grids, correction;
    HalfPlanes planes = {};
    CufftPlan along_columns, along_rows;

    /* cuFFT wants numbers in the whole of a batch: in the padding, and past the last slice. */
    lks_status clear_grids(cudaStream_t stream) const
    {
        return cuda_status(
            cudaMemsetAsync(planes.cells, 0, sizeof(float2) * grid_side * planes.row_step, stream),
            "clearing the grids");
    }

    lks_status create() override
    {
        grid_side = static_cast<int>(ct_grid_side(&options));
        /* Whole cache lines: the transforms of columns would otherwise share sectors. */
        int64_t pitch = int64_t(blocks_for(grid_side / 2 + 1, 16)) * 16;
        size_t grid_bytes = sizeof(float2) * grid_side * pitch;
        TRY(create_spectra(grid_bytes));
        TRY(grids.allocate(group * grid_bytes));
        planes = {grids.as<float2>(), group * pitch, pitch};
        TRY(clear_grids(cudaStreamPerThread));
        CUDA_TRY(cudaStreamSynchronize(cudaStreamPerThread), "making a plan");
        TRY(gridding.create(scan, length, grid_side));
        TRY(upload_table(ct_correction(&options), scan.side, &correction));
        fft_layout columns = {planes.row_step, 1};
        TRY(along_columns.create(
            {FFT_INVERSE, LKS_F32, 1, {grid_side}, planes.row_step, true, columns, columns}));
        return along_rows.create({FFT_REAL_INVERSE,
                                  LKS_F32,
                                  1,
                                  {grid_side},
                                  int64_t(group) * scan.side,
                                  true,
                                  {1, pitch},
                                  {1, 2 * pitch}});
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
            if (slices < group)
                TRY(clear_grids(stream));
            int lanes = Gridding::lanes_for(slices);
            auto *kernel = lanes > 1 ? weigh<QUAD> : weigh<1>;
            kernel<<<dim3(scan.angles, blocks_for(slices, lanes)), THREADS, 0, stream>>>(
                scan, ramp.as<float>(), length, spectra.as<float2>(), padded.as<float2>(), slices);
            gridding.gather(padded.as<float2>(), planes, slices, stream);
        }
        Stage stage("transform grid");
        HalfPlanes rows = planes;
        rows.cells += (grid_side / 2 - scan.side / 2) * planes.row_step;
        TRY(along_columns.run(planes.cells, planes.cells, stream));
        TRY(along_rows.run(rows.cells, rows.cells, stream));
        crop<<<dim3(scan.side, slices), THREADS, 0, stream>>>(scan, grid_side, rows, correction.as<float>(),
                                                              out);
        return success();
    }
};

} // namespace

Method *new_dfi()
{
    return new (std::nothrow) Dfi;
}
