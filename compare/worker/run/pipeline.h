/* Computing a result from the user's files: in parts, where the case allows it, so that size is no limit. */
#ifndef COMPARE_WORKER_RUN_PIPELINE_H
#define COMPARE_WORKER_RUN_PIPELINE_H

#include "compare/worker/device/lane.h"
#include "compare/worker/device/variant_buffers.h"
#include "compare/worker/problems/binding.h"
#include "compare/worker/run/ring.h"

typedef struct {
    int depth;    /* 0 to have it chosen */
    int64_t part; /* likewise; along the size that is split */
    bool traced;
    void (*progress)(double share, const char *text);
} pipeline_options;

typedef struct {
    host_buffers in, out;
    lks_problem problem; /* the last part may be shorter */
} slot;

typedef struct {
    binding *binding;
    pipeline_options options;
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
} pipeline;

/* ---- flow.c ---- */

/* Divides the problem and makes the first plan. Nothing has been read yet, so if this fails another variant
 * can be tried. On failure too, the caller closes it. */
lks_status pipeline_open(pipeline *f, binding *b, const lks_problem *p, pipeline_options options);
/* Reads, computes and saves, and adds what it took to the report. */
lks_status pipeline_run(pipeline *f, run_report *report);
void pipeline_close(pipeline *f);

/* ---- parts.c ---- */

lks_status divide_problem(pipeline *f);
/* The problem with the split size at that value. */
lks_status part_of_size(const pipeline *f, int64_t size, lks_problem *part);

/* ---- intake.c ---- */

lks_status check_inputs_given(const binding *b, const lks_problem *p);
lks_status load_fixed_inputs(pipeline *f);
/* Fills the slot with the part that starts at `first`. *size is 0 at the end. */
lks_status read_part(pipeline *f, int64_t first, slot *s, int64_t *size);
/* Set-up needs these first. If it then refuses, they go back, for the next variant. */
lks_status load_constants(pipeline *f);
void return_constants(pipeline *f);
/* Those that are constant, or the others. */
lks_status upload_fixed_inputs(const pipeline *f, lane *l, bool constant);

/* ---- outlet.c ---- */

lks_status open_outputs(pipeline *f);
lks_status save_part(pipeline *f, const slot *s);
/* Gives the files their names if all went well. */
lks_status close_outputs(pipeline *f, lks_status status);

#endif
