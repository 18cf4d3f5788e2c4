/* One case's results, sorted for the report: who took part, and which problems belong on one chart. */
#ifndef COMPARE_PROGRAM_REPORT_CASE_RESULTS_H
#define COMPARE_PROGRAM_REPORT_CASE_RESULTS_H

#include "compare/program/charts/pool.h"
#include "compare/records/runs.h"

/* Runs on one machine that repeat nothing of each other, such as a check and a sweep, are one source. Sources
 * are overlaid. */
typedef struct {
    const recorded_run *run; /* its first */
    const char *label;       /* "" when there is no other source */
    text_set results;        /* the keys of what it holds */
} source;

/* A variant in one source. */
typedef struct {
    const char *variant, *label;
    int source, colour;
    int passed, wrong, skipped;
    const result *first, *first_wrong, *first_skip;
    const recorded_run *wrong_in; /* the run of `first_wrong` */
    text_set wrong_tunings;       /* keys; an untuned variant has the empty tuning */
} variant_results;

typedef struct entry {
    const result *result;
    const recorded_run *run;
    const variant_results *by;
    const char *problem;                 /* its parameters but for tuning, as typed */
    double x;                            /* its size along a sweep */
    double fast, slow;                   /* the 10th and 90th percentiles of its samples */
    bool streamed;                       /* the verdict is a stream's */
    bool tuning_fails;                   /* on this problem or another */
    bool chosen;                         /* the variant's fastest time here, of the tunings that never fail */
    const struct entry *baseline, *peer; /* the fastest; each is set only where a speed-up may be given */
    int section, place, order;           /* what it is sorted by */
} entry;

typedef LIST_OF(entry) entries;

/* Timed problems that are shown together: a sweep along a size, or a few that lie on no sweep. */
typedef struct {
    entries entries;   /* by problem, a sweep's by size */
    const char *axis;  /* "m=n=k"; NULL unless it is a sweep */
    const char *fixed; /* the parameters that all share, as typed */
    named_values shared;
} section;

typedef struct {
    const char *name;
    const char *baseline; /* the first that a run names, or else the reference */
    source *sources;
    variant_results *variants;
    section *sections;
    int source_count, variant_count, section_count;
    entries all, untimed;
    LIST_OF(result *) stream_verdicts;
} case_results;

typedef LIST_OF(case_results) case_list;

/* Every case of the runs, in the order in which they are met. */
case_list cases_open(pool *p, const run_list *runs);
void cases_close(case_list *cases);

/* Takes the first problem's entries off a list. The count is 0 once none is left. */
entries next_problem(entries *list);
/* What sets an entry's problem apart within its section; "" for the only one. */
const char *problem_label(pool *p, const section *s, const entry *e);

/* "the reference", or a variant's name. */
const char *baseline_label(const case_results *s);

/* Empty, if it was not timed. */
const timing *timing_of(const entry *e);
/* A time that was not taken is 0 in a record, and NaN here. */
double if_taken(double seconds);

/* These are NaN where they don't apply. */
double speed_up(const entry *e);
double speed_up_with_transfers(const entry *e);
double speed_up_over_peer(const entry *e);
double error_share(const entry *e);

/* How a variant fares against the baseline along a sweep. */
typedef struct {
    const entry *first, *last; /* that have a gain; NULL if none has */
    const entry *wins_from;    /* it wins here and at every larger size; or NULL */
    bool ever_wins;
} crossover;

/* A new list, with one for each of the case's variants. */
crossover *find_crossovers(const case_results *s, const section *sweep, double (*gain)(const entry *));

#endif
