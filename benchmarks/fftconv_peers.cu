/* Lockstep's CUDA convolution with mode=same, beside a copy of x, and beside NPP's filter for a small h or
 * bare cuFFT for a large one. The peers are spared the edges: NPP makes only the valid part, and cuFFT is
 * given padded arrays and h's spectrum, and crops nothing. */
#include "accel/peers/npp_context.cuh"
#include "accel/runtime/cufft_plan.cuh"
#include "accel/runtime/each.cuh"
#include "benchmarks/cold_timer.cuh"

#include <cmath>
#include <cuComplex.h>
#include <lockstep/fftconv.h>
#include <nppi_filtering_functions.h>

namespace
{

struct Work {
    int rank, side, taps;

    size_t elements(int64_t length) const
    {
        return size_t(pow(double(length), rank));
    }

    lks_fftconv_cuda *plan(lks_type type, lks_fftconv_kernel kernel) const
    {
        lks_fftconv_options o = {
            sizeof o, {side, side, side}, {taps, taps, taps}, rank, type, LKS_FFTCONV_SAME, kernel};
        lks_fftconv_cuda *made = nullptr;
        must(lks_fftconv_cuda_create(&o, &made));
        return made;
    }
};

const Work works[] = {{2, 4096, 3},   {2, 4096, 5},  {2, 4096, 7},   {2, 4095, 3},
                      {2, 4097, 7},   {2, 4096, 15}, {2, 4096, 129}, {2, 4099, 131},
                      {2, 4001, 127}, {3, 256, 31},  {3, 257, 33},   {3, 251, 29}};

__global__ void multiply(int64_t count, int64_t frequencies, const float2 *h, float2 *spectra)
{
    EACH_INDEX (i, frequencies)
        for (int64_t at = i; at < count * frequencies; at += frequencies)
            spectra[at] = cuCmulf(spectra[at], h[i]);
}

__global__ void square_errors(int64_t count, const float *y, const double *truth, double *sums)
{
    double error = 0, size = 0;
    EACH_INDEX (i, count) {
        error += (y[i] - truth[i]) * (y[i] - truth[i]);
        size += truth[i] * truth[i];
    }
    atomicAdd(sums, error);
    atomicAdd(sums + 1, size);
}

/* Relative to cuFFT's result in double, from the same noise. */
double rms_error(const Work &w, const Buffer<float> &y)
{
    const Buffer<double> x(y.count), h(w.elements(w.taps)), truth(y.count), sums(2);
    fill_with_noise(x, -1, 1);
    fill_with_noise(h, -1, 1);
    fill_with_noise(sums, 0, 0);
    lks_fftconv_cuda *plan = w.plan(LKS_F64, LKS_FFTCONV_KERNEL_WHOLE);
    must(lks_fftconv_cuda_run(plan, x.data, h.data, truth.data, nullptr));
    square_errors<<<256, 256>>>(int64_t(y.count), y.data, truth.data, sums.data);
    const std::vector<double> total = sums.on_host();
    lks_fftconv_cuda_destroy(plan);
    return sqrt(total[0] / total[1]);
}

double time_cufft(const Work &w, int64_t length, int64_t tiles)
{
    const int64_t frequencies = int64_t(w.elements(length)) / length * (length / 2 + 1);
    const Buffer<float> x(tiles * w.elements(length)), y(x.count), h(2 * frequencies);
    const Buffer<float2> spectra(tiles * frequencies);
    fill_with_noise(x, -1, 1);
    fill_with_noise(h, -1, 1);
    fft_shape shape = {};
    shape.type = LKS_F32;
    shape.rank = w.rank;
    shape.batch = tiles;
    std::fill_n(shape.n, w.rank, length);
    CufftPlan forward, inverse;
    shape.kind = FFT_REAL_FORWARD;
    must(forward.create(shape));
    shape.kind = FFT_REAL_INVERSE;
    must(inverse.create(shape));
    return cold_microseconds([&] {
        must(forward.run(x.data, spectra.data, nullptr));
        multiply<<<unsigned((frequencies + 255) / 256), 256>>>(
            tiles, frequencies, reinterpret_cast<float2 *>(h.data), spectra.data);
        must(inverse.run(spectra.data, y.data, nullptr));
    });
}

/* The best of the lengths that suit cuFFT: in tiles, or whole. */
double time_best_cufft(const Work &w)
{
    double best = INFINITY;
    for (int length : w.rank == 2 ? std::vector<int>{256, 512, 1024, 4320} : std::vector<int>{288, 320}) {
        int step = length - w.taps + 1,
            tiles = length >= w.side + w.taps / 2 ? 1 : (w.side + step - 1) / step;
        best = fmin(best, time_cufft(w, length, int64_t(w.elements(tiles))));
    }
    return best;
}

double time_npp(const Work &w, const float *x, const float *h, float *y)
{
    NppStreamContext context;
    must(npp_context(nullptr, &context));
    const int pitch = w.side * int(sizeof(float)), valid = w.side - w.taps + 1;
    return cold_microseconds([&] {
        require(nppiFilter_32f_C1R_Ctx(x, pitch, y, pitch, {valid, valid}, h, {w.taps, w.taps},
                                       {w.taps - 1, w.taps - 1}, context) >= NPP_SUCCESS,
                "NPP refused the filter");
    });
}

size_t free_bytes()
{
    size_t left = 0, all = 0;
    must(cudaMemGetInfo(&left, &all));
    return left;
}

void compare(const Work &w)
{
    const Buffer<float> x(w.elements(w.side)), h(w.elements(w.taps)), y(x.count);
    fill_with_noise(x, -1, 1);
    fill_with_noise(h, -1, 1);
    const bool small = w.taps < 10;
    const double copy = cold_microseconds(
        [&] { must(cudaMemcpyAsync(y.data, x.data, x.count * sizeof(float), cudaMemcpyDeviceToDevice)); });
    const double theirs = small ? time_npp(w, x.data, h.data, y.data) : time_best_cufft(w);
    const size_t before = free_bytes();
    lks_fftconv_cuda *plan = w.plan(LKS_F32, LKS_FFTCONV_KERNEL_BEST);
    const size_t held = before - free_bytes();
    const double ours =
        cold_microseconds([&] { must(lks_fftconv_cuda_run(plan, x.data, h.data, y.data, nullptr)); });
    must(lks_fftconv_cuda_keep_h(plan, h.data, nullptr));
    const double kept =
        cold_microseconds([&] { must(lks_fftconv_cuda_run(plan, x.data, nullptr, y.data, nullptr)); });
    lks_fftconv_cuda_destroy(plan);
    const double error = rms_error(w, y);
    printf("%4d^%d with %3d^%d: Lockstep %5.1f us, %5.1f with h kept; %-5s %5.1f; a copy %4.1f; plan %3.0f "
           "MB; rms error %.1e\n",
           w.side, w.rank, w.taps, w.rank, ours, kept, small ? "NPP" : "cuFFT", theirs, copy,
           double(held) / 1e6, error);
    require(error < 1e-6, "the result is wrong");
}

} // namespace

int main()
{
    for (const Work &w : works)
        compare(w);
}
