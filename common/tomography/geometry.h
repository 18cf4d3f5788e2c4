/* The argument checks, lengths and tables that CPU and CUDA tomography share. */
#ifndef COMMON_TOMOGRAPHY_GEOMETRY_H
#define COMMON_TOMOGRAPHY_GEOMETRY_H

#include <lockstep/tomography.h>

#ifdef __cplusplus
extern "C" {
#endif

/* CT_MOST_BINS also limits the side and |center|, so that every position is below 2^19, after padding too. */
enum { CT_MOST_BINS = 100000, CT_MOST_ANGLES = 1000000 };

/* A row or column sum up to this counts as 0. */
#define CT_LEAST_SUM 1e-9F

/* DFI spreads a sample over the cells within CT_REACH of it, by exp(CT_BETA (sqrt(1 - (d / CT_REACH)^2) - 1))
 * on each axis. On a grid of twice the side, that is right to about 1e-5 (Barnett, Magland and af
 * Klinteberg's "exponential of semicircle"). */
enum { CT_REACH = 3 };
#define CT_BETA (2.3F * 2 * CT_REACH)

lks_status ct_check_options(const lks_ct_options *options);
lks_status ct_check_arrays(const lks_ct_options *options, const float *in, const double *theta,
                           const float *out);

/* The elements of one slice's input, and of its output. */
int64_t ct_input_elements(const lks_ct_options *options);
int64_t ct_output_elements(const lks_ct_options *options);

/* 0, or minus infinity. */
float ct_least_pixel(const lks_ct_options *options);

/* The length to which FBP or DFI pads a projection. */
int64_t ct_padded_bins(const lks_ct_options *options);
/* The side of DFI's grid of frequencies. */
int64_t ct_grid_side(const lks_ct_options *options);
/* The windowed ramp at ct_padded_bins / 2 + 1 frequencies, times pi / angles and the inverse transform's
 * scale. The caller frees it. NULL if memory ran out. */
float *ct_ramp(const lks_ct_options *options);
/* What undoes DFI's spreading, for each column or row of the slice. Likewise. */
float *ct_correction(const lks_ct_options *options);

#ifdef __cplusplus
}
#endif

#endif
