/* Sky images, f32 [products][channels][size][size] after an optional time axis, as FITS and as a picture. */
#ifndef COMPARE_FILES_RADIO_SKY_FILES_H
#define COMPARE_FILES_RADIO_SKY_FILES_H

#include "compare/files/adapter.h"
#include "compare/files/radio/station.h"

typedef struct {
    double resolution;         /* degrees */
    const double *frequencies; /* the middle of each image channel; no sink keeps the pointer */
    double bandwidth;          /* of one */
    double interval;           /* seconds from one image to the next */
    double start;              /* seconds since 1970; 0 if it is not known */
    station_site site;
    bool y_alone; /* the one product is YY */
    bool live;    /* each image is wanted on disk as soon as it is written */
} sky_header;

/* In the format that the name asks for. */
lks_status sky_file_open(const char *path, lks_shape shape, bool open_ended, const sky_header *header,
                         array_sink *sink);
/* A file for each image if the name has a %d, and otherwise one that grows. */
lks_status live_images_open(binding *b, const output_request *output, const sky_header *header,
                            array_sink *sink);

/* It is left out of a build without CFITSIO. */
lks_status sky_fits_open(const char *path, lks_shape shape, const sky_header *header, array_sink *sink)
    __attribute__((weak));

/* XX + YY, summed over time and channels, with north up and east to the left. */
lks_status sky_picture_open(const char *path, lks_shape shape, array_sink *sink);

#endif
