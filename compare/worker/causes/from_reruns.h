/* Naming a cause by making the reference commit it, and seeing whether that reproduces the variant's output.
 */
#ifndef COMPARE_WORKER_CAUSES_FROM_RERUNS_H
#define COMPARE_WORKER_CAUSES_FROM_RERUNS_H

#include "compare/worker/causes/evidence.h"
#include "compare/worker/causes/from_values.h"

/* Sets the finding's cause if one does. */
bool diagnose_by_reruns(finding *f, const trial_record *t, const wrong_samples *samples);

#endif
