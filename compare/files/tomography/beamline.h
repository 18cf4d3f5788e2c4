/* Beamlines' HDF5 files. A place is "FILE::/PATH". The functions are NULL in a build without HDF5. */
#ifndef COMPARE_FILES_TOMOGRAPHY_BEAMLINE_H
#define COMPARE_FILES_TOMOGRAPHY_BEAMLINE_H

#include "common/array.h"
#include "compare/files/tomography/frames.h"

/* The places of a scan's parts, as strings that the caller frees. Those that it lacks are NULL. */
typedef struct {
    char *projections, *flats, *darks, *keys, *theta;
    bool guessed; /* some part was not where a standard puts it, so the user should hear what was taken */
    bool named;   /* the projections' own path was given */
} scan_layout;

/* Finds a DataExchange or NeXus scan. `inside` is the path of its projections, or of a group to look in.
 * Free the strings even if this fails. */
lks_status find_layout(const char *file, const char *inside, scan_layout *layout) __attribute__((weak));

/* As frames_open. */
lks_status dataset_frames(const char *file, const char *inside, bool one_row, frame_stack *stack)
    __attribute__((weak));
/* A list of numbers as f64, in degrees if its units are radians. */
lks_status dataset_list(const char *file, const char *inside, array *list) __attribute__((weak));

#endif
