/* A scan's projections, flats, darks and angles, from wherever they are. */
#ifndef COMPARE_FILES_TOMOGRAPHY_SCAN_H
#define COMPARE_FILES_TOMOGRAPHY_SCAN_H

#include "common/lists.h"
#include "compare/files/tomography/place.h"

/* What the user gave, or NULL. One of the first two is given. The others overrule what its file holds. */
typedef struct {
    const char *sinogram, *projections, *flats, *darks, *keys, *air, *theta, *arc;
} scan_words;

/* Some of a stack's frames, or one level for every pixel. */
typedef struct {
    frame_stack own;
    const frame_stack *stack; /* `own`, the projections', or NULL for a level */
    int64_t count, *frames;
    double level;
    bool given;
} frame_set;

typedef struct {
    int64_t rows, angles, bins;
    bool by_row; /* the stack is of sinograms: its frames are the detector's rows */
    bool raw;    /* the readings are intensities, to be corrected */
    frame_set projections, flats, darks;
    bool *air;       /* [bins]: those that see the open beam, or NULL */
    array theta;     /* f64 degrees, or empty if the angles are even over an arc */
    text_list notes; /* for the user */
} scan;

/* On failure there is nothing to close. */
lks_status scan_open(const scan_words *words, scan **opened);
void scan_close(scan *s);

/* Is it FIRST..LAST, in place of a file of angles? */
bool is_angle_span(const char *theta, double *first, double *last);

#endif
