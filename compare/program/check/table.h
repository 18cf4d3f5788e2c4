/* A sweep's timings for one case: the variants side by side under each problem. */
#ifndef COMPARE_PROGRAM_CHECK_TABLE_H
#define COMPARE_PROGRAM_CHECK_TABLE_H

#include "compare/program/check/job.h"

/* The jobs from `first` to before `end` are one case's, and the first is its reference's. */
void print_timings(const job *first, const job *end);

#endif
