/* Calls each tuned kernel at the size that docs/performance.md lists, once to warm up and once for a
 * profiler. The words of the command line pick the works whose names start with them. benchmarks/counters.sh
 * builds and runs it. */
#include "must.cuh"

#include <lockstep/fftconv.h>
#include <lockstep/gemm.h>
#include <lockstep/lightfield.h>
#include <lockstep/radio.h>
#include <lockstep/resize.h>
#include <lockstep/tomography.h>

extern "C" {
#include "common/random.h"
#include "fixtures/lightfield/synthetic.h"
}

#include <algorithm>
#include <cmath>
#include <cstring>
#include <cuda_profiler_api.h>
#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>
#include <vector>

namespace
{

constexpr size_t BUFFER_FLOATS = size_t(1) << 31, RANDOM_FLOATS = size_t(1) << 22;

float *in, *out;
const char *current;

template <class Call>
void profile(Call call)
{
    must(call());
    must(cudaDeviceSynchronize());
    must(cudaProfilerStart());
    nvtxRangePushA(current);
    must(call());
    must(cudaDeviceSynchronize());
    nvtxRangePop();
    must(cudaProfilerStop());
}

void resize(int64_t src_width, int64_t src_height, int64_t width, int64_t height, int channels,
            lks_resize_method method)
{
    lks_resize_options o = {sizeof o, src_width, src_height, width, height, channels, LKS_U8, method, {}};
    lks_resize_cuda *plan = nullptr;
    must(lks_resize_cuda_create(&o, &plan));
    profile([=] { return lks_resize_cuda_run(plan, in, 0, out, 0, nullptr); });
    lks_resize_cuda_destroy(plan);
}

void gemm(int64_t n)
{
    lks_gemm_options o = {sizeof o, n, n, n, 1, 0, LKS_F32, 0, 0, {}};
    lks_gemm_cuda *plan = nullptr;
    must(lks_gemm_cuda_create(&o, &plan));
    profile([=] { return lks_gemm_cuda_run(plan, in, 0, in + n * n, 0, nullptr, 0, out, 0, nullptr); });
    lks_gemm_cuda_destroy(plan);
}

void convolve(int64_t side)
{
    lks_fftconv_options o = {sizeof o, {4096, 4096}, {side, side}, 2, LKS_F32, LKS_FFTCONV_SAME, {}};
    lks_fftconv_cuda *plan = nullptr;
    must(lks_fftconv_cuda_create(&o, &plan));
    profile([=] { return lks_fftconv_cuda_run(plan, in, in, out, nullptr); });
    lks_fftconv_cuda_destroy(plan);
}

void lightfield(int64_t frames)
{
    lks_lightfield_options o = {};
    o.size = sizeof o;
    o.frames = frames;
    o.planes = 25;
    o.height = 1273;
    o.width = 1463;
    o.lenslet = 19;
    o.side = 191;
    std::vector<float> psf(o.planes * o.lenslet * o.lenslet * o.side * o.side);
    lf_synthetic_psf(&o, true, 1, psf.data());
    lks_lightfield_cuda *plan = nullptr;
    must(lks_lightfield_cuda_create(&o, psf.data(), nullptr, &plan));
    profile([=] { return lks_lightfield_cuda_project(plan, frames, in, out, nullptr); });
    lks_lightfield_cuda_destroy(plan);
}

void correlate(int64_t antennas)
{
    lks_correlate_options o = {sizeof o, 1000, 128, antennas, 2};
    lks_correlate_cuda *plan = nullptr;
    must(lks_correlate_cuda_create(&o, &plan));
    profile([=] {
        return lks_correlate_cuda_run(plan, reinterpret_cast<uint8_t *>(in), reinterpret_cast<int32_t *>(out),
                                      nullptr);
    });
    lks_correlate_cuda_destroy(plan);
}

/* A station of 100 x 110 m, as in radio.c. */
void sky(bool production)
{
    lks_sky_image_options o = {};
    o.size = sizeof o;
    o.samples = 1000;
    o.antennas = 256;
    o.band = production ? 128 : 90;
    o.polarisations = production ? 2 : 1;
    o.image_size = production ? 128 : 64;
    o.resolution = production ? 1.056 : 1.8;
    o.support = production ? 5 : 1;
    o.f0 = 74e6;
    o.df = 25e3;
    std::vector<double> metres;
    for (int a = 0; a < o.antennas; a++) {
        double radius = sqrt(random_unit(3, a)), angle = 6.283 * random_unit(4, a);
        metres.insert(metres.end(), {50 * radius * cos(angle), 55 * radius * sin(angle), 0});
    }
    double *positions = nullptr;
    must(cudaMalloc(&positions, metres.size() * sizeof(double)));
    must(cudaMemcpy(positions, metres.data(), metres.size() * sizeof(double), cudaMemcpyDefault));
    lks_sky_image_cuda *plan = nullptr;
    must(lks_sky_image_cuda_create(&o, &plan));
    profile([=] {
        return lks_sky_image_cuda_run(plan, reinterpret_cast<uint8_t *>(in), positions, in, nullptr, out,
                                      nullptr);
    });
    lks_sky_image_cuda_destroy(plan);
    must(cudaFree(positions));
}

void tomography(lks_ct_operation operation, int64_t batch = 4, int64_t side = 2048, int64_t angles = 2048)
{
    lks_ct_options o = {sizeof o, batch, side, angles, side, double(side - 1) / 2, 1, 1, operation, {}};
    lks_ct_cuda *plan = nullptr;
    must(lks_ct_cuda_create(&o, &plan));
    profile([=] { return lks_ct_cuda_run(plan, in, nullptr, out, nullptr); });
    lks_ct_cuda_destroy(plan);
}

constexpr struct {
    const char *name;
    void (*run)();
} works[] = {
    {"resize-nearest", [] { resize(512, 512, 8000, 4000, 1, LKS_RESIZE_NEAREST); }},
    {"resize-bilinear", [] { resize(512, 512, 8000, 4000, 1, LKS_RESIZE_BILINEAR); }},
    {"resize-cubic", [] { resize(512, 512, 8000, 4000, 1, LKS_RESIZE_CUBIC); }},
    {"resize-area", [] { resize(512, 512, 8000, 4000, 1, LKS_RESIZE_AREA); }},
    {"resize-to-4k", [] { resize(1920, 1080, 3840, 2160, 3, LKS_RESIZE_BILINEAR); }},
    {"resize-from-8k", [] { resize(7680, 4320, 1920, 1080, 3, LKS_RESIZE_BILINEAR); }},
    {"gemm-2048", [] { gemm(2048); }},
    {"gemm-4096", [] { gemm(4096); }},
    {"gemm-8192", [] { gemm(8192); }},
    {"fftconv-15", [] { convolve(15); }},
    {"fftconv-129", [] { convolve(129); }},
    {"lightfield-1", [] { lightfield(1); }},
    {"lightfield-32", [] { lightfield(32); }},
    {"correlate-256", [] { correlate(256); }},
    {"correlate-255", [] { correlate(255); }},
    {"sky-first", [] { sky(false); }},
    {"sky-production", [] { sky(true); }},
    {"ct-project", [] { tomography(LKS_CT_PROJECT); }},
    {"ct-backproject", [] { tomography(LKS_CT_BACKPROJECT); }},
    {"ct-dfi", [] { tomography(LKS_CT_DFI); }},
    {"ct-sart", [] { tomography(LKS_CT_SART, 1, 256, 360); }},
};

void make_buffers()
{
    std::vector<float> random(RANDOM_FLOATS);
    for (size_t i = 0; i < RANDOM_FLOATS; i++)
        random[i] = float(2 * random_unit(1, i) - 1);
    must(cudaMalloc(&in, BUFFER_FLOATS * sizeof(float)));
    must(cudaMalloc(&out, BUFFER_FLOATS * sizeof(float)));
    must(cudaMemcpy(in, random.data(), RANDOM_FLOATS * sizeof(float), cudaMemcpyDefault));
    for (size_t filled = RANDOM_FLOATS; filled < BUFFER_FLOATS; filled *= 2)
        must(cudaMemcpy(in + filled, in, filled * sizeof(float), cudaMemcpyDefault));
}

} // namespace

int main(int count, char **words)
{
    make_buffers();
    for (const auto &work : works) {
        current = work.name;
        auto picks = [](const char *word) { return strncmp(current, word, strlen(word)) == 0; };
        if (count == 1 || std::any_of(words + 1, words + count, picks))
            work.run();
    }
}
