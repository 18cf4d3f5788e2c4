/* Measuring how far rounding can move a reference's outputs, by running a jittered build of its source. That
 * follows its arithmetic alone: comparisons of raw inputs stay exact, and rounding that depends on no input
 * is seen. */
#ifndef COMPARE_WORKER_JUDGE_JITTER_H
#define COMPARE_WORKER_JUDGE_JITTER_H

#include "compare/worker/judge/expectation.h"

/* Returns the path of a plug-in's jittered build as a new string, or NULL if it can't have one. */
extern char *(*build_jittered)(int plugin);

typedef enum {
    JITTER_DONE,
    JITTER_UNAVAILABLE, /* there is no such build, or the problem is too large for it */
    JITTER_BROKE        /* every run crashed or hung */
} jitter_outcome;

/* Raises change[b][i] to the most that scalar i of output b moves in a batch of runs, for each list that is
 * not NULL. A result that stops being finite has moved without limit. */
jitter_outcome measure_jitter(expectation *e, int batch, double *const *change);

#endif
