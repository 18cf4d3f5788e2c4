/* Times the radio library at the benchmark sizes, with no reference run: on data that is in place with a cold
 * cache, and streamed from and to pinned memory. Beside the correlator stands cuBLAS's half-precision product
 * alone, on operands that are already unpacked. benchmarks/radio.sh builds and runs it. */
#include "common/random.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <lockstep/radio.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SAMPLES = 1000, ANTENNAS = 256, CHANNELS = 128, INPUTS = 512, TERMS = 2048, LANES = 3, GULPS = 24 };
enum { VOLTAGE_BYTES = SAMPLES * CHANNELS * INPUTS, MOST_OUTPUT = CHANNELS * INPUTS * INPUTS * 8 };

static const double gulp_milliseconds = 40;

/* A plan with its own stream and buffers. */
typedef struct {
    lks_sky_image_cuda *imager;
    lks_correlate_cuda *correlator;
    cublasHandle_t cublas;
    cudaStream_t stream;
    void *in, *out;
} lane;

static lane lanes[LANES];
static void *station, *spread, *positions, *gains, *rubbish, *host_in, *host_out;

static void must(int error)
{
    if (error) {
        fprintf(stderr, "CUDA or cuBLAS error %d\n", error);
        exit(3);
    }
}

static void must_succeed(lks_status status)
{
    if (status.code) {
        fprintf(stderr, "%s\n", status.message);
        exit(3);
    }
}

static void *upload(const void *host, size_t bytes)
{
    void *device = NULL;
    must(cudaMalloc(&device, bytes));
    must(cudaMemcpy(device, host, bytes, cudaMemcpyDefault));
    return device;
}

