/* What the tests of tomography share. Arrays are freed when the test ends. */
#ifndef TESTS_SUPPORT_TOMOGRAPHY_H
#define TESTS_SUPPORT_TOMOGRAPHY_H

#include "common/tomography/geometry.h"
#include "tests/support/support.h"

/* Runs a whole plan on host arrays. */
typedef float *ct_runner(const lks_ct_options *o, const float *in, const double *theta);
float *ct_on_cpu(const lks_ct_options *o, const float *in, const double *theta);

/* With the axis in the middle, and two iterations. */
lks_ct_options ct_options(lks_ct_operation operation, int64_t batch, int64_t side, int64_t angles,
                          int64_t bins);
/* Uniform in (-1, 1). */
float *ct_random(int64_t count, uint64_t seed);
/* Angles over an arc, each moved at random by up to `jitter` steps. */
double *ct_angles(int64_t angles, double arc, double jitter);
float *ct_phantom_sinogram(const lks_ct_options *o, const double *theta);
/* The root mean square difference from the phantom within its circle. Its densities reach 1.3. */
double ct_phantom_error(int64_t side, const float *slice);

/* These hold for any implementation. */
void assert_ct_matches_oracle(ct_runner *run, lks_ct_options o, const double *theta);
void assert_ct_shapes_match_oracle(ct_runner *run, lks_ct_operation operation, lks_ct_kernel kernel);
void assert_ct_options_match_oracle(ct_runner *run, lks_ct_operation operation, lks_ct_kernel kernel);
void assert_ct_options_do_their_work(ct_runner *run);
void assert_ct_is_adjoint(ct_runner *run);
void assert_ct_recovers_phantom(ct_runner *run);
void assert_ct_slices_are_independent(ct_runner *run);

#endif
