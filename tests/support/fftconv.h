/* The convolutions that the CPU and CUDA plans both have to get right. */
#ifndef TESTS_SUPPORT_FFTCONV_H
#define TESTS_SUPPORT_FFTCONV_H

#include "common/array.h"
#include "tests/support/support.h"

#include <lockstep/fftconv.h>

typedef void conv_runner(const lks_fftconv_options *o, const array *x, const array *h, array *y);

/* On values from `lowest` to 1, against the oracle. */
void conv_assert_right(conv_runner *run, const lks_fftconv_options *o, double lowest);
/* Many shapes in each mode, against the oracle. */
void conv_test_shapes(conv_runner *run, lks_fftconv_kernel kernel, lks_type type);

#endif
