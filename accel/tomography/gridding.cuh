/* Moves the projections' spectra, which lie along spokes through the origin, onto a square grid. */
#ifndef ACCEL_TOMOGRAPHY_GRIDDING_CUH
#define ACCEL_TOMOGRAPHY_GRIDDING_CUH

#include "accel/tomography/method.cuh"

/* [grid_side][slices][grid_side / 2 + 1], so that one batch of transforms takes every slice's columns. */
struct HalfPlanes {
    float2 *cells;
    int64_t row_step, slice_step;
};

class Gridding
{
  public:
    lks_status create(const Scan &scan, int length, int grid_side);
    /* Once for each set of angles. */
    void sort_spokes(cudaStream_t stream) const;
    /* From spectra [slices / lanes][angles][length / 2 + 1][lanes], where lanes is lanes_for(slices), to half
     * planes. Odd rows are negated, which moves the origin of their transform to its middle row. */
    void gather(const float2 *spectra, HalfPlanes grids, int slices, cudaStream_t stream) const;
    static int lanes_for(int slices);

    struct Spoke;
    struct Layout {
        Scan scan;
        int length, side, sectors;
        int *sector_of;   /* [angles] */
        int *first_spoke; /* [sectors + 1] */
        Spoke *spokes;    /* [angles], in order of sector */
    };

  private:
    Layout layout = {};
    DeviceMemory sector_of, first_spoke, spokes;
};

#endif
