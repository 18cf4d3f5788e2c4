/* Light-field PSF files: HDF5 with H, Ht, CAindex and Nnum, as MATLAB (-v7.3) or fast-light-field saves them.
 */
#ifndef COMPARE_FILES_LIGHTFIELD_PSF_FILE_H
#define COMPARE_FILES_LIGHTFIELD_PSF_FILE_H

#include "common/array.h"

/* `name` is "H" or "Ht". The array is f32 [Z][N][N][S][S], with every phase, and with zeros outside each
 * plane's CAindex. The caller frees it, after a failure too. The function is NULL in a build without HDF5. */
lks_status lf_read_psf_file(const char *path, const char *name, array *psf) __attribute__((weak));

#endif
