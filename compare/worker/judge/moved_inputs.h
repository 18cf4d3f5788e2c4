/* Inputs near to an expectation's own, on which its reference is run again. */
#ifndef COMPARE_WORKER_JUDGE_MOVED_INPUTS_H
#define COMPARE_WORKER_JUDGE_MOVED_INPUTS_H

#include "compare/worker/judge/expectation.h"

typedef enum {
    MOVE_NUDGE,   /* each real by up to `amount` of itself. Equal values move alike, so that ties stay ties */
    MOVE_STEP,    /* each real by a few steps of its type; an `amount` of -1 goes the other way */
    MOVE_REPLACE, /* a random `amount` of the values are swapped for others */
    MOVE_FLIP     /* a random `amount` of the reals change sign, where their range allows it */
} move_kind;

typedef struct {
    move_kind kind;
    double amount;
    uint64_t seed;
    /* A nudge leaves alone the values whose point is to be exact, unless this is set: round numbers, the ends
     * of a range, and all of a pattern of thresholds. */
    bool round_too;
} move;

bool has_real_inputs(const lks_problem *p);
/* May a MOVE_REPLACE change it? */
bool can_replace(const lks_problem *p, const lks_buffer *b);
/* It has at most half of a float's digits, as hardly any random value does. */
bool is_round(double value);

/* New arrays, for all of the inputs. */
lks_status move_inputs(const expectation *e, move m, array_set *moved);
/* The reference's outputs on them. */
lks_status run_moved(const expectation *e, variant_buffers *reference, move m, array_set *outputs);

#endif
