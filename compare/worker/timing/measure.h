/* Timing a variant whose buffers are placed and loaded. docs/timing.md describes each figure. */
#ifndef COMPARE_WORKER_TIMING_MEASURE_H
#define COMPARE_WORKER_TIMING_MEASURE_H

#include "compare/records/timing.h"
#include "compare/worker/timing/timed_calls.h"

lks_status measure(timed_calls *calls, timing *t);

/* Upload, compute, download and end to end, for a device with memory of its own. */
lks_status measure_transfers(timed_calls *calls, timing *t);

#endif
