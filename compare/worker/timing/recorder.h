/* Collects a trace's events, as docs/results.md describes them: stages from lks_stage, the engine's own
 * phases, and on a GPU all that CUPTI sees. There is one recorder in a process, for any thread. */
#ifndef COMPARE_WORKER_TIMING_RECORDER_H
#define COMPARE_WORKER_TIMING_RECORDER_H

#include "common/backend.h"
#include "compare/records/json.h"

/* With a back end that has a tracer, at most once in a process, and before its first NVTX range. */
lks_status recorder_start(const backend *on);
/* A span of this thread's time, from `start` (clock_nanoseconds) until now. `kind` is "phase" or "stage".
 * Takes the reference to `more`, an object of further fields or NULL. It does nothing unless recording. */
void recorder_span(const char *kind, const char *name, int64_t start, json_t *more);
/* Ends every thread's lks_stage. */
void recorder_end_stages(void);
/* Adds `events`, in no order, and `lost_events` if there were too many. */
void recorder_stop(json_t *trace);

/* A new string: "void (anonymous namespace)::f<int>(float*, long)" is "f<int>". */
char *kernel_short_name(const char *demangled);

#endif
