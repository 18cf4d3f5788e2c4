/* Finding that an output was sampled at other places than the reference's, by fractions of an element too. */
#ifndef COMPARE_WORKER_CAUSES_SHIFT_FIT_H
#define COMPARE_WORKER_CAUSES_SHIFT_FIT_H

#include "compare/worker/causes/from_values.h"

/* "+0.50 along axis 1", which the caller frees; or NULL if no shift accounts for most of the errors. */
char *fit_shifts(const comparison *c, const wrong_samples *samples);

#endif
