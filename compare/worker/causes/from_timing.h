/* The finding of a timed call that was wrong. */
#ifndef COMPARE_WORKER_CAUSES_FROM_TIMING_H
#define COMPARE_WORKER_CAUSES_FROM_TIMING_H

#include "compare/worker/judge/judge.h"

typedef enum { RIGHT_UNTIMED, WRONG_UNTIMED, EARLIER_ANSWER } timed_evidence;

finding *explain_timed_call(const lks_problem *p, const judgement *seen, timed_evidence known);

#endif
