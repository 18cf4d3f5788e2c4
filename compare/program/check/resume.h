/* Carrying on in the results file of a run that was cut short. */
#ifndef COMPARE_PROGRAM_CHECK_RESUME_H
#define COMPARE_PROGRAM_CHECK_RESUME_H

#include "compare/program/check/shard.h"

/* What the file holds of its last run. */
typedef struct {
    bool found, ended;
    run_start start;
    char *run_id;
    text_set names; /* each result's result_name, numbered as `results` is */
    LIST_OF(result) results;
    text_set diagnosed, pictured; /* the names of jobs, and of cases */
} earlier_run;

/* If the session's results file holds a run of this command, reopens it. On failure too, the caller frees it.
 */
lks_status resume_results(session *s, const run_start *own, earlier_run *earlier);
/* NULL if there is none. */
const result *earlier_result(const earlier_run *earlier, const char *name);
void earlier_run_free(earlier_run *earlier);

#endif
