/* Each step of conditioning is a kernel or two over the whole group. Sorting the columns for ring removal
 * costs the most; the rest is a few passes over memory. */
#include "accel/tomography/conditioner.cuh"

#include "common/tomography/conditioning.h"

namespace
{

constexpr int WARP = 32, THREADS = 256, SORTERS = 512;
constexpr int MOST_SHARED_KEYS = 6144; /* the 48 KB that a block gets without asking */

__global__ void reduce_angles(const double *theta, int angles, double period, double *reduced)
{
    int angle = blockIdx.x * THREADS + threadIdx.x;
    if (angle < angles)
        reduced[angle] = ct_reduced_angle(degrees_of(theta, angle, angles), period);
}

/* A warp an angle. It looks at all the others for its neighbours, which for a scan's few thousand is quicker
 * than a sort. */
__global__ void weigh_angles(const double *reduced, int angles, double period, float *weights)
{
    int angle = blockIdx.x * (THREADS / WARP) + threadIdx.x / WARP, sharers = 0;
    if (angle >= angles)
        return;
    double ahead = period, behind = period;
    for (int other = threadIdx.x % WARP; other < angles; other += WARP) {
        double gap = reduced[other] - reduced[angle];
        gap += gap < 0 ? period : 0;
        bool same = gap <= CT_SAME_ANGLE || period - gap <= CT_SAME_ANGLE;
        sharers += same;
        ahead = same ? ahead : fmin(ahead, gap);
        behind = same ? behind : fmin(behind, period - gap);
    }
    for (int offset = WARP / 2; offset; offset /= 2) {
        sharers += __shfl_down_sync(~0U, sharers, offset);
        ahead = fmin(ahead, __shfl_down_sync(~0U, ahead, offset));
        behind = fmin(behind, __shfl_down_sync(~0U, behind, offset));
    }
    if (threadIdx.x % WARP == 0)
        weights[angle] = static_cast<float>((ahead + behind) / 2 / sharers * angles / period);
}

/* The bitonic network in which every exchange puts the lesser key first. Keys past the end would stay where
 * they are, so any count will do. */
__device__ void sort_in_block(uint64_t *keys, int count)
{
    for (int run = 1; run < count; run *= 2)
        for (int gap = run; gap; gap /= 2) {
            __syncthreads();
            for (int pair = threadIdx.x;; pair += SORTERS) {
                int low = 2 * pair - (pair & (gap - 1)), high = low ^ (gap == run ? 2 * run - 1 : gap);
                if (low >= count)
                    break;
                uint64_t a = keys[low], b = high < count ? keys[high] : a;
                if (b < a) {
                    keys[low] = b;
                    keys[high] = a;
                }
            }
        }
    __syncthreads();
}

/* A block a column. `keys` and `sorted` are [slices][bins][angles]. */
__global__ void __launch_bounds__(SORTERS)
    sort_columns(const float *sinograms, int angles, uint64_t *keys, float *sorted)
{
    extern __shared__ uint64_t shared_keys[];
    int64_t bins = gridDim.x, first = (blockIdx.y * bins + blockIdx.x) * angles;
    const float *column = sinograms + blockIdx.y * bins * angles + blockIdx.x;
    uint64_t *own = angles <= MOST_SHARED_KEYS ? shared_keys : keys + first;
    for (int angle = threadIdx.x; angle < angles; angle += SORTERS)
        own[angle] = ct_sort_key(column[angle * bins], angle);
    sort_in_block(own, angles);
    for (int rank = threadIdx.x; rank < angles; rank += SORTERS) {
        uint64_t key = own[rank];
        keys[first + rank] = key;
        sorted[first + rank] = column[static_cast<uint32_t>(key) * bins];
    }
}

/* A block a column again: the median across the sorted columns goes back to the angle that it came from. */
__global__ void unsort_medians(const uint64_t *keys, const float *sorted, int angles, int width,
                               float *ringless)
{
    int64_t bins = gridDim.x, slice = blockIdx.y * bins * angles;
    for (int rank = threadIdx.x; rank < angles; rank += THREADS) {
        auto angle = static_cast<uint32_t>(keys[slice + int64_t(blockIdx.x) * angles + rank]);
        ringless[slice + angle * bins + blockIdx.x] =
            ct_median(sorted + slice + rank, angles, gridDim.x, blockIdx.x, width);
    }
}

/* A block takes a sector's width of columns, and its rows of threads share the angles. */
constexpr int ABREAST = 8, DOWN = 64;

__global__ void measure_roughness(const float *sinograms, int angles, int bins, float *roughness)
{
    __shared__ double sums[DOWN][ABREAST];
    int bin = blockIdx.x * ABREAST + threadIdx.x;
    double sum = 0;
    for (int angle = threadIdx.y; angle < angles && bin < bins; angle += DOWN)
        sum += ct_roughness(sinograms + (int64_t(blockIdx.y) * angles + angle) * bins, bins, bin);
    sums[threadIdx.y][threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.y || bin >= bins)
        return;
    for (int part = 1; part < DOWN; part++)
        sum += sums[part][threadIdx.x];
    roughness[int64_t(blockIdx.y) * bins + bin] = static_cast<float>(sum / angles);
}

__global__ void find_bad_columns(const float *roughness, int bins, bool *bad)
{
    int bin = blockIdx.x * THREADS + threadIdx.x;
    int64_t first = int64_t(blockIdx.y) * bins;
    if (bin < bins)
        bad[first + bin] = ct_is_bad_column(roughness + first, bins, bin);
}

struct Assembly {
    const int32_t *order;
    const float *angle_weights, *bin_weights; /* the first may be null */
    const bool *bad;                          /* or null */
    int bins, before, width;
};

/* A block a projection. */
__global__ void assemble(const float *sinograms, Assembly a, float *wide)
{
    int64_t slice = blockIdx.y, angle = a.order[blockIdx.x];
    const float *projection = sinograms + (slice * gridDim.x + angle) * a.bins;
    float weight = a.angle_weights ? a.angle_weights[angle] : 1;
    for (int k = threadIdx.x; k < a.width; k += THREADS) {
        int bin = max(min(k - a.before, a.bins - 1), 0);
        wide[(slice * gridDim.x + blockIdx.x) * a.width + k] =
            weight * a.bin_weights[k] *
            (a.bad ? ct_mended(projection, a.bad + slice * a.bins, a.bins, bin) : projection[bin]);
    }
}

} // namespace

