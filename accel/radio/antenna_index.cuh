/* Each channel's antennas again, sorted by row and then by column, so that those of one row and one bin of
 * columns are a run that a table can give. */
#ifndef ACCEL_RADIO_ANTENNA_INDEX_CUH
#define ACCEL_RADIO_ANTENNA_INDEX_CUH

#include "accel/radio/imager.cuh"

/* An antenna, a row and a column each get ten bits. */
constexpr int FIELD_BITS = 10, FIELD = (1 << FIELD_BITS) - 1, MOST_INDEXED = FIELD + 1;

__device__ inline unsigned pack(int first, int second, int third)
{
    return first + (second << FIELD_BITS) + (third << 2 * FIELD_BITS);
}

__device__ inline int field(unsigned packed, int which)
{
    return int(packed >> which * FIELD_BITS & FIELD);
}

/* The float4s of an antenna's record: the gains, then the taps along y and along x. */
__host__ __device__ constexpr int record_chunks(int support)
{
    return 1 + (2 * support + 3) / 4;
}

/* The cells that a channel's antennas span. */
struct Extent {
    int height, width;
};

struct AntennaIndex {
    float4 *records; /* [channels][chunks][antennas] */
    unsigned *cells; /* [channels][antennas]: (antenna, column, row), within the extent */
    /* [channels][run_room], each [height][width + bin - 1]: the antennas in the bin that ends at that cell,
     * as the first of them, and their number from bit 16. */
    unsigned *runs;
    int run_room, bin;
    Extent *extents; /* [channels] */
};

class AntennaIndexer
{
  public:
    lks_status prepare(const sky_geometry &g, int bin);
    void run(const sky_geometry &g, const Layout &layout, cudaStream_t stream) const;
    AntennaIndex index = {};

  private:
    DeviceMemory records, cells, runs, extents;
};

#endif
