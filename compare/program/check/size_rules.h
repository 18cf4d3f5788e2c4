/* Do a variant's failures keep to the smallest sizes, the largest, or those that are no multiple of
 * something? */
#ifndef COMPARE_PROGRAM_CHECK_SIZE_RULES_H
#define COMPARE_PROGRAM_CHECK_SIZE_RULES_H

#include "compare/program/check/job.h"

/* If they do, adds that to the finding, with the line that would declare it. */
void find_size_rule(const job *j, diagnosis *d);

#endif
