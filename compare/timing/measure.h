/* Timing a variant whose rig is placed and loaded. docs/timing.md describes each figure. */
#ifndef COMPARE_TIMING_MEASURE_H
#define COMPARE_TIMING_MEASURE_H

#include "compare/check/rig.h"
#include "compare/results/json.h"

/* Adds the timing fields of a result record. */
lks_status measure(rig *r, bool warm_cache, json_t *record);

/* Restores what a call overwrites and, unless it is to be warm, flushes the cache. */
void prepare_call(rig *r, bool warm_cache);

/* Upload, compute, download and end to end, for a device with memory of its own. */
lks_status measure_transfers(rig *r, json_t *record);

#endif
