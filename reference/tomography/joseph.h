/* Joseph's projector and its adjoint on the CPU, for a few slices at once, which share the weights. */
#ifndef REFERENCE_TOMOGRAPHY_JOSEPH_H
#define REFERENCE_TOMOGRAPHY_JOSEPH_H

#include <lockstep/tomography.h>

enum { CT_GROUP = 8 };

typedef struct {
    double cos, sin;
} ct_view;

/* Up to CT_GROUP slices, seen from `angles` views. Their sinograms are [slices][angles][bins]. */
typedef struct {
    const lks_ct_options *options;
    const ct_view *views;
    int64_t angles, slices;
    float *packed; /* working space */
} ct_pass;

/* The floats of working space that a plan needs. */
int64_t ct_packed_elements(const lks_ct_options *options);

/* With `measured`, the result is (measured - A slices) / row sums. Its slices are a whole sinogram apart. */
void ct_project(const ct_pass *pass, const float *slices, const float *measured, float *sinograms);
void ct_back_project(const ct_pass *pass, const float *sinograms, float *slices);
/* Adds relax A' residuals / column sums to the slices. */
void ct_correct(const ct_pass *pass, const float *residuals, float *slices);

#endif
