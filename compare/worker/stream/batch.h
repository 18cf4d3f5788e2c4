/* Many items of one problem in host memory, and the judging of every one's output. */
#ifndef COMPARE_WORKER_STREAM_BATCH_H
#define COMPARE_WORKER_STREAM_BATCH_H

#include "compare/worker/device/lane.h"
#include "compare/worker/judge/judge.h"

/* Items take turns among a few inputs, whose count is the least prime that does not divide the depth. */
enum { MOST_KINDS = 5 };

typedef struct {
    const lks_problem *problem;
    int items, kinds;
    variant_buffers reference;
    array_set inputs[MOST_KINDS], passed[MOST_KINDS]; /* an output that has passed spares judging its twins */
    judge judges[MOST_KINDS];
    host_buffers in[MOST_KINDS], *out;
    char *outputs; /* one allocation behind all of `out` */
} batch;

/* Neighbours on a lane get different inputs, so an output left over from the one before can't pass. On
 * failure too, the caller closes it. */
lks_status batch_open(batch *b, const lks_problem *p, int items, int depth, const check_options *options);
void batch_close(batch *b);
/* Moves the items to pinned or pageable memory. */
lks_status batch_place(batch *b, bool pinned);
void batch_poison(batch *b);
/* LKS_ERROR_FAILED, with the cause, for the first output that is wrong. */
lks_status batch_check(batch *b);

static inline const host_buffers *batch_input(const batch *b, int item)
{
    return &b->in[item % b->kinds];
}

#endif
