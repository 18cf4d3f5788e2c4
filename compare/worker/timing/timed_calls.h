/* What goes around each timed call: fresh inputs before it, and afterwards the chance of being kept for the
 * judge. Which calls are kept is decided after they end, so a variant can't know. */
#ifndef COMPARE_WORKER_TIMING_TIMED_CALLS_H
#define COMPARE_WORKER_TIMING_TIMED_CALLS_H

#include "compare/worker/peer/orders.h"
#include "compare/worker/timing/fresh_inputs.h"

typedef struct {
    int64_t draw; /* 0 if there is none */
    double seconds;
    array_set inputs, outputs;
} kept_call;

/* The calls that this process last kept: the fastest, one at random, the fastest by another clock if there
 * was one, and more at random. */
extern kept_call kept_calls[MOST_KEPT_CALLS];
/* Over memory that the kept calls own. */
array_set kept_inputs_of(const kept_call *k);
void forget_kept_calls(void);

typedef struct {
    variant_buffers *buffers;
    bool warm_cache;
    fresh_inputs fresh;
    device_region bases[MAX_BUFFERS]; /* of altered inputs, on a device with memory of its own */
    device_region dense[MAX_BUFFERS]; /* where a field of a struct is made, before it is spread */
    int64_t count;
    bool two_clocks;
} timed_calls;

/* The buffers are placed, and loaded from `base`. On failure too, the caller closes it. */
lks_status timed_open(timed_calls *c, variant_buffers *vb, const array_set *base, const timing_order *order);
void timed_close(timed_calls *c);
/* Queues fresh inputs, and poison for the outputs. */
lks_status timed_refresh(timed_calls *c);
/* The same and then, unless it is to be warm, a flush of the cache. */
lks_status timed_prepare(timed_calls *c);
/* After the call has ended. */
lks_status timed_record(timed_calls *c, double seconds);
/* The calls that follow are timed by another clock, and so have a fastest of their own. */
void timed_change_clock(timed_calls *c);
/* After the last call: gives the kept calls their inputs, in the case's types. It takes `base` over, for
 * the inputs that never changed. */
lks_status timed_finish(timed_calls *c, array_set *base);

#endif
