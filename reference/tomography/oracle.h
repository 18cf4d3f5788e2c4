/* The definitions of tomography in double, and of its rounding error. Never timed. Arrays are as in
 * lockstep/tomography.h, but `theta` may not be NULL. */
#ifndef REFERENCE_TOMOGRAPHY_ORACLE_H
#define REFERENCE_TOMOGRAPHY_ORACLE_H

#include <lockstep/tomography.h>
#include <stdbool.h>

/* value[i] is the output at position index[i]. */
lks_status ct_oracle(const lks_ct_options *o, const float *in, const double *theta, int64_t count,
                     const int64_t *index, double *value);

/* Fills a bound for every position of the output. `input_roundoff` is that of a narrower format which the
 * data pass through, or 0. `random` says that the input is independent random numbers. */
lks_status ct_error_bound(const lks_ct_options *o, const float *in, const double *theta,
                          double input_roundoff, bool random, double *bound);

#endif
