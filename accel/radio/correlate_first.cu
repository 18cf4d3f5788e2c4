/* The imager that correlates first: visibilities, gridded at their lags, and one real FFT for each plane. */
#include "accel/radio/baselines.cuh"
#include "accel/radio/strips.cuh"
#include "accel/runtime/cufft_plan.cuh"
#include "accel/runtime/stage.cuh"

namespace
{

constexpr int64_t WORKSPACE_BYTES = 768 << 20;
constexpr int FOLD_THREADS = 128;

/* Adds the half plane of lags at one cell of the periodic grid, from every band that covers it. */
template <int Support, int Products>
__device__ void add_half_plane(const float2 *sums, int size, int height, int y, float sign,
                               float2 (&to)[Products])
{
    constexpr int REACH = Support - 1, ROWS = BAND_ROWS<Support>, DEPTH = BAND_DEPTH<Support>;
    int row = y + REACH;
    while (row >= size)
        row -= size;
    for (; row < height + 2 * REACH; row += size)
#pragma unroll
        for (int earlier = 0; earlier * ROWS < DEPTH; earlier++) {
            int band = row / ROWS - earlier, within = row - band * ROWS;
            if (band < 0 || band * ROWS >= height || within >= DEPTH)
                continue;
#pragma unroll
            for (int k = 0; k < Products; k++) {
                float2 part = sums[((band * DEPTH + within) * Products + k) * size];
                to[k] = {to[k].x + part.x, to[k].y + sign * part.y};
            }
        }
}

/* Adds the conjugate half, to make the [size][size / 2 + 1] input of each plane's FFT. */
template <int Support, int Products>
__global__ void fold_lags(int size, Layout layout, Units units, Bands bands, float2 *lags)
{
    int width = size / 2 + 1, cell = blockIdx.x * FOLD_THREADS + threadIdx.x, y = cell / width,
        x = cell % width;
    if (y >= size)
        return;
    int unit = blockIdx.y, height = layout.occupied[units.channel(unit)].y;
    const float2 *sums = bands.sums + (int64_t)unit * bands.count * BAND_DEPTH<Support> * Products * size;
    float2 lag[Products] = {};
    add_half_plane<Support>(sums + x, size, height, y, 1, lag);
    add_half_plane<Support>(sums + wrap(-x, size), size, height, wrap(-y, size), -1, lag);
    for (int k = 0; k < Products; k++)
        lags[((int64_t)unit * Products + k) * size * width + cell] = lag[k];
}

struct Kernels {
    decltype(&grid_baselines<1, 1>) grid;
    decltype(&fold_lags<1, 1>) fold;
};

template <int Support = CORRELATE_FIRST_SUPPORT>
Kernels kernels_for(const sky_geometry &g)
{
    if constexpr (Support > 1)
        if (g.support < Support)
            return kernels_for<Support - 2>(g);
    return g.products == 1 ? Kernels{grid_baselines<Support, 1>, fold_lags<Support, 1>}
                           : Kernels{grid_baselines<Support, 4>, fold_lags<Support, 4>};
}

/* What the two ways of gridding share: the visibilities before it, and cuFFT after it. */
class CorrelateFirst : public Method
{
  protected:
    /* Chooses the batch, given the bytes that gridding needs for a unit. */
    lks_status prepare_ends(const sky_geometry &g, int64_t grid_bytes, bool with_fft)
    {
        int64_t matrix_bytes = matrix_elements(g.antennas * g.polarisations, true) * 8;
        int64_t lag_bytes = (int64_t)g.products * g.size * (g.size / 2 + 1) * 8;
        choose_batch(g, matrix_bytes + grid_bytes + 3 * lag_bytes, WORKSPACE_BYTES);
        TRY(correlator.prepare());
        TRY(visibilities.allocate(batch_units * matrix_bytes));
        if (!with_fft)
            return success();
        TRY(lags.allocate(batch_units * lag_bytes));
        return fft.create(
            {FFT_REAL_INVERSE, LKS_F32, 2, {g.size, g.size}, batch_units * g.products, false, {}, {}});
    }

