#ifndef COMPARE_WORKER_CHECK_TIME_PROBLEM_H
#define COMPARE_WORKER_CHECK_TIME_PROBLEM_H

#include "compare/worker/check/trial.h"

/* Has the runner time a variant that has passed, takes it through the trial `afterwards`, and judges some of
 * the timed calls. */
lks_status time_problem(problem_check *e, const trial *afterwards);

#endif
