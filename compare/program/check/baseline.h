/* What a case's times are set against, among its jobs from `first` to `end`. */
#ifndef COMPARE_PROGRAM_CHECK_BASELINE_H
#define COMPARE_PROGRAM_CHECK_BASELINE_H

#include "compare/program/check/job.h"

/* The problem is one of `owner`'s here, and of `first`'s below. */
const result *result_for(const job *j, const planned_problem *problem, const job *owner);
/* NULL unless the job passed this problem, and fails nowhere. */
const timing *timing_for(const job *j, const planned_problem *problem, const job *owner);
/* Of the fastest tuning, and of the fastest peer. NULL if there is none. */
const timing *baseline_timing(const job *first, const job *end, const planned_problem *problem);
const timing *peer_timing(const job *first, const job *end, const planned_problem *problem);
/* Along each sweep, the size from which the job wins. */
void print_crossovers(const job *j, const job *first, const job *end, const named_values *common);

#endif
