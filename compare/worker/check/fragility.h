/* Telling a loss to cancellation from a wrong answer. Both tests are of a call that was judged wrong. */
#ifndef COMPARE_WORKER_CHECK_FRAGILITY_H
#define COMPARE_WORKER_CHECK_FRAGILITY_H

#include "compare/worker/check/trial.h"

typedef enum {
    LOSS_NONE, /* the errors are not all rounding's */
    LOSS_IN_VARIANT,
    LOSS_IN_BOTH /* the reference's answer is as unsteady */
} rounding_loss;

/* Is every error one that rounding makes, in this variant, on this data? That holds for an element if its
 * error is a few roundoffs of what the output would be had nothing cancelled, or if the error changes by its
 * own size when the inputs move slightly. A wrong formula, tie or branch stays as wrong as it was.
 *
 * Without `or_small`, only the second test counts. It sends the runner other inputs. */
lks_status find_rounding_loss(problem_check *e, trial_record *t, bool or_small, rounding_loss *found);

#endif
