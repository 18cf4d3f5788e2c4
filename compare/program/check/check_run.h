/* A check or a sweep: every target on every problem. */
#ifndef COMPARE_PROGRAM_CHECK_CHECK_RUN_H
#define COMPARE_PROGRAM_CHECK_CHECK_RUN_H

#include "compare/program/check/settings.h"

/* Returns the exit status. */
int run_checks(const check_settings *settings);

#endif
