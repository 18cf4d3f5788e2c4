/* Telling a loss to cancellation from a wrong answer. Both tests are of a call that was judged wrong. */
#ifndef COMPARE_WORKER_CHECK_FRAGILITY_H
#define COMPARE_WORKER_CHECK_FRAGILITY_H

#include "compare/worker/check/trial.h"

/* Is every error one that rounding makes, in this variant, on this data? That holds for an element if its
 * error is a few roundoffs of what the output would be had nothing cancelled, or if the error changes by its
 * own size when the inputs move slightly. A wrong formula, tie or branch stays as wrong as it was.
 *
 * Without `or_small`, only the second test counts. It sends the runner other inputs. */
lks_status is_rounding_loss(problem_check *e, trial_record *t, bool or_small, bool *loss);

#endif
