/* From a variant's failures to one small problem that shows the likeliest cause, and the command that replays
 * it. */
#ifndef COMPARE_PROGRAM_CHECK_SHRINK_H
#define COMPARE_PROGRAM_CHECK_SHRINK_H

#include "compare/program/check/job.h"

/* Sets the job's diagnosis, if any of its problems failed. */
lks_status diagnose_job(job *j);

#endif
