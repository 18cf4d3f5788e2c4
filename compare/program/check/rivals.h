/* Checking two builds of a plug-in, and timing them in turns. */
#ifndef COMPARE_PROGRAM_CHECK_RIVALS_H
#define COMPARE_PROGRAM_CHECK_RIVALS_H

#include "compare/program/check/settings.h"
#include "compare/program/diff/diff.h"

/* Each argument has the old side first. Each list gets one run, with a result for each round of a problem. */
lks_status run_rivals(const check_settings *settings, diff_options options, run_list *runs);

#endif
