/* One variant, at one set of tuning values, over its problems. It gets a runner of its own. */
#ifndef COMPARE_PROGRAM_CHECK_JOB_H
#define COMPARE_PROGRAM_CHECK_JOB_H

#include "compare/program/check/admission.h"
#include "compare/program/check/settings.h"

typedef struct {
    const session *session;
    const check_settings *settings;
    workers *workers;     /* those of the lane that has taken it */
    admission *admission; /* NULL when nothing runs beside it */
    int64_t keep_bytes;   /* as in a check_request */

    const target *target;
    char *name;
    named_values tuning;
    planned_problems problems;

    LIST_OF(result) results;
    diagnosis *diagnosis; /* or NULL */
    double seconds;
} job;

void job_free(job *j);
int count_verdicts(const job *j, verdict v);
/* The names of its case's sizes. */
text_list size_names(const job *j);
/* A result with the job's names, and no verdict yet. */
result result_for_job(const job *j, const named_values *params);

#endif
