/* Naming a cause from which of a trial's calls went wrong, before the pattern of the errors is consulted. */
#ifndef COMPARE_WORKER_CAUSES_FROM_CALLS_H
#define COMPARE_WORKER_CAUSES_FROM_CALLS_H

#include "compare/worker/causes/evidence.h"

/* What was wrong with the call that is shown, with no search for its cause. */
finding *describe_trial(const trial_record *t);
/* The finding of a trial in which some call was wrong. */
finding *explain_trial(const trial_record *t);
/* The sentence for a call that was fragile, as a new string. */
char *describe_loss(const trial_record *t);
/* Adds the context, and the cause that it suggests unless the finding has a better one. Either may be NULL.
 */
void add_circumstances(finding *f, const trial *t, const call_conditions *conditions);

#endif
