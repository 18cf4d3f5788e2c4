/* Timing a variant whose buffers are placed and loaded. docs/timing.md describes each figure. */
#ifndef COMPARE_WORKER_TIMING_MEASURE_H
#define COMPARE_WORKER_TIMING_MEASURE_H

#include "compare/records/timing.h"
#include "compare/worker/device/variant_buffers.h"

lks_status measure(variant_buffers *vb, bool warm_cache, timing *t);

/* Restores what a call overwrites and, unless it is to be warm, flushes the cache. */
void prepare_call(variant_buffers *vb, bool warm_cache);

/* Upload, compute, download and end to end, for a device with memory of its own. */
lks_status measure_transfers(variant_buffers *vb, timing *t);

#endif
