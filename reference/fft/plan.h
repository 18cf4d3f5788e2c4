/* FFTW plans. FFTW's planner is not thread-safe, so every plan in the library is made and destroyed here,
 * under one lock. */
#ifndef REFERENCE_FFT_PLAN_H
#define REFERENCE_FFT_PLAN_H

#include "common/fft/shape.h"
#include "common/fft/sizes.h"

typedef struct fft_plan fft_plan;

/* Planning touches no data and measures nothing, so results repeat. Give 1 for `threads` where the plan is to
 * run inside a parallel loop. */
lks_status fft_plan_create(fft_shape shape, int threads, fft_plan **plan);
/* Any number of threads may run one plan at once. Arrays of any alignment work, but those off a 16-byte
 * boundary get no SIMD. `out` is `in` if and only if the plan is in place. */
void fft_plan_run(const fft_plan *plan, void *in, void *out);
void fft_plan_destroy(fft_plan *plan);

#endif
