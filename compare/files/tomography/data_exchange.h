/* Beamline scans in DataExchange HDF5: /exchange/{data,data_white,data_dark,theta}, with axes angle, row and
 * bin. */
#ifndef COMPARE_FILES_TOMOGRAPHY_DATA_EXCHANGE_H
#define COMPARE_FILES_TOMOGRAPHY_DATA_EXCHANGE_H

#include "compare/files/stream.h"

/* The source gives the flat- and dark-corrected sinograms, f32 [rows][angles][bins], in bounded memory, and
 * its remark counts the dead pixels. With `middle_rows` other than 0 it has at most that many rows, from the
 * middle. `theta`, unless NULL, gets the angles in degrees as f64, or is zeroed if the file has none. On
 * failure there is nothing to close. The function is NULL in a build without HDF5. */
lks_status data_exchange_open(const char *path, int64_t middle_rows, array_source *source, array *theta)
    __attribute__((weak));

#endif
