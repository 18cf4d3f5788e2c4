/* Finds the axis of rotation in a sinogram. */
#ifndef COMPARE_FILES_TOMOGRAPHY_AXIS_H
#define COMPARE_FILES_TOMOGRAPHY_AXIS_H

#include <lockstep/types.h>

typedef struct {
    double center;
    const char *evidence; /* what it was found from, for the user */
} rotation_axis;

/* `sinogram` is [angles][bins], and may be the sum of several. It fails where the data can't tell. */
lks_status find_axis(const double *sinogram, const double *theta, int64_t angles, int64_t bins,
                     rotation_axis *axis);

#endif
