/* Moves the projections' spectra, which lie along spokes through the origin, onto a square grid. */
#ifndef ACCEL_TOMOGRAPHY_GRIDDING_CUH
#define ACCEL_TOMOGRAPHY_GRIDDING_CUH

#include "accel/tomography/method.cuh"

class Gridding
{
  public:
    lks_status create(const Scan &scan, int length, int grid_side);
    /* Once for each set of angles. */
    void sort_spokes(cudaStream_t stream) const;
    /* From [slices][angles][length / 2 + 1] to the half planes [slices][grid_side][grid_side / 2 + 1]. */
    void gather(const float2 *spectra, float2 *grids, int slices, cudaStream_t stream) const;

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
