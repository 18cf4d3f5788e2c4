/* The wave-optics PSF on the GPU. The way from the lenslets to the sensor along one axis is a matrix P for
 * each phase, so a kernel's field is P_b U P_a'. That is more arithmetic than FFTs would take, but the grid's
 * length is often a large prime, and the products run near the card's peak in double, which bounds the whole.
 * U is even along both axes, so P is folded and U is one quadrant. */
#include "accel/runtime/cublas_status.cuh"
#include "accel/runtime/each.cuh"
#include "accel/runtime/stage.cuh"
#include "common/lightfield/optics.h"
#include "common/options.h"

#include <cuComplex.h>
#include <memory>
#include <new>

namespace
{

const int sum_threads = 1024;

__device__ double2 unit(double angle)
{
    return {cos(angle), sin(angle)};
}

/* What a sample of the lenslets' plane puts that far along the sensor. */
__global__ void find_spread(int64_t length, lf_optics g, double2 *spread)
{
    EACH_INDEX (apart, length) {
        double2 sum = {};
        for (int f = 0; f < length; f++)
            sum = cuCadd(
                sum, unit(lf_travel_angle(&g, f) + 2 * M_PI * double(f * apart % length) / double(length)));
        spread[apart] = {sum.x / double(length), sum.y / double(length)};
    }
}

/* [phases][2 seen + 1][half + 1] */
__global__ void fold_paths(int64_t count, lf_optics g, const double2 *spread, double2 *paths)
{
    EACH_INDEX (i, count) {
        int64_t rest = i;
        int from = take_axis(rest, g.half + 1), to = take_axis(rest, 2 * g.seen + 1) - g.seen;
        int phase = int(rest), length = 2 * g.half + 1;
        double2 right =
            cuCmul(spread[(to - from + length) % length], unit(lf_lenslet_angle(&g, phase, from)));
        double2 left =
            cuCmul(spread[(to + from + length) % length], unit(lf_lenslet_angle(&g, phase, -from)));
        paths[i] = from ? cuCadd(right, left) : right;
    }
}

__global__ void tabulate_field(int64_t count, lf_optics g, const lf_node *nodes, double z, double *table)
{
    EACH_INDEX (i, count)
        lf_debye_field(nodes, g.nodes, z, double(i) / g.table_density, table + 2 * i);
}

__global__ void fill_quadrant(int64_t count, lf_optics g, int quadrant, const double *table, double *field)
{
    EACH_INDEX (i, count)
        lf_interpolate_field(&g, table, int(i / quadrant), int(i % quadrant), field + 2 * i);
}

/* `sensor` is [2 seen + 1][a][2 seen + 1]. Doubles from 0 up are in the order of their bits. */
__global__ void gather_pixels(int64_t count, lf_optics g, int kernels, const double2 *sensor, double *light,
                              unsigned long long *peak)
{
    double brightest = 0;
    int across = 2 * g.seen + 1;
    EACH_INDEX (i, count) {
        int64_t a = i;
        int left = take_axis(a, g.side) * LF_OVERSAMPLING - LF_OVERSAMPLING / 2;
        int top = take_axis(a, g.side) * LF_OVERSAMPLING - LF_OVERSAMPLING / 2;
        double sum = 0;
        for (int64_t v = max(top, 0); v < min(top + LF_OVERSAMPLING, across); v++)
            for (int u = max(left, 0); u < min(left + LF_OVERSAMPLING, across); u++) {
                double2 sample = sensor[(v * kernels + a) * across + u];
                sum += sample.x * sample.x + sample.y * sample.y;
            }
        light[i] = sum;
        brightest = fmax(brightest, sum);
    }
    for (int apart = 16; apart; apart /= 2)
        brightest = fmax(brightest, __shfl_xor_sync(0xFFFFFFFF, brightest, apart));
    if (threadIdx.x % 32 == 0)
        atomicMax(peak, static_cast<unsigned long long>(__double_as_longlong(brightest)));
}

/* A block has a kernel, and adds it up in a fixed order. */
__global__ void __launch_bounds__(sum_threads) scale_kernels(int64_t taps, const double *peak, double *light)
{
    __shared__ double sums[sum_threads];
    double faint = LF_FAINT * *peak, sum = 0;
    light += blockIdx.x * taps;
    for (int64_t i = threadIdx.x; i < taps; i += sum_threads)
        sum += light[i] >= faint ? light[i] : 0;
    sums[threadIdx.x] = sum;
    for (unsigned apart = sum_threads / 2; apart; apart /= 2) {
        __syncthreads();
        if (threadIdx.x < apart)
            sums[threadIdx.x] += sums[threadIdx.x + apart];
    }
    __syncthreads();
    for (int64_t i = threadIdx.x; i < taps; i += sum_threads)
        light[i] = light[i] >= faint ? light[i] / sums[0] : 0;
}

__global__ void store_plane(int64_t count, lf_optics g, const double *light, float *plane)
{
    EACH_INDEX (i, count) {
        int64_t b = i;
        int x = take_axis(b, g.side), y = take_axis(b, g.side), a = take_axis(b, g.n), kernel = 0;
        plane[i] = float(light[lf_computed_tap(&g, int(b), a, y, x, &kernel)]);
    }
}

class Bench
{
  public:
    lf_optics g = {};
    cudaStream_t stream = nullptr;

