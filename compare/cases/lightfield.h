/* What the three light-field cases share with their variants. */
#ifndef COMPARE_CASES_LIGHTFIELD_H
#define COMPARE_CASES_LIGHTFIELD_H

#include <lockstep.h>
#include <lockstep/lightfield.h>

typedef enum { LF_CASE_PROJECT, LF_CASE_BACKPROJECT, LF_CASE_DECONVOLVE } lf_case;

lks_lightfield_options lf_case_options(const lks_problem *p, lf_case which);
/* NULL unless adjoint=stored. */
const float *lf_case_psf_adjoint(const lks_problem *p, lf_case which);

/* The reference of every case. */
int lf_case_run(lks_problem *p);
void lf_case_add_variants(lks_case *c, lf_case which);

#endif
