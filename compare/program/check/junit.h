/* The verdicts as JUnit XML: a test case for each variant and tuning. */
#ifndef COMPARE_PROGRAM_CHECK_JUNIT_H
#define COMPARE_PROGRAM_CHECK_JUNIT_H

#include "compare/program/check/job.h"

lks_status write_junit(const job *first, const job *end, const char *path);

#endif