    ~Bench()
    {
        if (cublas)
            cublasDestroy(cublas);
    }

    lks_status open(const lks_lightfield_optics &o)
    {
        int64_t across = 2 * g.seen + 1, quadrant = g.half + 1, length = 2 * g.half + 1;
        std::unique_ptr<lf_node[]> host_nodes(new (std::nothrow) lf_node[g.nodes]);
        if (!host_nodes)
            return out_of_memory("the Debye integral");
        lf_debye_nodes(&o, g.nodes, host_nodes.get());
        TRY(nodes.upload(host_nodes.get(), g.nodes * sizeof(lf_node)));
        TRY(table.allocate(GREATER(lf_table_entries(&g, g.half), length) * sizeof(double2)));
        TRY(paths.allocate(g.phases * across * quadrant * sizeof(double2)));
        TRY(field.allocate(quadrant * quadrant * sizeof(double2)));
        TRY(halfway.allocate(across * quadrant * sizeof(double2)));
        TRY(sensor.allocate(g.phases * across * across * sizeof(double2)));
        TRY(light.allocate(sizeof(double) * g.kernels * g.side * g.side));
        TRY(peak.allocate(sizeof(double)));
        TRY(cublas_status(cublasCreate(&cublas)));
        TRY(cublas_status(cublasSetStream(cublas, stream)));
        Stage stage("paths");
        TRY(launch_each(find_spread, length, stream, g, table.as<double2>()));
        return launch_each(fold_paths, g.phases * across * quadrant, stream, g, table.as<const double2>(),
                           paths.as<double2>());
    }

    lks_status make_plane(double z, float *plane) const
    {
        int quadrant = lf_field_half(&g, z) + 1;
        {
            Stage stage("field");
            TRY(launch_each(tabulate_field, lf_table_entries(&g, quadrant - 1), stream, g,
                            nodes.as<const lf_node>(), z, table.as<double>()));
            TRY(launch_each(fill_quadrant, int64_t(quadrant) * quadrant, stream, g, quadrant,
                            table.as<const double>(), field.as<double>()));
            CUDA_TRY(cudaMemsetAsync(peak.as<double>(), 0, sizeof(double), stream), "clearing the maximum");
        }
        for (int b = 0; b < g.phases; b++)
            TRY(propagate(b, quadrant));
        Stage stage("scale");
        scale_kernels<<<g.kernels, sum_threads, 0, stream>>>(int64_t(g.side) * g.side, peak.as<double>(),
                                                             light.as<double>());
        return launch_each(store_plane, lf_plane_taps(g.n, g.side), stream, g, light.as<const double>(),
                           plane);
    }

  private:
    DeviceMemory nodes, table, paths, field, halfway, sensor, light, peak;
    cublasHandle_t cublas = nullptr;

    /* The kernels of phases (b, 0) to (b, b). cuBLAS is column-major, so it sees each matrix transposed. */
    lks_status propagate(int b, int quadrant) const
    {
        Stage stage("products");
        const double2 one = {1, 0}, zero = {};
        int across = 2 * g.seen + 1, pitch = g.half + 1, kernels = b + 1;
        TRY(cublas_status(cublasZgemm(cublas, CUBLAS_OP_N, CUBLAS_OP_N, quadrant, across, quadrant, &one,
                                      field.as<double2>(), quadrant,
                                      paths.as<double2>() + int64_t(b) * across * pitch, pitch, &zero,
                                      halfway.as<double2>(), quadrant)));
        TRY(cublas_status(cublasZgemm(cublas, CUBLAS_OP_T, CUBLAS_OP_N, kernels * across, across, quadrant,
                                      &one, paths.as<double2>(), pitch, halfway.as<double2>(), quadrant,
                                      &zero, sensor.as<double2>(), kernels * across)));
        int64_t taps = int64_t(g.side) * g.side;
        return launch_each(gather_pixels, kernels * taps, stream, g, kernels, sensor.as<const double2>(),
                           light.as<double>() + lf_computed_kernel(b, 0) * taps,
                           peak.as<unsigned long long>());
    }
};

} // namespace

lks_status lks_lightfield_cuda_psf(const lks_lightfield_optics *optics, const double *depths, float *psf,
                                   void *stream)
{
    TAKE_OPTIONS(lks_lightfield_optics, optics);
    TRY(lf_check_optics(optics));
    if (!depths || !psf)
        return bad_input("depths or psf is NULL");
    Bench bench;
    bench.stream = static_cast<cudaStream_t>(stream);
    std::unique_ptr<double[]> z(new (std::nothrow) double[optics->planes]);
    if (!z)
        return out_of_memory("the depths");
    CUDA_TRY(
        cudaMemcpyAsync(z.get(), depths, optics->planes * sizeof(double), cudaMemcpyDefault, bench.stream),
        "reading the depths");
    CUDA_TRY(cudaStreamSynchronize(bench.stream), "reading the depths");
    TRY(lf_make_optics(optics, z.get(), &bench.g));
    TRY(bench.open(*optics));
    for (int64_t plane = 0; plane < optics->planes; plane++)
        TRY(bench.make_plane(z[plane], psf + plane * lf_plane_taps(bench.g.n, bench.g.side)));
    return cuda_status(cudaStreamSynchronize(bench.stream), "computing the PSF");
}
