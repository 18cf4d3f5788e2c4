/* The definition of resizing, on a dense source. It shares no code with the resizers and is never timed. */
#ifndef REFERENCE_RESIZE_ORACLE_H
#define REFERENCE_RESIZE_ORACLE_H

#include <lockstep/resize.h>

/* Exact for nearest and for bilinear u8. Otherwise the real value, saturated but not rounded. `y` counts the
 * rows of the whole batch. */
double resize_oracle(const lks_resize_options *o, const void *src, int64_t y, int64_t x, int channel);

/* How far an implementation may be from the oracle, for a source whose magnitudes reach `peak`, where alpha
 * is not premultiplied. */
double resize_error_bound(const lks_resize_options *o, double peak);
/* The same for each element of the output, under any options. */
void resize_error_bounds(const lks_resize_options *o, const void *src, double *bound);

#endif
