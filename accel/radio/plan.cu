/* The CUDA plans: the choice of a method, the batches, and the last step from planes to the image. */
#include "accel/radio/imager.cuh"
#include "accel/runtime/stage.cuh"
#include "common/options.h"
#include "common/radio/arguments.h"
#include "common/radio/frequencies.h"

struct lks_correlate_cuda {
    lks_correlate_options options = {};
    Correlator correlator;
};

struct lks_sky_image_cuda {
    sky_geometry geometry = {};
    Placement placement;
    std::unique_ptr<Method> method;
    DeviceMemory planes;
};

namespace
{

constexpr int FINISH_WARPS = 8;

/* Shifts, flattens and averages, a warp to a row. The block of the first unit that a batch has of each output
 * plane does them all, in order. */
__global__ void finish_image(sky_geometry g, Layout layout, Batch batch, float *__restrict__ image)
{
    int row = blockIdx.x * FINISH_WARPS + threadIdx.y, product = blockIdx.y, unit = blockIdx.z;
    int channel = batch.units.channel(unit), within = channel % g.average, half = g.size / 2;
    if (row >= g.size || (unit && within))
        return;
    int64_t pixels = g.size * g.size, from = sky_transform_index(g.size, row, half);
    const float *planes = batch.planes + (unit * g.products + product) * pixels + from;
    float *to = image + sky_plane_of(&g, batch.units.image(unit), product, channel) * pixels + row * g.size;
    for (int x = threadIdx.x; x < half; x += 32) {
        float sums[2] = {};
        for (int i = 0; i < min(g.average - within, batch.units.count - unit); i++)
            for (int side = 0; side < 2; side++)
                sums[side] +=
                    planes[i * g.products * pixels + x + side * half] *
                    (g.flatten ? layout.flattening[(channel + i) * pixels + from + x + side * half] : 1);
        for (int side = 0; side < 2; side++)
            to[x + side * half] = sums[1 - side] + (within || g.add ? to[x + side * half] : 0);
    }
}

/* Visibilities are indexed in 32 bits, and lag rows are listed in shared memory. */
bool can_correlate_first(const sky_geometry &g)
{
    return g.support <= CORRELATE_FIRST_SUPPORT && g.accumulate <= CORRELATE_MOST_SAMPLES &&
           g.antennas <= 1 << 14 && g.size <= 2048;
}

/* Picoseconds a unit, fitted on an H100. Only their ratio matters. */
bool correlating_first_is_faster(const sky_geometry &g)
{
    double pixels = double(g.size) * g.size, pairs = double(g.antennas) * g.antennas;
    double samples = double(g.accumulate), width = 2.0 * g.support - 1;
    double staged = samples * g.polarisations * (22 * pixels + 30.0 * g.antennas * g.support);
    double correlating = pairs * g.products * (3 + 0.007 * samples);
    double gridding = pairs * (10 + width * width * (0.25 + 0.16 * g.products));
    double first = correlating + gridding + 12 * g.products * pixels;
    return first < staged;
}

lks_status prepare(lks_correlate_cuda &plan, const lks_correlate_options *options)
{
    TAKE_OPTIONS(lks_correlate_options, options);
    TRY(correlate_check_options(options));
    plan.options = *options;
    return plan.correlator.prepare();
}

lks_status prepare(lks_sky_image_cuda &plan, const lks_sky_image_options *options)
{
    TAKE_OPTIONS(lks_sky_image_options, options);
    sky_geometry &g = plan.geometry;
    TRY(sky_check_options(options, &g));
    bool first = options->method == LKS_SKY_IMAGE_BEST
                     ? can_correlate_first(g) && correlating_first_is_faster(g)
                     : options->method == LKS_SKY_IMAGE_CORRELATE_FIRST;
    if (first && !can_correlate_first(g))
        return failure(LKS_ERROR_UNAVAILABLE, "correlating first takes a support up to 9, 16384 antennas, "
                                              "2048 pixels a side and fewer than 2^24 samples an image");
    TRY(load_kernels(finish_image));
    plan.method = first ? correlate_first_method(g) : staged_method();
    TRY(plan.placement.prepare(g));
    TRY(plan.method->prepare(g));
    if (plan.method->finishes)
        return success();
    return plan.planes.allocate(sizeof(float) * plan.method->batch_units * g.products * g.size * g.size);
}

template <class Plan, class Options>
lks_status create(const Options *options, Plan **result)
{
    if (!result)
        return bad_input("plan is NULL");
    *result = nullptr;
    try {
        auto plan = std::make_unique<Plan>();
        TRY(prepare(*plan, options));
        *result = plan.release();
        return success();
    } catch (const std::bad_alloc &) {
        return out_of_memory("the plan");
    }
}

} // namespace

lks_status lks_correlate_cuda_create(const lks_correlate_options *options, lks_correlate_cuda **plan)
{
    return create(options, plan);
}

lks_status lks_correlate_cuda_run(lks_correlate_cuda *plan, const uint8_t *voltages, int32_t *visibilities,
                                  void *stream)
{
    if (!plan)
        return bad_input("plan is NULL");
    TRY(correlate_check_operands(voltages, visibilities));
    const lks_correlate_options &o = plan->options;
    int inputs = int(o.antennas * o.polarisations), channels = int(o.channels);
    return plan->correlator.run({voltages,
                                 o.channels * inputs,
                                 o.samples,
                                 o.samples,
                                 inputs,
                                 {0, 0, channels, channels},
                                 visibilities,
                                 false},
                                static_cast<cudaStream_t>(stream));
}

void lks_correlate_cuda_destroy(lks_correlate_cuda *plan)
{
    delete plan;
}

lks_status lks_sky_image_cuda_create(const lks_sky_image_options *options, lks_sky_image_cuda **plan)
{
    return create(options, plan);
}

void sky_cuda_use_frequencies(lks_sky_image_cuda *plan, const double *frequencies)
{
    plan->geometry.frequencies = frequencies;
}

lks_status lks_sky_image_cuda_run(lks_sky_image_cuda *plan, const uint8_t *voltages, const double *positions,
                                  const float *gains, const float *taps, float *image, void *stream)
{
    if (!plan)
        return bad_input("plan is NULL");
    const sky_geometry &g = plan->geometry;
    const Layout &layout = plan->placement.layout;
    sky_antennas antennas = {positions, gains, taps};
    TRY(sky_check_operands(voltages, &antennas, image));
    auto *queue = static_cast<cudaStream_t>(stream);
    {
        Stage stage("place antennas");
        TRY(plan->placement.run(g, antennas, *plan->method, queue));
    }
    Batch batch = {voltages + (int64_t)g.first_channel * g.antennas * g.polarisations,
                   {},
                   plan->planes.as<float>(),
                   &plan->placement.side,
                   image};
    for (int64_t first = 0, units = g.images * g.channels; first < units; first += batch.units.count) {
        batch.units = {first / g.channels, int(first % g.channels), g.channels,
                       int(LESSER(plan->method->batch_units, units - first))};
        TRY(plan->method->run(g, layout, batch, queue));
        if (plan->method->finishes)
            continue;
        Stage stage("finish");
        finish_image<<<dim3(parts_of(g.size, FINISH_WARPS), g.products, batch.units.count),
                       dim3(32, FINISH_WARPS), 0, queue>>>(g, layout, batch, image);
        CUDA_TRY(cudaGetLastError(), "finishing the image");
    }
    return success();
}

void lks_sky_image_cuda_destroy(lks_sky_image_cuda *plan)
{
    delete plan;
}