static void compute(const lane *l)
{
    float one = 1, zero = 0;
    if (l->imager)
        must_succeed(lks_sky_image_cuda_run(l->imager, l->in, positions, gains, NULL, l->out, l->stream));
    else if (l->correlator)
        must_succeed(lks_correlate_cuda_run(l->correlator, l->in, l->out, l->stream));
    else
        must(cublasGemmStridedBatchedEx(l->cublas, CUBLAS_OP_T, CUBLAS_OP_N, INPUTS, INPUTS, TERMS, &one,
                                        l->in, CUDA_R_16F, TERMS, INPUTS * TERMS, l->in, CUDA_R_16F, TERMS,
                                        INPUTS * TERMS, &zero, l->out, CUDA_R_32F, INPUTS, INPUTS * INPUTS,
                                        CHANNELS, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
}

static int ascending(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* The median, after a warm-up. Overwriting the rubbish empties the cache, and covers the launches' latency.
 */
static void time_in_place(const char *name, const lane *l, int runs)
{
    float times[32];
    cudaEvent_t start, stop;
    must(cudaEventCreate(&start) || cudaEventCreate(&stop));
    compute(l);
    for (int i = 0; i < runs; i++) {
        must(cudaMemsetAsync(rubbish, i, MOST_OUTPUT, l->stream) || cudaEventRecord(start, l->stream));
        compute(l);
        must(cudaEventRecord(stop, l->stream) || cudaEventSynchronize(stop) ||
             cudaEventElapsedTime(&times[i], start, stop));
    }
    qsort(times, runs, sizeof *times, ascending);
    printf("%-34s %8.3f ms, %6.1f x real time\n", name, times[runs / 2], gulp_milliseconds / times[runs / 2]);
}

/* Events on the legacy stream wait for every lane. */
static void time_streamed(size_t in_bytes, size_t out_bytes)
{
    float total = 0;
    cudaEvent_t start, stop;
    must(cudaEventCreate(&start) || cudaEventCreate(&stop) || cudaEventRecord(start, NULL));
    for (int i = 0; i < GULPS; i++) {
        const lane *l = &lanes[i % LANES];
        must(cudaMemcpyAsync(l->in, host_in, in_bytes, cudaMemcpyDefault, l->stream));
        compute(l);
        must(cudaMemcpyAsync(host_out, l->out, out_bytes, cudaMemcpyDefault, l->stream));
    }
    must(cudaEventRecord(stop, NULL) || cudaEventSynchronize(stop) ||
         cudaEventElapsedTime(&total, start, stop));
    printf("%-34s %8.3f ms, %6.1f x real time\n", "  streamed", total / GULPS,
           gulp_milliseconds * GULPS / total);
}

static void time_imager(const char *name, lks_sky_image_options o)
{
    size_t before = 0, after = 0, total = 0, in_bytes = SAMPLES * o.band * ANTENNAS * o.polarisations;
    size_t out_bytes =
        sizeof(float) * o.polarisations * o.polarisations * o.band * o.image_size * o.image_size;
    must(cudaMemGetInfo(&before, &total));
    must_succeed(lks_sky_image_cuda_create(&o, &lanes[0].imager));
    must(cudaMemGetInfo(&after, &total));
    time_in_place(name, lanes, o.method == LKS_SKY_IMAGE_STAGED ? 3 : 21);
    printf("%-34s %8.0f MB\n", "  plan and buffers", (double)(before - after + in_bytes + out_bytes) / 1e6);
    for (int i = 1; i < LANES && !o.method; i++)
        must_succeed(lks_sky_image_cuda_create(&o, &lanes[i].imager));
    if (!o.method)
        time_streamed(in_bytes, out_bytes);
    for (lane *l = lanes; l < lanes + LANES; l->imager = NULL, l++)
        lks_sky_image_cuda_destroy(l->imager);
}

static void time_correlator(const char *name, int64_t antennas)
{
    lks_correlate_options o = {sizeof o, SAMPLES, CHANNELS, antennas, 2};
    for (int i = 0; i < LANES; i++)
        must_succeed(lks_correlate_cuda_create(&o, &lanes[i].correlator));
    time_in_place(name, lanes, 21);
    if (antennas == ANTENNAS)
        time_streamed(VOLTAGE_BYTES, MOST_OUTPUT);
    for (lane *l = lanes; l < lanes + LANES; l->correlator = NULL, l++)
        lks_correlate_cuda_destroy(l->correlator);
}

static void time_cublas(void)
{
    static const uint16_t halves[] = {0, 0x3C00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600, 0x4700}; /* 0 to 7 */
    static uint16_t channel[INPUTS * TERMS];
    for (int i = 0; i < INPUTS * TERMS; i++)
        channel[i] = halves[random_bits(1, i) % 8] | random_bits(2, i) % 2 << 15;
    lane l = {.out = lanes[0].out};
    void *one = upload(channel, sizeof channel);
    must(cublasCreate(&l.cublas) || cudaMalloc(&l.in, CHANNELS * sizeof channel));
    for (int f = 0; f < CHANNELS; f++)
        must(cudaMemcpy((char *)l.in + f * sizeof channel, one, sizeof channel, cudaMemcpyDefault));
    time_in_place("the bare cuBLAS product", &l, 21);
}

/* Random voltages and gains, a station of 100 x 110 m, and one that is spread evenly over a square of 90 m.
 */
static void make_inputs(void)
{
    static double metres[ANTENNAS][3], square[ANTENNAS][3];
    static float factors[CHANNELS * INPUTS * 2];
    for (int a = 0; a < ANTENNAS; a++) {
        double radius = sqrt(random_unit(3, a)), angle = 6.283 * random_unit(4, a);
        metres[a][0] = 50 * radius * cos(angle);
        metres[a][1] = 55 * radius * sin(angle);
        square[a][0] = 90 * random_unit(3, a);
        square[a][1] = 90 * random_unit(4, a);
    }
    for (int i = 0; i < CHANNELS * INPUTS * 2; i++)
        factors[i] = (float)random_unit(5, i);
    positions = station = upload(metres, sizeof metres);
    spread = upload(square, sizeof square);
    gains = upload(factors, sizeof factors);
    must(cudaMallocHost(&host_in, VOLTAGE_BYTES) || cudaMallocHost(&host_out, MOST_OUTPUT) ||
         cudaMalloc(&rubbish, MOST_OUTPUT));
    for (int i = 0; i < VOLTAGE_BYTES / 8; i++)
        ((uint64_t *)host_in)[i] = random_bits(6, i);
    for (lane *l = lanes; l < lanes + LANES; l++) {
        l->in = upload(host_in, VOLTAGE_BYTES);
        must(cudaStreamCreate(&l->stream) || cudaMalloc(&l->out, MOST_OUTPUT));
    }
}

/* In place only. */
static void time_variation(const char *name, lks_sky_image_options o, void *layout)
{
    positions = layout;
    must_succeed(lks_sky_image_cuda_create(&o, &lanes[0].imager));
    time_in_place(name, lanes, 21);
    lks_sky_image_cuda_destroy(lanes[0].imager);
    lanes[0].imager = NULL;
    positions = station;
}

static void time_variations(lks_sky_image_options production)
{
    lks_sky_image_options o = production;
    o.f0 = 40e6;
    time_variation("production, spread, 40 MHz", o, spread);
    o = production, o.samples = 999, o.band = 127, o.antennas = 248;
    time_variation("999 x 127 x 248 antennas", o, station);
    o.antennas = 255;
    time_variation("999 x 127 x 255 antennas", o, station);
    o = production, o.image_size = 126;
    time_variation("production, 126 pixels", o, station);
    for (o = production, o.support = 3; o.support <= 7; o.support += 4)
        time_variation(o.support == 3 ? "production, support 3" : "production, support 7", o, station);
}

int main(void)
{
    setvbuf(stdout, NULL, _IONBF, 0);
    make_inputs();
    lks_sky_image_options first = {.size = sizeof first,
                                   .samples = SAMPLES,
                                   .band = 90,
                                   .antennas = ANTENNAS,
                                   .polarisations = 1,
                                   .image_size = 64,
                                   .resolution = 1.8,
                                   .f0 = 74e6,
                                   .df = 25e3},
                          production = first;
    production.band = CHANNELS;
    production.polarisations = 2;
    production.image_size = 128;
    production.resolution = 1.056;
    production.support = 5;
    time_imager("first", first);
    time_imager("production", production);
    time_variations(production);
    first.method = production.method = LKS_SKY_IMAGE_STAGED;
    time_imager("first, staged", first);
    time_imager("production, staged", production);
    time_correlator("correlate", ANTENNAS);
    time_correlator("correlate, 255 antennas", ANTENNAS - 1);
    time_cublas();
    return 0;
}
