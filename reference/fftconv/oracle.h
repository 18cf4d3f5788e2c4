/* The definition of the convolution and of its rounding error. Never timed. */
#ifndef REFERENCE_FFTCONV_ORACLE_H
#define REFERENCE_FFTCONV_ORACLE_H

#include <lockstep/fftconv.h>

/* Of y. */
int64_t fftconv_length(const lks_fftconv_options *o, int axis);
double fftconv_oracle(const lks_fftconv_options *o, const void *x, const void *h, int64_t element);
/* It is the same for every element. `declared_roundoff` is that of a narrower format which a port computes
 * in, or 0. */
double fftconv_error_bound(const lks_fftconv_options *o, const void *x, const void *h,
                           double declared_roundoff);

#endif
