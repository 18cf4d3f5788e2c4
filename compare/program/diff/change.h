/* Has one problem's time changed? docs/diff.md derives the rule. */
#ifndef COMPARE_PROGRAM_DIFF_CHANGE_H
#define COMPARE_PROGRAM_DIFF_CHANGE_H

#include "compare/records/runs.h"

/* No one allowance is a greater deviation than this, or it could hide any slowdown at all. */
#define MOST_ALLOWED 0.3

/* In the order in which they are shown. The first two are regressions. */
typedef enum {
    CHANGE_BROKE,
    CHANGE_SLOWER,
    CHANGE_STILL_WRONG,
    CHANGE_FIXED,
    CHANGE_FASTER,
    CHANGE_UNCHECKED,
    CHANGE_UNCLEAR,
    CHANGE_SAME,
    CHANGE_KINDS
} change_kind;

typedef struct {
    double before, after; /* seconds */
    /* Variances of log(after / before): what the samples and the repeats show, and what is allowed besides
     * for the variation between runs. */
    double measured, allowed;
    int repeats; /* the degrees of freedom that repeated runs gave */
    bool on_host;
} shift;

typedef LIST_OF(const timing *) timing_list;

/* From a timing for each run, by `seconds` or else by `wall_seconds`. */
shift shift_between(timing_list before, timing_list after, bool by_wall);
/* How many deviations noise exceeds, in either direction, in none of so many comparisons but one time in
 * 1000. */
double noise_reach(int comparisons);
/* The ratio that noise stays within. */
double shift_margin(const shift *s, double reach);
/* Slower, faster, same or unclear. The threshold is a share. */
change_kind shift_kind(const shift *s, double reach, double threshold);

#endif
