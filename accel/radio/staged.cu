/* The direct imager in stages, each a pass over memory: load, clear, grid, inverse FFT, cross-multiply and
 * reduce. Its cost grows with samples x pixels and hardly with antennas, so it wins for short integrations
 * and very large arrays. Memory bandwidth bounds it. */
#include "accel/radio/imager.cuh"
#include "accel/runtime/cufft_plan.cuh"
#include "accel/runtime/stage.cuh"

namespace
{

constexpr int64_t WORKSPACE_BYTES = 1 << 30;
constexpr int THREADS = 256, GRIDS_A_THREAD = 8;

/* Up to `samples` samples of each unit of a batch, from its sample `first`. blockIdx.z is always the unit. */
struct Pass {
    sky_geometry g;
    Layout layout;
    Batch batch;
    int64_t first;
    int samples;
    float2 *loaded;  /* [units][samples][polarisations][antennas], in the layout's order, with their gains */
    float2 *fields;  /* [units][samples][polarisations][size][size] */
    float *products; /* [units][samples][products][size][size] */
    float *autos;    /* [units][products][antennas] */
    float *beams;    /* [units][antennas][2][size]: each kernel's squared transform along y and x */
    double *sums;    /* as the batch's planes */

    __device__ int64_t unit_base() const
    {
        return (int64_t)blockIdx.z * samples;
    }
    __device__ int64_t channel() const
    {
        return batch.units.channel(blockIdx.z);
    }
    __device__ const int *starts() const
    {
        return layout.starts + channel() * (layout.rows + 1);
    }
};

__device__ int thread_index()
{
    return blockIdx.x * THREADS + threadIdx.x;
}

__device__ float product_of(int product, float2 x, float2 y)
{
    float2 xy = times(product == 1 ? y : x, conjugate(product == 0 ? x : y));
    return product == 3 ? xy.y : xy.x;
}

/* Samples past the end of an integration become zeros. */
__global__ void load(Pass pass)
{
    const sky_geometry &g = pass.g;
    int place = thread_index();
    if (place >= pass.starts()[pass.layout.rows])
        return;
    const Placed &placed = pass.layout.placed[pass.channel() * g.antennas + place];
    int64_t image = pass.batch.units.image(blockIdx.z), sample = pass.first + blockIdx.y;
    int64_t at = ((image * g.accumulate + sample) * g.band + pass.channel()) * g.antennas + placed.antenna;
    for (int p = 0; p < g.polarisations; p++) {
        int byte = sample < sky_samples_in(&g, image) ? pass.batch.voltages[at * g.polarisations + p] : 0;
        pass.loaded[((pass.unit_base() + blockIdx.y) * g.polarisations + p) * g.antennas + place] =
            times(placed.gain[p], {float(((byte >> 4) ^ 8) - 8), float(((byte & 15) ^ 8) - 8)});
    }
}

/* A thread gathers for one cell of several grids, and writes only where an antenna reaches. */
__global__ void grid(Pass pass)
{
    const sky_geometry &g = pass.g;
    int cell = thread_index(), y = cell / g.size, x = cell % g.size, k = g.support;
    if (y >= g.size)
        return;
    int count = min(GRIDS_A_THREAD, pass.samples * g.polarisations - int(blockIdx.y) * GRIDS_A_THREAD);
    int64_t first = pass.unit_base() * g.polarisations + blockIdx.y * GRIDS_A_THREAD;
    int64_t base = pass.channel() * g.antennas;
    float2 sums[GRIDS_A_THREAD] = {};
    bool reached = false;
    for (int a = pass.starts()[y], end = pass.starts()[y + k]; a < end; a++) {
        const Placed &placed = pass.layout.placed[base + a];
        unsigned across = x + k - 1 - placed.column;
        if (across >= k)
            continue;
        const float *taps = pass.layout.taps + (base + a) * 2 * k;
        float weight = taps[y + k - 1 - placed.row] * taps[k + across];
        reached = true;
#pragma unroll
        for (int i = 0; i < GRIDS_A_THREAD; i++) {
            float2 v = i < count ? pass.loaded[(first + i) * g.antennas + a] : float2{};
            sums[i] = {sums[i].x + weight * v.x, sums[i].y + weight * v.y};
        }
    }
#pragma unroll
    for (int i = 0; i < GRIDS_A_THREAD; i++)
        if (reached && i < count)
            pass.fields[(first + i) * g.size * g.size + cell] = sums[i];
}

/* Two pixels a thread. */
__global__ void cross_multiply(Pass pass)
{
    const sky_geometry &g = pass.g;
    int64_t pairs = g.size * g.size / 2, sample = pass.unit_base() + blockIdx.y;
    if (thread_index() >= pairs)
        return;
    auto *field = reinterpret_cast<const float4 *>(pass.fields) + sample * g.polarisations * pairs;
    float4 x = field[thread_index()], y = field[(g.polarisations - 1) * pairs + thread_index()];
    for (int k = 0; k < g.products; k++)
        reinterpret_cast<float2 *>(pass.products)[(sample * g.products + k) * pairs + thread_index()] = {
            product_of(k, {x.x, x.y}, {y.x, y.y}), product_of(k, {x.z, x.w}, {y.z, y.w})};
}

/* What each antenna adds to the image by itself is its power times its beam. */
__global__ void measure_autos(Pass pass)
{
    const sky_geometry &g = pass.g;
    int count = pass.starts()[pass.layout.rows], i = thread_index(), a = blockIdx.y;
    for (; a < count; a += gridDim.y) {
        if (i < g.products) {
            const float2 *v = pass.loaded + pass.unit_base() * g.polarisations * g.antennas + a;
            double sum = 0;
            for (int t = 0; t < pass.samples; t++, v += g.polarisations * g.antennas)
                sum += product_of(i, v[0], v[(g.polarisations - 1) * g.antennas]);
            pass.autos[((int64_t)blockIdx.z * g.products + i) * g.antennas + a] = float(sum);
        }
        if (i >= 2 * g.size || pass.first)
            continue;
        const float *taps =
            pass.layout.taps + ((pass.channel() * g.antennas + a) * 2 + i / g.size) * g.support;
        float2 sum = {}, turn;
        for (int t = 0; t < g.support; t++) {
            sincospif(2.0F * (t * i % g.size) / g.size, &turn.y, &turn.x);
            sum = {sum.x + taps[t] * turn.x, sum.y + taps[t] * turn.y};
        }
        pass.beams[((int64_t)blockIdx.z * g.antennas + a) * 2 * g.size + i] = product_of(0, sum, sum);
    }
}

/* blockIdx.y is the product. */
__global__ void reduce(Pass pass)
{
    const sky_geometry &g = pass.g;
    int64_t pixels = g.size * g.size, plane = (int64_t)blockIdx.z * g.products + blockIdx.y;
    int pixel = thread_index();
    if (pixel >= pixels)
        return;
    const float *product = pass.products + (pass.unit_base() * g.products + blockIdx.y) * pixels + pixel;
    double sum = pass.first ? pass.sums[plane * pixels + pixel] : 0;
#pragma unroll 16
    for (int t = 0; t < pass.samples; t++)
        sum += product[t * g.products * pixels];
    for (int a = 0, count = g.remove_autos ? pass.starts()[pass.layout.rows] : 0; a < count; a++) {
        const float *beam = pass.beams + ((int64_t)blockIdx.z * g.antennas + a) * 2 * g.size;
        sum -= pass.autos[plane * g.antennas + a] * beam[pixel / g.size] * beam[g.size + pixel % g.size];
    }
    if (pass.first + pass.samples < g.accumulate)
        pass.sums[plane * pixels + pixel] = sum;
    else
        pass.batch.planes[plane * pixels + pixel] = float(sum);
}

class Staged : public Method
{
  public:
    lks_status prepare(const sky_geometry &g) override
    {
        int64_t pixels = g.size * g.size, plane_bytes = g.products * pixels * 4;
        int64_t loaded_bytes = g.polarisations * g.antennas * 8, field_bytes = g.polarisations * pixels * 8;
        int64_t beam_bytes = g.remove_autos ? (int64_t)g.antennas * 2 * g.size * 4 : 0;
        int64_t sample_bytes = loaded_bytes + field_bytes + plane_bytes;
        int64_t passes = parts_of(g.accumulate, LESSER(GREATER(WORKSPACE_BYTES / sample_bytes, 1), 32768));
        samples = int(parts_of(g.accumulate, passes));
        choose_batch(g, samples * sample_bytes + beam_bytes + 3 * plane_bytes, WORKSPACE_BYTES);

        int64_t units = batch_units;
        TRY(load_kernels(load, grid, cross_multiply, measure_autos, reduce));
        TRY(loaded.allocate(units * samples * loaded_bytes));
        TRY(fields.allocate(units * samples * field_bytes));
        TRY(products.allocate(units * samples * plane_bytes));
        TRY(autos.allocate(units * g.products * g.antennas * 4));
        TRY(beams.allocate(units * beam_bytes));
        TRY(sums.allocate(passes > 1 ? units * 2 * plane_bytes : 0));
        return fft.create(
            {FFT_INVERSE, LKS_F32, 2, {g.size, g.size}, units * samples * g.polarisations, true, {}, {}});
    }

