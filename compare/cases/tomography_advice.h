#ifndef COMPARE_CASES_TOMOGRAPHY_ADVICE_H
#define COMPARE_CASES_TOMOGRAPHY_ADVICE_H

#include <lockstep.h>
#include <lockstep/tomography.h>

/* Notes what in a user's scan would spoil its reconstruction under these options, and the option that mends
 * it. All the values are finite. */
void ct_advise(lks_problem *p, const lks_ct_options *options, const float *sinograms, const double *theta);

#endif
