/* A plan's own copy of a PSF, with each plane cropped to its support. */
#ifndef REFERENCE_LIGHTFIELD_PSF_H
#define REFERENCE_LIGHTFIELD_PSF_H

#include "common/lightfield/arguments.h"

typedef struct {
    int reach;
    float *taps; /* [N][N][2 reach + 1][2 reach + 1] */
} lf_plane;

/* Adds what it finds to `facts`. A stored adjoint becomes the PSF whose exact adjoint it is. The caller frees
 * the planes, after a failure too. */
lks_status lf_copy_psf(const lks_lightfield_options *o, const float *psf, bool adjoint, lf_plane **planes,
                       lf_psf_facts *facts);
void lf_free_psf(lf_plane *planes, int64_t count);

#endif
