/* The values that a case's code may compare its inputs with. */
#ifndef COMPARE_WORKER_JUDGE_THRESHOLDS_H
#define COMPARE_WORKER_JUDGE_THRESHOLDS_H

#include "compare/worker/model/model.h"

/* The problem's parameters, a few numbers that all code is fond of, and the short decimal constants in the
 * plug-in that holds the reference. The caller frees the list. */
value_list likely_thresholds(const lks_problem *p);

#endif
