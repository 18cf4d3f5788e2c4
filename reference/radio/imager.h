/* What the CPU imager's two methods share. Each turns one channel of one image into planes, on one thread. */
#ifndef REFERENCE_RADIO_IMAGER_H
#define REFERENCE_RADIO_IMAGER_H

#include "common/radio/geometry.h"
#include "reference/fft/plan.h"
#include "reference/radio/covariance.h"

typedef struct {
    int antenna, cell[2];
    float complex gain[2];
    const float *taps; /* [2][support], 0 off the grid */
} placed;

typedef struct {
    placed *placed; /* the antennas that are in use and reach the grid */
    int count;
    float *taps;
    double *whole_taps, *mean_kernel, *flattening;
    float *planes; /* [products][size][size], in the transform's order */
    /* Two arrays, of up to [products][size][size] and of [size][size], and a line of 4 support + 2 size. */
    float complex *grids, *spectrum;
    float *line;
    covariance covariance; /* when correlating first */
    double *sums;          /* when staged: as the planes */
} workspace;

/* `voltages` is at the channel's first sample. `fft` is a real inverse transform for the first method, and a
 * complex one for the second. */
void image_correlating_first(const sky_geometry *g, const fft_plan *fft, const uint8_t *voltages,
                             int64_t samples, workspace *w);
void image_in_stages(const sky_geometry *g, const fft_plan *fft, const uint8_t *voltages, int64_t samples,
                     workspace *w);

#endif
