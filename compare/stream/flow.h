/* Computing a result from the user's files: in parts, where the case allows it, so that size is no limit. */
#ifndef COMPARE_STREAM_FLOW_H
#define COMPARE_STREAM_FLOW_H

#include "compare/check/rig.h"
#include "compare/plan/binding.h"
#include "compare/stream/lane.h"
#include "compare/stream/ring.h"

typedef struct {
    int depth;    /* 0 to have it chosen */
    int64_t part; /* likewise; along the size that is split */
    bool traced;
    void (*progress)(double share, const char *text);
} flow_options;

typedef struct {
    parcel in, out;
    lks_problem problem; /* the last part may be shorter */
} slot;

typedef struct {
    binding *binding;
    flow_options options;
    lks_problem whole, part;
    bool open_ended, split;
    bool grows[MAX_BUFFERS]; /* it is cut into parts */

    array_set fixed; /* the inputs that every part shares */
    array_sink sinks[MAX_BUFFERS];
    array_set sums; /* of the outputs that don't grow */

    lane lanes[MOST_LANES];
    int depth;
    slot slots[MOST_LANES + 2];
    ring ring;
    double plan_seconds, compute_seconds;
} flow;

/* ---- flow.c ---- */

/* Divides the problem and makes the first plan. Nothing has been read yet, so if this fails another variant
 * can be tried. On failure too, the caller closes it. */
lks_status flow_open(flow *f, binding *b, const lks_problem *p, flow_options options);
/* Reads, computes and saves, and adds what it took to the report. */
lks_status flow_run(flow *f, json_t *report);
void flow_close(flow *f);

/* ---- parts.c ---- */

lks_status divide_problem(flow *f);
/* The problem with the split size at that value. */
lks_status part_of_size(const flow *f, int64_t size, lks_problem *part);

/* ---- intake.c ---- */

lks_status check_inputs_given(const binding *b, const lks_problem *p);
lks_status load_fixed_inputs(flow *f);
/* Fills the slot with the part that starts at `first`. *size is 0 at the end. */
lks_status read_part(flow *f, int64_t first, slot *s, int64_t *size);
lks_status upload_fixed_inputs(const flow *f, lane *l);

/* ---- outlet.c ---- */

lks_status open_outputs(flow *f);
lks_status save_part(flow *f, const slot *s);
/* Gives the files their names if all went well. */
lks_status close_outputs(flow *f, lks_status status);

#endif
