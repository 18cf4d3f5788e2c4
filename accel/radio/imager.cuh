/* What the imager's parts share. Units go by in batches: a method
 * turns a batch into planes, which are then added to the image. */
#ifndef ACCEL_RADIO_IMAGER_CUH
#define ACCEL_RADIO_IMAGER_CUH

#include "accel/radio/correlator.cuh"
#include "accel/runtime/side_stream.cuh"
#include "common/radio/geometry.h"

#include <memory>

/* An antenna in one channel. Its cell counts from support / 2 before the grid, where taps still reach it. */
struct alignas(16) Placed {
    int antenna, row, column;
    alignas(16) float2 gain[2];
};

/* For each imaged channel, the antennas that are in use and reach the grid, sorted by row. */
struct Layout {
    Placed *placed; /* [channels][antennas] */
    float *taps;    /* [channels][antennas][2][support], 0 off the grid */
    int *starts;    /* [channels][rows + 1]: the antennas in earlier rows */
    int2 *occupied; /* [channels]: the first row that has an antenna, and how many rows they span */
    int rows;
    float *flattening; /* [channels][size][size] in the transform's order, or null */
};

class Method;

/* It runs on a stream of its own, beside whatever does not need it. */
class Placement
{
  public:
    lks_status prepare(const sky_geometry &g);
    /* Starts after what `stream` has queued. `side` is to be joined before the layout is read. */
    lks_status run(const sky_geometry &g, const sky_antennas &antennas, const Method &method,
                   cudaStream_t stream) const;
    Layout layout = {};
    SideStream side;

  private:
    DeviceMemory placed, taps, starts, occupied, ranks, whole_taps, mean_kernels, flattening;
};

struct Batch {
    const uint8_t *voltages; /* at first_channel */
    Units units;
    float *planes;             /* [units][products][size][size], in the transform's order */
    const SideStream *placing; /* to be joined before the layout is read */
    float *image;
};

class Method
{
  public:
    virtual ~Method() = default;
    /* Sets batch_units. */
    virtual lks_status prepare(const sky_geometry &g) = 0;
    /* Once in each run, on the placement's stream: whatever else follows from the layout alone. */
    virtual void study(const sky_geometry &, const Layout &, cudaStream_t) const
    {
    }
    virtual lks_status run(const sky_geometry &g, const Layout &layout, const Batch &batch,
                           cudaStream_t stream) const = 0;
    int batch_units = 0;
    bool finishes = false; /* it writes the image itself, and no planes */

  protected:
    /* As many as fit the bytes, and at least one; then evened out, as the last batch costs a whole FFT. */
    void choose_batch(const sky_geometry &g, int64_t unit_bytes, int64_t bytes)
    {
        int64_t units = g.images * g.channels, most = LESSER(GREATER(bytes / unit_bytes, 1), 8192);
        batch_units = int(parts_of(units, parts_of(units, most)));
    }
};

std::unique_ptr<Method> staged_method();
std::unique_ptr<Method> correlate_first_method(const sky_geometry &g);
constexpr int CORRELATE_FIRST_SUPPORT = 9;

__device__ inline float2 times(float2 a, float2 b)
{
    return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}

__device__ inline float2 conjugate(float2 a)
{
    return {a.x, -a.y};
}

/* By a block's first warp: sums[i] becomes the total of term(0) to term(i). */
template <class Term>
__device__ void running_sums(int count, Term term, int *sums)
{
    for (int first = 0, total = 0; first < count; first += 32) {
        int i = first + threadIdx.x, sum = i < count ? term(i) : 0;
        for (int distance = 1; distance < 32; distance *= 2) {
            int lower = __shfl_up_sync(~0U, sum, distance);
            sum += threadIdx.x >= distance ? lower : 0;
        }
        if (i < count)
            sums[i] = total + sum;
        total += __shfl_sync(~0U, sum, 31);
    }
}

/* From anything above -n. */
__device__ inline int wrap(int i, int n)
{
    return i < 0 ? i + n : i;
}

#endif
