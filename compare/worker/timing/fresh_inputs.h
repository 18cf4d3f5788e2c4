/* Inputs that no earlier call has seen, inside the case's domain. docs/timing.md has the rules. */
#ifndef COMPARE_WORKER_TIMING_FRESH_INPUTS_H
#define COMPARE_WORKER_TIMING_FRESH_INPUTS_H

#include "compare/worker/device/variant_buffers.h"
#include "compare/worker/peer/orders.h"

typedef enum {
    FRESH_NEVER,     /* it is no input, or is constant or unread */
    FRESH_DRAWN,     /* from its range */
    FRESH_GENERATED, /* by the case's generator, on the host */
    FRESH_ALTERED,   /* from the base, which may take it out of a domain that the case has not declared */
    FRESH_HELD       /* it should change, and can't */
} fresh_way;

typedef struct {
    const lks_problem *problem;
    const array_set *base; /* ordinary inputs, which must outlive this */
    uint64_t seed;
    bool joint;
    fresh_way ways[MAX_BUFFERS];
    variation variations[MAX_BUFFERS];
    int64_t draw;        /* the number of the current set of inputs */
    array_set generated; /* its generated ones, in the stored types */
    bool changed[MAX_BUFFERS];
} fresh_inputs;

/* Makes ordinary inputs from the order's seed, and notes in the order whether they are joint. */
lks_status make_base_inputs(const lks_problem *p, timing_order *order, array_set *base);
bool alters_inputs(const lks_problem *p, const timing_order *order);

void fresh_open(fresh_inputs *f, const lks_problem *p, const array_set *base, const timing_order *order);
void fresh_close(fresh_inputs *f);
/* Moves on to the next set. */
lks_status fresh_next(fresh_inputs *f);
/* For a buffer that is drawn or altered, in that set. */
variation fresh_variation(const fresh_inputs *f, int buffer, int64_t draw);
/* Adds the names of the inputs that have been the same in every set, though they are not constant. */
void fresh_name_repeated(const fresh_inputs *f, text_list *names);

static inline bool is_varied(fresh_way way)
{
    return way == FRESH_DRAWN || way == FRESH_ALTERED;
}

#endif
