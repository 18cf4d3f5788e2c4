/* Many items of one problem in host memory. */
#ifndef COMPARE_WORKER_RUNNER_BATCH_H
#define COMPARE_WORKER_RUNNER_BATCH_H

#include "compare/worker/device/lane.h"
#include "compare/worker/device/variant_buffers.h"
#include "compare/worker/peer/orders.h"

typedef struct {
    const lks_problem *problem;
    int items, kinds;
    bool placed, pinned;
    array_set inputs[MOST_KINDS];
    array_set shown[MOST_KINDS]; /* the outputs that the judge last saw, whose twins it is spared */
    host_buffers in[MOST_KINDS], *out;
    char *outputs; /* one allocation behind all of `out` */
} batch;

/* The caller then fills `inputs`. */
void batch_open(batch *b, const lks_problem *p, int items, int depth);
void batch_close(batch *b);
/* Moves the items to pinned or pageable memory, unless they are there. */
lks_status batch_place(batch *b, bool pinned);
void batch_poison(batch *b);
/* Points to a copy of an item's outputs, or to NULL if they are those that were last shown for its kind. */
lks_status batch_show(batch *b, int item, const array_set **outputs);

static inline const host_buffers *batch_input(const batch *b, int item)
{
    return &b->in[item % b->kinds];
}

#endif
