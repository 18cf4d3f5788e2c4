/* OpenMP runs a target region on the host, and says nothing, when it has no device or no code for one. The
 * worker stands between a plug-in and GCC's OpenMP library, so that the user is told. */
#ifndef COMPARE_WORKER_MODEL_OFFLOAD_H
#define COMPARE_WORKER_MODEL_OFFLOAD_H

#include "compare/worker/model/model.h"

/* After a call of the problem's variant: notes it if a target region has run on the host. */
void report_host_fallback(lks_problem *p);

#endif
