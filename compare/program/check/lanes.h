/* Working through the jobs. Each lane takes one case at a time, with a judge and a runner of its own, and
 * assists another once no case is left. What they find is written and printed in the jobs' order whichever
 * finishes first. */
#ifndef COMPARE_PROGRAM_CHECK_LANES_H
#define COMPARE_PROGRAM_CHECK_LANES_H

#include "compare/program/check/plan_jobs.h"
#include "compare/program/check/resume.h"

lks_status run_jobs(session *s, job_list *jobs, const earlier_run *earlier);

#endif
