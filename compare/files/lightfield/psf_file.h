/* Light-field PSF files: HDF5 with H, Ht, CAindex and Nnum, as MATLAB (-v7.3) or fast-light-field saves them.
 * These functions are NULL in a build without HDF5. */
#ifndef COMPARE_FILES_LIGHTFIELD_PSF_FILE_H
#define COMPARE_FILES_LIGHTFIELD_PSF_FILE_H

#include "compare/files/files.h"

#include <lockstep/lightfield.h>

/* `name` is "H" or "Ht". The array is f32 [Z][N][N][S][S], with every phase, and with zeros outside each
 * plane's CAindex. The caller frees it, after a failure too. `voxel` may be NULL, and gets zeros for what the
 * file does not say. */
lks_status lf_read_psf_file(const char *path, const char *name, array *psf, voxel_size *voxel)
    __attribute__((weak));
/* The sink takes the whole PSF of these optics at once, and saves it as MATLAB does, with its exact adjoint
 * as Ht. */
lks_status lf_open_psf_sink(const char *path, const lks_lightfield_optics *optics, const double *depths,
                            array_sink *sink) __attribute__((weak));

#endif
