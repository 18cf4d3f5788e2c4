/* One slice's worth of the definitions, for the oracle and the error bound. */
#ifndef REFERENCE_TOMOGRAPHY_MODEL_ORACLE_H
#define REFERENCE_TOMOGRAPHY_MODEL_ORACLE_H

#include "reference/fft/plan.h"

#include <complex.h>
#include <lockstep/tomography.h>

typedef struct ct_entry ct_entry;

typedef struct {
    const lks_ct_options *given, *o;          /* the caller's, and `widened` */
    lks_ct_options widened;                   /* with the detector that conditioning leaves */
    int64_t before;                           /* the bins that it puts before bin 0 */
    int64_t *order;                           /* [angles]: the projection at each step */
    double *angle_weights;                    /* [angles] */
    double *measured, *roughness;             /* conditioning's room: two sinograms, and two projections */
    ct_entry *entries;                        /* and its room for sorting */
    double *cos, *sin, *per_width;            /* [angles]; the last is 1 / max(|cos|, |sin|) */
    double *input;                            /* the slice's, conditioned and in double */
    double *residual, *row_sums, *correction; /* SIRT and SART: [angles][bins] twice, and [side][side] */
    int64_t length;                           /* FBP and DFI: of a padded projection */
    double complex *spectra;                  /* [angles + 1][length / 2 + 1]; the last row is the ramp's */
    fft_plan *forward, *inverse;
} ct_model;

/* Close it even if this fails. */
lks_status ct_model_open(ct_model *m, const lks_ct_options *given, const double *theta);
void ct_model_close(ct_model *m);
void ct_model_load(const ct_model *m, const float *in, int64_t slice);

/* Where a pixel lands on the detector. */
double ct_model_landing(const ct_model *m, int64_t angle, int64_t row, int64_t column);
/* One element of A input, and of A' input. */
double ct_model_ray(const ct_model *m, int64_t angle, int64_t bin);
double ct_model_pixel(const ct_model *m, int64_t row, int64_t column);
/* The angles that SIRT or SART takes in one step. */
int64_t ct_model_step(const ct_model *m);
/* correction = C A' R (input - A x), over the step that starts at angle `first`. */
void ct_model_correct(const ct_model *m, const double *x, int64_t first);

/* For ct_model_open and ct_model_load. */
lks_status ct_model_open_conditioning(ct_model *m, const double *theta);
void ct_model_condition(const ct_model *m, const float *sinogram);
lks_status ct_model_open_spectra(ct_model *m);
/* Fills the spectra of the input's projections, with the windowed ramp and the scale pi / angles applied. */
void ct_model_transform(const ct_model *m);
/* The direct Fourier sum at a pixel, from those spectra. */
double ct_model_fourier_sum(const ct_model *m, int64_t row, int64_t column);
/* Replaces the input with its filtered projections, likewise scaled. */
void ct_model_filter(const ct_model *m);

#endif
