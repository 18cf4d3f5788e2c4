/* The definition of the product and of its rounding error, on dense operands. Never timed. */
#ifndef REFERENCE_GEMM_ORACLE_H
#define REFERENCE_GEMM_ORACLE_H

#include <lockstep/gemm.h>
#include <stdbool.h>

double gemm_oracle(const lks_gemm_options *o, const void *a, const void *b, const void *c, int64_t row,
                   int64_t column);

/* Fills bound[m][n]. `input_roundoff` is that of a narrower format which the inputs pass through, or 0.
 * `random` says that the inputs are independent random numbers. */
lks_status gemm_error_bound(const lks_gemm_options *o, const void *a, const void *b, const void *c,
                            double input_roundoff, bool random, double *bound);

#endif
