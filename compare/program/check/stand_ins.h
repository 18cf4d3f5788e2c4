/* A variant stands in for its case's reference only once it has passed against it, in this same command. */
#ifndef COMPARE_PROGRAM_CHECK_STAND_INS_H
#define COMPARE_PROGRAM_CHECK_STAND_INS_H

#include "compare/program/check/plan_jobs.h"

/* Checks the one that --reference names, or else each that a case trusts and that one of `jobs` needs; with
 * no `jobs`, each that is trusted. Those that pass join the session's stand-ins. A wrong one is a failure. */
lks_status admit_stand_ins(session *s, const job_list *jobs);

#endif
