/* FBP's filter and direct Fourier inversion on FFTW, one slice at a time. */
#ifndef REFERENCE_TOMOGRAPHY_FOURIER_H
#define REFERENCE_TOMOGRAPHY_FOURIER_H

#include "reference/fft/plan.h"
#include "reference/tomography/joseph.h"

#include <complex.h>

typedef struct {
    const lks_ct_options *options;
    int64_t length, pitch; /* of a padded projection; from one spectrum to the next */
    int64_t grid_side;
    float *ramp, *correction;
    float complex *spectra, *grid;
    fft_plan *forward, *inverse; /* the inverse is of a projection for FBP, and of the grid for DFI */
} ct_fourier;

/* It keeps `options`. Close it even if this fails. */
lks_status ct_fourier_open(ct_fourier *f, const lks_ct_options *options);
void ct_fourier_close(ct_fourier *f);

void ct_filter(const ct_fourier *f, const float *sinogram, float *filtered);
void ct_invert(const ct_fourier *f, const ct_view *views, const float *sinogram, float *slice);

#endif
