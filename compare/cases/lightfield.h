/* What the cases that apply a PSF share with their variants. */
#ifndef COMPARE_CASES_LIGHTFIELD_H
#define COMPARE_CASES_LIGHTFIELD_H

#include <lockstep.h>
#include <lockstep/lightfield.h>

typedef enum { LF_CASE_PROJECT, LF_CASE_BACKPROJECT, LF_CASE_DECONVOLVE } lf_case;

lks_lightfield_options lf_case_options(const lks_problem *p, lf_case which);
lks_lightfield_method lf_case_method(const lks_problem *p);
/* NULL unless adjoint=stored. */
const float *lf_case_psf_adjoint(const lks_problem *p, lf_case which);

/* Warns if the first frame of `image` is off the grid of `psf`. */
void lf_case_inspect_grid(lks_problem *p, const lks_lightfield_options *o);

/* The reference of every case. */
int lf_case_run(lks_problem *p);
void lf_case_add_variants(lks_case *c, lf_case which);

#endif
