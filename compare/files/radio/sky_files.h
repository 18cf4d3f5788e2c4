/* Sky images, f32 [products][channels][size][size] after an optional time axis, as FITS and as a picture. */
#ifndef COMPARE_FILES_RADIO_SKY_FILES_H
#define COMPARE_FILES_RADIO_SKY_FILES_H

#include "compare/files/radio/station.h"
#include "compare/files/stream.h"

typedef struct {
    double resolution;           /* degrees */
    double frequency, bandwidth; /* the middle of the first image channel, and the step to the next */
    double interval;             /* seconds from one image to the next */
    double start;                /* seconds since 1970; 0 if it is not known */
    station_site site;
} sky_header;

/* It is left out of a build without CFITSIO. */
lks_status sky_fits_open(const char *path, lks_shape shape, const sky_header *header, array_sink *sink)
    __attribute__((weak));

/* XX + YY, summed over time and channels, with north up and east to the left. */
lks_status sky_picture_open(const char *path, lks_shape shape, array_sink *sink);

#endif
