/* Matrix products for the CPU's and the GPU's tests to run, and the checks that hold for both. */
#ifndef TESTS_SUPPORT_GEMM_H
#define TESTS_SUPPORT_GEMM_H

#include "common/array.h"

#include <lockstep/gemm.h>

typedef struct {
    lks_gemm_options options;
    array a, b, c, out; /* dense, on the host, and freed when the test ends */
    int pad;            /* elements between the rows of a as it is run; b, c and out each get one more */
    bool in_place;      /* c is out */
} gemm_trial;

/* Draws a, b and c from [lo, 1). c is NaN when beta is 0. */
gemm_trial gemm_trial_of(lks_gemm_options options, double lo);
/* An element of op(a), and of op(b). */
void gemm_set_a(gemm_trial *t, int64_t row, int64_t l, double value);
void gemm_set_b(gemm_trial *t, int64_t l, int64_t column, double value);
/* Each line's largest value meets a zero, so that every sum comes from values that many powers of two
 * smaller. */
void gemm_widen_lines(gemm_trial *t, int a_gap, int b_gap);

/* Fills t->out. Each matrix ends at an unmapped page, and its padding must stay as it was. */
void gemm_run(gemm_trial *t, bool on_gpu);
/* Every element of t->out must be within the error model of the oracle's, or be the same Inf or NaN. Returns
 * the relative L2 error of the rest. */
double gemm_assert_right(const gemm_trial *t);

void gemm_assert_worked_example(lks_type type, lks_gemm_kernel kernel, bool on_gpu);
/* Ragged shapes in every orientation, with alpha, beta, padding, and c as out. */
void gemm_assert_every_form(lks_type type, lks_gemm_kernel kernel, bool on_gpu);

#endif
