/* What a judge asks of its runner. The runner is told how to call, and never what to expect. */
#ifndef COMPARE_WORKER_PEER_ORDERS_H
#define COMPARE_WORKER_PEER_ORDERS_H

#include "compare/records/requests.h"

/* ---- A check. The runner holds one problem at a time, and the last inputs that it was sent. ---- */

typedef struct {
    int64_t where;                               /* a placement */
    int64_t output_poison, guard_poison, zeroed; /* see `poison` */
    bool late;                                   /* see buffers_call_late */
    bool unjudged;                               /* nothing is looked at afterwards */
} call_order;
DECLARE_RECORD(call_order);

/* The variant's failures are told here, and not as a refusal, since there is more to say of them. */
typedef struct {
    refusal failure;
    bool faulted;       /* the device reported an error, and the process can't be trusted with more */
    bool bad_address;   /* that error's kind */
    bool in_launch;     /* the device refused a launch */
    bool changed_later; /* the outputs went on changing after the call */
    int64_t placements; /* from `open`: a bit for each placement that would give a new layout */
    finding *finding;   /* a write outside the outputs, or a leak */
    timing *timing;
} call_report;
DECLARE_RECORD(call_report);

typedef struct {
    int64_t seed;
    bool warm;
    bool unaltered; /* what would be altered is generated or held */
    bool joint;     /* a generator reads or rewrites other inputs */
} timing_order;
DECLARE_RECORD(timing_order);

DECLARE_EXCHANGE(open, subject, call_report);
DECLARE_EXCHANGE(call, call_order, call_report);   /* may bring inputs; returns outputs */
DECLARE_EXCHANGE(soak, nothing, call_report);      /* brings inputs */
DECLARE_EXCHANGE(time, timing_order, call_report); /* brings inputs, from which it makes fresh ones */
DECLARE_EXCHANGE(close, nothing, call_report);

/* ---- A stream. Items that are all checked take turns among a few kinds of input. ---- */

/* The least prime that does not divide the depth, so that neighbours on a lane get different inputs, and an
 * output left over from the one before can't pass. */
enum { MOST_KINDS = 5 };

static inline int kinds_at_depth(int64_t depth)
{
    return depth % 2 ? 2 : depth % 3 ? 3 : MOST_KINDS;
}

typedef struct {
    int64_t which; /* a kind of input, an item or a kept call */
} stream_order;
DECLARE_RECORD(stream_order);

typedef struct {
    int64_t gpus;
    double seconds; /* for each item */
    text_list repeated_inputs;
} stream_report;
DECLARE_RECORD(stream_report);

typedef struct {
    int64_t mode;
    bool fresh; /* every item gets new inputs, and not those of its kind */
    timing_order inputs;
} push_order;
DECLARE_RECORD(push_order);

DECLARE_EXCHANGE(open_lanes, stream_request, stream_report);
DECLARE_EXCHANGE(load_items, stream_order, nothing); /* brings one kind's inputs */
DECLARE_EXCHANGE(push_items, push_order, stream_report);
/* Returns no arrays if they are the same as were last returned for that kind. */
DECLARE_EXCHANGE(fetch_item, stream_order, nothing);
DECLARE_EXCHANGE(keep_item, stream_order, nothing); /* as the first kept call */
DECLARE_EXCHANGE(redo_item, stream_order, nothing); /* alone, on the inputs that it has */
DECLARE_EXCHANGE(time_phases, push_order, stream_result);
DECLARE_EXCHANGE(close_lanes, nothing, nothing);

/* ---- Timed calls that the runner has kept. Neither returns arrays if there is no such call. ---- */

enum { MOST_KEPT_CALLS = 4 };

DECLARE_EXCHANGE(kept_inputs, stream_order, nothing);
DECLARE_EXCHANGE(kept_outputs, stream_order, nothing);

#endif
