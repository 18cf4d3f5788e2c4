/* Many items of one problem in host memory. */
#ifndef COMPARE_WORKER_RUNNER_BATCH_H
#define COMPARE_WORKER_RUNNER_BATCH_H

#include "compare/worker/device/lane.h"
#include "compare/worker/timing/timed_calls.h"

typedef struct {
    const lks_problem *problem;
    int items, kinds;
    bool placed, pinned;
    array_set inputs[MOST_KINDS]; /* from the judge, with the same constants in each */
    array_set stored[MOST_KINDS]; /* the same, in the variant's types */
    array_set shown[MOST_KINDS];  /* the outputs that the judge last saw, whose twins it is spared */
    fresh_inputs fresh;
    host_buffers *in, *out; /* for each item; constants are in neither */
    char *memory;           /* one allocation behind them all */
} batch;

/* The caller then fills `inputs`. */
void batch_open(batch *b, const lks_problem *p, int items, int depth);
void batch_close(batch *b);
/* Moves the items to pinned or pageable memory, unless they are there. */
lks_status batch_place(batch *b, bool pinned);
/* Gives the items their inputs, and poisons their outputs. */
lks_status batch_fill(batch *b, const push_order *order);
/* Over memory that the batch owns, once it is placed. */
host_buffers batch_constants(const batch *b);
/* Points to a copy of an item's outputs, or to NULL if they are those that were last shown for its kind. */
lks_status batch_show(batch *b, int item, const array_set **outputs);
/* Makes an item the first of the kept calls. */
lks_status batch_keep(const batch *b, int item);

#endif
