/* Two sets of runs, problem by problem. */
#ifndef COMPARE_PROGRAM_DIFF_DIFF_H
#define COMPARE_PROGRAM_DIFF_DIFF_H

#include "compare/program/charts/pool.h"
#include "compare/program/diff/rounds.h"
#include "compare/records/runs.h"

typedef struct {
    change_kind kind;
    const char *variant, *problem; /* "case/variant", and its parameters */
    const char *before, *after;    /* verdicts; "-" where it was not run */
    const char *remark;
    bool timed, comparable;
    bool in_turns; /* its kind is then known from the start */
    double threshold;
    shift shift;
    double margin;
} diff_row;

typedef struct {
    double threshold; /* a share, or NaN for the defaults */
    bool gpu_only;    /* times on the host are left out, though not verdicts */
} diff_options;

typedef struct {
    diff_options options;
    pool pool;
    diff_row *rows;
    const char **warnings;
    int row_count, warning_count;
    const char *unfinished; /* a file with a run that never came to its end, or NULL */
    int common;             /* problems that both sides judged */
} diff;

/* The rows point into the runs. */
void diff_runs(diff *d, const run_list *before, const run_list *after, diff_options options);
/* Adds a warning for each way in which the machines, or their settings, differ. */
void diff_machines(diff *d, const run_list *before, const run_list *after);
bool diff_regressed(const diff *d);
void diff_print(diff *d, bool markdown, FILE *out);

#endif
