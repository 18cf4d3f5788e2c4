#ifndef COMPARE_WORKER_TIMING_KERNEL_TIME_H
#define COMPARE_WORKER_TIMING_KERNEL_TIME_H

#include "compare/worker/timing/timed_calls.h"

/* The median time for which a call's kernels run, by the back end's tracer. 0 where there is no tracer, or
 * the call has no kernel. */
lks_status measure_kernel_time(timed_calls *calls, double *seconds);

#endif
