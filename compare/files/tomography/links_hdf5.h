/* Opening things in HDF5 files. HDF5 says little of why it can't, so the cause is looked for: a lock, a
 * broken link, or a missing source of a virtual dataset, which HDF5 would read as zeros. */
#ifndef COMPARE_FILES_TOMOGRAPHY_LINKS_HDF5_H
#define COMPARE_FILES_TOMOGRAPHY_LINKS_HDF5_H

#include "common/status.h"

#include <hdf5.h>

/* A group or a dataset, for H5Oclose, which also closes its file. */
lks_status open_object(const char *file, const char *inside, hid_t *object);

typedef struct {
    char text[200];
} hdf5_complaint;

/* The innermost of this thread's HDF5 errors that has these words, or "". */
hdf5_complaint complaint_with(const char *words);

#endif
