/* Taking one variant through its problems. */
#ifndef COMPARE_PROGRAM_CHECK_TAKE_PROBLEMS_H
#define COMPARE_PROGRAM_CHECK_TAKE_PROBLEMS_H

#include "compare/program/check/team.h"

/* What a job tells its run, and asks of it. Each may be called from any lane. */
typedef struct {
    void *run;
    /* The result that an earlier run left under that result_name, or NULL. */
    const result *(*earlier)(void *run, const char *name);
    /* `name` is that of the problem that is next, or NULL if it is not to be tried. */
    void (*advance)(void *run, const job *j, const planned_problem *problem, const char *name);
    /* Takes the result over, and adds it to the job's. One that is not `fresh` is in the file already. */
    lks_status (*keep)(void *run, job *j, result *r, bool fresh);
} job_listener;

lks_status take_problems(job *j, team *t, const job_listener *listener);
/* What a problem's time is taken to grow with. */
double cost_of(const planned_problem *problem);

#endif
