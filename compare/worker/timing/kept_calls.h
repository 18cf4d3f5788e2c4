/* Judging the timed calls that a runner has kept. */
#ifndef COMPARE_WORKER_TIMING_KEPT_CALLS_H
#define COMPARE_WORKER_TIMING_KEPT_CALLS_H

#include "compare/worker/judge/judge.h"

typedef struct {
    const lks_problem *problem;
    variant_buffers *reference;
    const tolerance *tolerance;
    /* The call that was fetched last: */
    array_set inputs, outputs;
    judge judge;
    judgement seen;
    bool refused; /* the reference would not take its inputs */
} kept_review;

/* Fetches one, and judges it. If there is no such call, the outputs are empty. */
lks_status review_kept_call(kept_review *r, int which);
/* The fastest and one at random, and more while that is quick. It stops at one that is wrong or refused. */
lks_status review_kept_calls(kept_review *r);
void review_close(kept_review *r);

static inline bool review_failed(const kept_review *r)
{
    return r->seen.buffer >= 0;
}

#endif
