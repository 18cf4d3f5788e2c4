/* The loops over one row that the CPU resizer is made of. */
#ifndef REFERENCE_RESIZE_ROWS_H
#define REFERENCE_RESIZE_ROWS_H

#include "common/resize/geometry.h"

enum { RESIZE_WINDOW_BYTES = 32, RESIZE_WINDOW_ELEMENTS = 8 };

/* A few elements of bilinear u8 whose taps lie so close that one shuffle gathers them all. */
typedef struct {
    int32_t start;                              /* in the source row */
    uint8_t places[2 * RESIZE_WINDOW_ELEMENTS]; /* from there: each element's left tap, then its right */
} resize_window;

/* The horizontal taps of each element of an output row: tap t of element i is at [t * count + i]. */
typedef struct {
    int64_t count;
    int32_t *offset;      /* into the source row */
    int16_t *fixed;       /* for u8 */
    float *weight;        /* for the wider types */
    int64_t window_count; /* from the row's start; the elements after them are gathered one by one */
    resize_window *windows;
} resize_columns;

/* A separable method. `across` resamples a source row into `line`, which has four bytes an element at most;
 * `down` blends one line a tap into an output row; nearest has none, since its line is the row. */
typedef struct {
    void (*across)(const resize_columns *columns, const void *source, void *line);
    void (*down)(void *const *lines, const resize_taps *taps, int64_t count, void *output);
} resize_passes;

resize_passes resize_passes_for(lks_resize_method method, lks_type type);

/* One output row of the area method. `sums` has room for a source row. */
void resize_area_row(const lks_resize_options *o, const resize_span *columns, int64_t y, const char *src,
                     int64_t src_pitch, double *sums, void *output);

#endif
