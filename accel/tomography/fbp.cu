/* Filtered back projection. The back projection reads the padded rows as they are, so nothing is cropped. */
#include "accel/tomography/operators.cuh"
#include "accel/tomography/spectra.cuh"

namespace
{

constexpr int THREADS = 256;

/* A block a projection. */
__global__ void apply_ramp(const float *__restrict__ ramp, int frequencies, float2 *spectra)
{
    float2 *spectrum = spectra + (int64_t(blockIdx.y) * gridDim.x + blockIdx.x) * frequencies;
    for (int j = threadIdx.x; j < frequencies; j += THREADS)
        spectrum[j] = {spectrum[j].x * ramp[j], spectrum[j].y * ramp[j]};
}

class Fbp : public SpectralMethod
{
    CufftPlan inverse;

    lks_status create() override
    {
        TRY(create_spectra(0));
        return inverse.create(along_bins(FFT_REAL_INVERSE));
    }

    lks_status run(const float *in, float *out, int slices, cudaStream_t stream) override
    {
        TRY(transform(in, slices, stream));
        {
            Stage stage("filter");
            apply_ramp<<<dim3(scan.angles, slices), THREADS, 0, stream>>>(ramp.as<float>(), frequencies,
                                                                          spectra.as<float2>());
            TRY(inverse.run(spectra.as<void>(), padded.as<void>(), stream));
        }
        back_project(scan, {padded.as<float>(), length, out, nullptr, 0}, slices, stream);
        return success();
    }
};

} // namespace

Method *new_fbp()
{
    return new (std::nothrow) Fbp;
}
