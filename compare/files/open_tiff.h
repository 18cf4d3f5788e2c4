/* A TIFF that is open in libtiff, with its errors kept, and with limits on the metadata that it can make
 * libtiff read. */
#ifndef COMPARE_FILES_OPEN_TIFF_H
#define COMPARE_FILES_OPEN_TIFF_H

#include "common/status.h"

#include <stdbool.h>
#include <tiffio.h>

typedef struct {
    TIFF *tiff;
    FILE *stream;
    int64_t length, position;
    int64_t allowed; /* bytes that may yet be read */
} tiff_file;

/* `file` must not move afterwards, and is closed after a failure too. */
lks_status tiff_open(tiff_file *file, FILE *stream, int64_t length);
/* False at the end, or on a failure. Thumbnails and a pyramid's smaller levels are passed over. */
bool tiff_next_page(tiff_file *file);
/* Once tiff_next_page has been through them all: says why it stopped short, or goes back to the first. */
lks_status tiff_rewind(tiff_file *file);
void tiff_close(tiff_file *file);
/* With libtiff's first error since the page was reached. */
lks_status tiff_damaged(void);

#endif
