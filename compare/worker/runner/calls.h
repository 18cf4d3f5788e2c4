/* The runner's half of a check: it calls the variant as it is told, and reports what it saw. */
#ifndef COMPARE_WORKER_RUNNER_CALLS_H
#define COMPARE_WORKER_RUNNER_CALLS_H

#include "compare/worker/device/variant_buffers.h"
#include "compare/worker/peer/orders.h"

typedef struct {
    variant_buffers buffers;
    array_set inputs;
} runner;

/* On failure too, the caller closes it. */
lks_status runner_open(runner *r, const lks_problem *p, call_report *report);
/* `outputs` receives new arrays, unless the call is unjudged. */
lks_status runner_call(runner *r, const call_order *order, call_report *report, array_set *outputs);
lks_status runner_soak(runner *r, call_report *report);
lks_status runner_time(runner *r, const timing_order *order, call_report *report);
lks_status runner_close(runner *r);

/* Puts the status of one of those in the report, with what the device says of it. */
void runner_report(const runner *r, lks_status status, call_report *report);

#endif
