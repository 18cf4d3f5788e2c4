#ifndef COMPARE_WORKER_TIMING_CAPTURE_H
#define COMPARE_WORKER_TIMING_CAPTURE_H

#include "compare/records/json.h"
#include "compare/worker/model/model.h"
#include "compare/worker/peer/orders.h"

/* Traces the problem's variant: its set-up, its first call, and the median of some later calls. Adds the
 * `calls`, `memory` and `events` of a trace record. It needs a process in which the variant has not run.
 * It leaves kept calls for the judge. */
lks_status capture_trace(const lks_problem *p, const timing_order *order, json_t *trace);

#endif