    /* What is queued after it may read the layout. */
    lks_status correlate(const sky_geometry &g, const Batch &batch, cudaStream_t stream) const
    {
        Stage stage("correlate");
        int inputs = g.antennas * g.polarisations;
        TRY(correlator.run({batch.voltages, (int64_t)g.band * inputs, g.samples, g.accumulate, inputs,
                            batch.units, visibilities.as<int32_t>(), true},
                           stream));
        return batch.placing->join(stream);
    }

    lks_status transform(const Batch &batch, cudaStream_t stream) const
    {
        CUDA_TRY(cudaGetLastError(), "gridding the visibilities");
        Stage stage("inverse FFT");
        return fft.run(lags.as<void>(), batch.planes, stream);
    }

    DeviceMemory visibilities, lags;

  private:
    Correlator correlator;
    CufftPlan fft;
};

class InBands : public CorrelateFirst
{
  public:
    lks_status prepare(const sky_geometry &g) override
    {
        int rows = g.size + g.support - 1;
        bands.count = int(parts_of(rows, band_rows(g.support)));
        int64_t band_bytes = (int64_t)bands.count * band_depth(g.support) * g.products * g.size * 8;
        TRY(prepare_ends(g, band_bytes, true));
        kernels = kernels_for(g);
        shared_bytes = (rows + 1) * sizeof(int);
        TRY(sums.allocate(batch_units * band_bytes));
        bands.sums = sums.as<float2>();
        return load_kernels(kernels.grid, kernels.fold);
    }

    lks_status run(const sky_geometry &g, const Layout &layout, const Batch &batch,
                   cudaStream_t stream) const override
    {
        TRY(correlate(g, batch, stream));
        {
            Stage stage("grid");
            kernels.grid<<<dim3(batch.units.count, bands.count, parts_of(g.size, LAG_THREADS)), LAG_THREADS,
                           shared_bytes, stream>>>(g, layout, batch.units, visibilities.as<int2>(), bands);
        }
        {
            Stage stage("fold");
            kernels.fold<<<dim3(parts_of(g.size * (g.size / 2 + 1), FOLD_THREADS), batch.units.count),
                           FOLD_THREADS, 0, stream>>>(g.size, layout, batch.units, bands, lags.as<float2>());
        }
        return transform(batch, stream);
    }

  private:
    Kernels kernels = {};
    size_t shared_bytes = 0;
    Bands bands = {};
    DeviceMemory sums;
};

class InStrips : public CorrelateFirst
{
  public:
    lks_status prepare(const sky_geometry &g) override
    {
        TRY(reader.prepare(g));
        finishes = reader.finishes;
        TRY(prepare_ends(g, StripGridder::unit_bytes(g), !reader.transforms));
        return gridder.prepare(g, batch_units);
    }

    void study(const sky_geometry &g, const Layout &layout, cudaStream_t stream) const override
    {
        gridder.indexer.run(g, layout, stream);
    }

    lks_status run(const sky_geometry &g, const Layout &layout, const Batch &batch,
                   cudaStream_t stream) const override
    {
        TRY(correlate(g, batch, stream));
        {
            Stage stage("grid");
            gridder.grid(g, layout, batch.units, visibilities.as<int2>(), stream);
        }
        if (reader.transforms) {
            Stage stage("inverse FFT");
            reader.transform(g, gridder.strips, batch, stream);
            return cuda_status(cudaGetLastError(), "gridding the visibilities");
        }
        {
            Stage stage("fold");
            reader.fold(g, gridder.strips, batch.units, lags.as<float2>(), stream);
        }
        return transform(batch, stream);
    }

  private:
    StripGridder gridder;
    StripReader reader;
};

} // namespace

std::unique_ptr<Method> correlate_first_method(const sky_geometry &g)
{
    if (StripGridder::takes(g))
        return std::make_unique<InStrips>();
    return std::make_unique<InBands>();
}
