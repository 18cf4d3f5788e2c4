/* The runner's half of a stream: pushing a batch through upload, compute and download in each of the usual
 * ways. */
#ifndef COMPARE_WORKER_RUNNER_PUSHES_H
#define COMPARE_WORKER_RUNNER_PUSHES_H

#include "compare/worker/runner/batch.h"

typedef struct {
    lks_problem problem;
    batch batch;
    lane *lanes; /* room for MOST_LANES on each GPU; `depth` are open, and two at least on the first */
    int depth, gpus;
    void *graph;
    bool has_constants; /* the lanes have been given them */
} pusher;

/* On failure too, the caller closes it. */
lks_status pusher_open(pusher *c, const lks_problem *p, int items, int depth);
/* Once, into outputs that are poisoned first. */
lks_status pusher_push(pusher *c, const push_order *order, stream_report *report);
lks_status pusher_redo(pusher *c, int item);
/* Sets the times of an item's phases, each alone. */
lks_status pusher_time_phases(pusher *c, const push_order *order, stream_result *times);
void pusher_close(pusher *c);

#endif
