/* Taking a variant through one trial. */
#ifndef COMPARE_WORKER_CHECK_TRIAL_H
#define COMPARE_WORKER_CHECK_TRIAL_H

#include "compare/worker/causes/evidence.h"
#include "compare/worker/check/check_problem.h"
#include "compare/worker/peer/orders.h"

/* One variant on one problem. */
typedef struct {
    lks_problem problem;
    const check_request *request;
    const check_listener *listener;
    check_reply *reply;
    uint64_t seed;
    variant_buffers reference;
    bool in_reference;  /* a failed status is not the variant's */
    int64_t placements; /* as in a call_report */
    bool bad_address, in_launch;
    int trials;
    array_set previous; /* the last trial's outputs */

    finding *finding; /* set once it has failed */
    bool informative, varies;
    double worst_loss; /* the share of its allowance, where it was most fragile */
    int drowned;       /* one more than a judgement's, on ordinary data */
    error_summary error;
    /* From the first trial, for the hard ones to be set against: */
    double ordinary_peaks[MAX_BUFFERS], ordinary_seconds;
} problem_check;

/* Asks the runner something that a call_report answers, and takes over the finding and the timing in it.
 * The variant's failure is the status. `inputs` and `call` may be NULL. */
lks_status direct_runner(problem_check *e, const exchange *kind, const void *order, const array_set *inputs,
                         call_record *call);
call_order order_for(const call_conditions *conditions);

lks_status run_trial(problem_check *e, const trial *t);
/* Says what is about to run. Either may be NULL. */
void announce_variant(problem_check *e, const trial *t, const call_conditions *conditions);
/* After this, a failed status or a crash is not the variant's, until it is announced again. */
void announce_reference(problem_check *e, pattern kind);
/* Makes a finding of a callback's failure. */
void fail_with(problem_check *e, lks_status status);

#endif