    lks_status run(const sky_geometry &g, const Layout &layout, const Batch &batch,
                   cudaStream_t stream) const override
    {
        Pass pass = {g,
                     layout,
                     batch,
                     0,
                     samples,
                     loaded.as<float2>(),
                     fields.as<float2>(),
                     products.as<float>(),
                     autos.as<float>(),
                     beams.as<float>(),
                     sums.as<double>()};
        int64_t pixels = g.size * g.size, grids = samples * g.polarisations;
        auto launch = [&](const char *name, void (*kernel)(Pass), int64_t threads, int64_t rows) {
            Stage stage(name);
            kernel<<<dim3(parts_of(threads, THREADS), rows, batch.units.count), THREADS, 0, stream>>>(pass);
            return cuda_status(cudaGetLastError(), "launching the staged imager");
        };
        TRY(batch.placing->join(stream));
        for (; pass.first < g.accumulate; pass.first += samples) {
            TRY(launch("load", load, g.antennas, samples));
            {
                Stage stage("clear");
                CUDA_TRY(cudaMemsetAsync(pass.fields, 0, batch.units.count * grids * pixels * 8, stream),
                         "clearing the grids");
            }
            TRY(launch("grid", grid, pixels, parts_of(grids, GRIDS_A_THREAD)));
            {
                Stage stage("inverse FFT");
                TRY(fft.run(pass.fields, pass.fields, stream));
            }
            TRY(launch("cross-multiply", cross_multiply, pixels / 2, samples));
            if (g.remove_autos)
                TRY(launch("autocorrelate", measure_autos, 2 * g.size, LESSER(g.antennas, 1024)));
            TRY(launch("reduce", reduce, pixels, g.products));
        }
        return success();
    }

  private:
    int samples = 0;
    DeviceMemory loaded, fields, products, autos, beams, sums;
    CufftPlan fft;
};

} // namespace

std::unique_ptr<Method> staged_method()
{
    return std::make_unique<Staged>();
}