size_t Conditioner::bytes_a_slice(const lks_ct_options &o)
{
    size_t ring_bytes = o.rings ? sizeof(uint64_t) + 2 * sizeof(float) : 0;
    return ct_is_conditioned(&o) ? o.angles * (sizeof(float) * ct_widened(&o).bins + ring_bytes * o.bins) : 0;
}

lks_status Conditioner::create(const lks_ct_options &with_real_detector, int group)
{
    options = with_real_detector;
    int64_t width = ct_widened(&options).bins, columns = group * options.bins,
            rays = columns * options.angles;
    TRY(upload_table(ct_order(&options), options.angles, &order));
    TRY(upload_table(ct_bin_weights(&options), width, &bin_weights));
    if (options.weights) {
        TRY(reduced.allocate(options.angles * sizeof(double)));
        TRY(angle_weights.allocate(options.angles * sizeof(float)));
    }
    if (options.rings) {
        TRY(keys.allocate(rays * sizeof(uint64_t)));
        TRY(sorted.allocate(rays * sizeof(float)));
        TRY(ringless.allocate(rays * sizeof(float)));
    }
    if (options.mend_columns) {
        TRY(roughness.allocate(columns * sizeof(float)));
        TRY(bad.allocate(columns * sizeof(bool)));
    }
    return wide.allocate(group * options.angles * width * sizeof(float));
}

void Conditioner::weigh(const double *theta, cudaStream_t stream) const
{
    if (!options.weights)
        return;
    auto angles = static_cast<int>(options.angles);
    double period = ct_period(&options);
    reduce_angles<<<blocks_for(angles, THREADS), THREADS, 0, stream>>>(theta, angles, period,
                                                                       reduced.as<double>());
    weigh_angles<<<blocks_for(angles, THREADS / WARP), THREADS, 0, stream>>>(
        reduced.as<double>(), angles, period, angle_weights.as<float>());
}

const float *Conditioner::run(const float *sinograms, int slices, cudaStream_t stream) const
{
    Stage stage("condition");
    auto angles = static_cast<int>(options.angles), bins = static_cast<int>(options.bins);
    if (options.mend_columns) {
        measure_roughness<<<dim3(blocks_for(bins, ABREAST), slices), dim3(ABREAST, DOWN), 0, stream>>>(
            sinograms, angles, bins, roughness.as<float>());
        find_bad_columns<<<dim3(blocks_for(bins, THREADS), slices), THREADS, 0, stream>>>(
            roughness.as<float>(), bins, bad.as<bool>());
    }
    if (options.rings) {
        size_t shared_bytes = angles <= MOST_SHARED_KEYS ? angles * sizeof(uint64_t) : 0;
        sort_columns<<<dim3(bins, slices), SORTERS, shared_bytes, stream>>>(
            sinograms, angles, keys.as<uint64_t>(), sorted.as<float>());
        unsort_medians<<<dim3(bins, slices), THREADS, 0, stream>>>(keys.as<uint64_t>(), sorted.as<float>(),
                                                                   angles, static_cast<int>(options.rings),
                                                                   ringless.as<float>());
        sinograms = ringless.as<float>();
    }
    Assembly assembly = {steps(),
                         angle_weights.as<float>(),
                         bin_weights.as<float>(),
                         bad.as<bool>(),
                         bins,
                         static_cast<int>(ct_bins_before(&options)),
                         static_cast<int>(ct_widened(&options).bins)};
    assemble<<<dim3(angles, slices), THREADS, 0, stream>>>(sinograms, assembly, wide.as<float>());
    return wide.as<float>();
}
