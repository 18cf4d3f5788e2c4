/* A scan's sinograms, corrected if it is raw, in bounded memory. */
#ifndef COMPARE_FILES_TOMOGRAPHY_SINOGRAMS_H
#define COMPARE_FILES_TOMOGRAPHY_SINOGRAMS_H

#include "compare/files/stream.h"
#include "compare/files/tomography/scan.h"

/* The source is f32 [rows][angles][bins], and its remark counts the dead pixels. With `last_use`, closing it
 * closes the scan too. On failure there is nothing to close, and the scan stays open. */
lks_status sinograms_open(scan *s, index_range rows, bool last_use, array_source *source);

#endif
