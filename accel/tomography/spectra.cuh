/* What FBP and DFI start from: the spectra of the zero-padded projections, and the ramp filter. */
#ifndef ACCEL_TOMOGRAPHY_SPECTRA_CUH
#define ACCEL_TOMOGRAPHY_SPECTRA_CUH

#include "accel/runtime/cufft_plan.cuh"
#include "accel/tomography/method.cuh"

class SpectralMethod : public Method
{
  protected:
    int length = 0, frequencies = 0; /* of a padded projection, and of its half spectrum */
    DeviceMemory ramp;               /* [frequencies] */
    DeviceMemory padded;             /* [group][angles][length], with room for the spectra of whole quads */
    DeviceMemory spectra;            /* [group][angles][frequencies] */

    /* Chooses the group, for a method that needs `other_bytes` more for each slice. */
    lks_status create_spectra(size_t other_bytes);
    /* The transform of a whole group's projections, in either direction. */
    fft_shape along_bins(fft_kind kind) const;
    /* Fills `spectra`. Past the last slice, it holds rubbish. */
    lks_status transform(const float *sinograms, int slices, cudaStream_t stream);

  private:
    CufftPlan forward;
};

#endif
