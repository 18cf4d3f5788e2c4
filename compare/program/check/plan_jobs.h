/* From a session's targets to a job for each variant and tuning, with its problems. */
#ifndef COMPARE_PROGRAM_CHECK_PLAN_JOBS_H
#define COMPARE_PROGRAM_CHECK_PLAN_JOBS_H

#include "compare/program/check/job.h"

typedef LIST_OF(job) job_list;

/* On failure too, the caller frees the jobs. */
lks_status plan_jobs(session *s, const check_settings *settings, const shard_info *share, job_list *jobs);

#endif
