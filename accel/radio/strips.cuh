/* The half plane of lags as strips of 16 columns, which is how the tensor cores grid it.
 *
 * A strip holds all the pairs whose lag in x falls in one bin. With the kernels' reach they cover 16 columns,
 * so neighbouring strips overlap, and are added up when they are read. */
#ifndef ACCEL_RADIO_STRIPS_CUH
#define ACCEL_RADIO_STRIPS_CUH

#include "accel/radio/antenna_index.cuh"

constexpr int STRIP_COLUMNS = 16;

__host__ __device__ constexpr int bin_columns(int support)
{
    return STRIP_COLUMNS - 2 * (support - 1);
}

/* The bins of negative lags, which come first; and all the bins. */
__host__ __device__ inline int bins_before(Extent extent, int bin)
{
    return (extent.width + bin - 2) / bin;
}

__device__ inline int bins_of(Extent extent, int bin)
{
    return extent.height ? bins_before(extent, bin) + (extent.width - 1) / bin + 1 : 0;
}

struct Strips {
    /* [units][products][count][rows][STRIP_COLUMNS], with column c beside c + 8. Row 0 and column 0 lie
     * support - 1 before the first lag. */
    float2 *sums;
    int count, rows; /* the most that a unit could need */
    const Extent *extents;

    __device__ float2 *at(int unit, int product, int strip) const
    {
        return sums + (((int64_t)unit * 4 + product) * count + strip) * rows * STRIP_COLUMNS;
    }
};

class StripGridder
{
  public:
    static bool takes(const sky_geometry &g);
    static int64_t unit_bytes(const sky_geometry &g);
    lks_status prepare(const sky_geometry &g, int units);
    void grid(const sky_geometry &g, const Layout &layout, const Units &units, const int2 *visibilities,
              cudaStream_t stream) const;
    AntennaIndexer indexer; /* to be run once the antennas are placed */
    Strips strips = {};

  private:
    DeviceMemory sums;
};

/* From the strips to the [size][size / 2 + 1] input of each plane's FFT; or, at the sizes for which a plane
 * fits shared memory, all the way. */
class StripReader
{
  public:
    lks_status prepare(const sky_geometry &g);
    void fold(const sky_geometry &g, const Strips &strips, const Units &units, float2 *lags,
              cudaStream_t stream) const;
    /* To the image if `finishes`, and otherwise to the planes. */
    void transform(const sky_geometry &g, const Strips &strips, const Batch &batch,
                   cudaStream_t stream) const;
    bool transforms = false, finishes = false;
};

#endif
