/* The definitions of the light-field operators as direct sums in double, on one frame. Never timed. */
#ifndef REFERENCE_LIGHTFIELD_ORACLE_H
#define REFERENCE_LIGHTFIELD_ORACLE_H

#include <lockstep/lightfield.h>
#include <stdbool.h>

typedef struct {
    int64_t planes, height, width, n, side;
    const float *psf, *psf_adjoint; /* the second may be NULL */
    double declared_roundoff; /* for the bounds: that of a narrower format which a port computes in, or 0 */
} lf_definition;

/* One pixel of Ax, and one voxel of A'y. */
double lf_project_oracle(const lf_definition *d, const float *volume, int64_t pixel);
double lf_backproject_oracle(const lf_definition *d, const float *image, int64_t voxel);
lks_status lf_deconvolve_oracle(const lf_definition *d, lks_lightfield_method method, int64_t iterations,
                                const float *image, double *volume);

/* How far an element of Ax, or of A'y, may be from the truth, as a share of the input's largest magnitude. */
double lf_projection_bound(const lf_definition *d, bool back);
/* The same for a deconvolution, as a share of the result's largest value. */
double lf_deconvolution_bound(const lf_definition *d, int64_t iterations);

#endif
