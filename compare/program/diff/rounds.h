/* Has a time changed, where the two sides were timed in turns? Each round is a vote. */
#ifndef COMPARE_PROGRAM_DIFF_ROUNDS_H
#define COMPARE_PROGRAM_DIFF_ROUNDS_H

#include "compare/program/diff/change.h"

enum { MOST_ROUNDS = 5 };

typedef struct {
    change_kind kind;
    bool settled; /* no further round could change it */
    shift shift;  /* of the middle round */
} rounds_verdict;

/* The lists have a timing for each round. The threshold is as for threshold_for. */
rounds_verdict judge_rounds(timing_list before, timing_list after, double threshold);
/* The user's, or where that is NaN the default for this way of timing. */
double threshold_for(const timing *t, double given);

#endif
