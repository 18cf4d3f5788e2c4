#include "accel/tomography/spectra.cuh"

#include "accel/tomography/operators.cuh"

namespace
{

constexpr int THREADS = 256;

/* A block a projection. */
__global__ void pad(Scan scan, const float *__restrict__ sinograms, int length, float4 *padded)
{
    int64_t row = int64_t(blockIdx.y) * scan.angles + blockIdx.x;
    auto bin = [&](int k) { return k < scan.bins ? sinograms[row * scan.bins + k] : 0; };
    for (int k = 4 * threadIdx.x; k < length; k += 4 * THREADS)
        padded[(row * length + k) / 4] = {bin(k), bin(k + 1), bin(k + 2), bin(k + 3)};
}

} // namespace

lks_status SpectralMethod::create_spectra(size_t other_bytes)
{
    length = static_cast<int>(ct_padded_bins(&options));
    frequencies = length / 2 + 1;
    size_t bytes = sizeof(float2) * scan.angles * frequencies;
    choose_group(2 * bytes + other_bytes);
    TRY(padded.allocate((use_quads(group) ? blocks_for(group, QUAD) * QUAD : group) * bytes));
    TRY(spectra.allocate(group * bytes));
    TRY(upload_table(ct_ramp(&options), frequencies, &ramp));
    return forward.create(along_bins(FFT_REAL_FORWARD));
}

fft_shape SpectralMethod::along_bins(fft_kind kind) const
{
    return {kind, LKS_F32, 1, {length}, int64_t(group) * scan.angles, false, {}, {}};
}

lks_status SpectralMethod::transform(const float *sinograms, int slices, cudaStream_t stream)
{
    Stage stage("transform projections");
    pad<<<dim3(scan.angles, slices), THREADS, 0, stream>>>(scan, sinograms, length, padded.as<float4>());
    return forward.run(padded.as<void>(), spectra.as<void>(), stream);
}
