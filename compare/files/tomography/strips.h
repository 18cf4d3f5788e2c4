/* A few rows of each page of plain grey TIFFs, without decoding the rest. It makes a preview quick, and
 * leaves all that is unusual or damaged to the general reader. The functions are NULL in a build without
 * libtiff. */
#ifndef COMPARE_FILES_TOMOGRAPHY_STRIPS_H
#define COMPARE_FILES_TOMOGRAPHY_STRIPS_H

#include "common/array.h"
#include "compare/files/tomography/range.h"

typedef struct strip_reader strip_reader;

/* Of a TIFF of several pages, or of a folder or a pattern that has `frames` pages in all. Otherwise NULL. */
strip_reader *strips_open(const char *path, int64_t frames) __attribute__((weak));
/* Puts at least these rows in their places in `frame`, which is [rows][bins]. False if it can't. */
bool strips_read(strip_reader *r, int64_t number, index_range rows, const array *frame) __attribute__((weak));
void strips_close(strip_reader *r) __attribute__((weak));

#endif
