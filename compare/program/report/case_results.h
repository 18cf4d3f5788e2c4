/* One case's results, sorted for the report: who took part, and which problems belong on one chart. */
#ifndef COMPARE_PROGRAM_REPORT_CASE_RESULTS_H
#define COMPARE_PROGRAM_REPORT_CASE_RESULTS_H

#include "compare/program/charts/pool.h"
#include "compare/records/runs.h"

/* Runs on one machine that repeat nothing of each other, such as a check and a sweep, are one source. Sources
 * are overlaid. */
typedef struct {
    const json_t *run; /* its first */
    const char *label; /* "" when there is no other source */
    json_t *results;   /* the keys of what it holds */
} source;

/* A variant in one source. */
typedef struct {
    const char *variant, *label;
    int source, colour;
    int passed, wrong, skipped;
    const json_t *first, *first_wrong, *first_skip; /* results */
    json_t *wrong_tunings;                          /* keys; an untuned variant has the empty tuning */
} variant_results;

typedef struct entry {
    const json_t *result, *run;
    const variant_results *by;
    const char *problem;           /* its parameters but for tuning, as typed */
    double x;                      /* its size along a sweep */
    bool chosen;                   /* the contender's fastest time here, of the tunings that never fail */
    const struct entry *reference; /* set only where a speed-up may be given */
    int section, place, order;     /* what it is sorted by */
} entry;

typedef struct {
    entry *at;
    int count;
} entries;

#define EACH_ENTRY(e, list)                                                                                  \
    for (entry *e = (list).at; (e) < (list).at + (list).count; (e)++) /* NOLINT(bugprone-macro-parentheses)  \
                                                                       */

/* Timed problems that are shown together: a sweep along a size, or a few that lie on no sweep. */
typedef struct {
    entries entries;   /* by problem, a sweep's by size */
    const char *axis;  /* "m=n=k"; NULL unless it is a sweep */
    const char *fixed; /* the parameters that all share, as typed */
    json_t *shared;    /* the same, as an object */
} section;

typedef struct {
    const char *name;
    source *sources;
    variant_results *variants;
    section *sections;
    int source_count, variant_count, section_count;
    entries all, untimed;
} case_results;

void study_open(case_results *s, pool *p, const json_t *runs, const char *name);
void study_close(case_results *s);

/* Takes the first problem's entries off a list. The count is 0 once none is left. */
entries next_problem(entries *list);
/* What sets an entry's problem apart within its section; "" for the only one. */
const char *problem_label(pool *p, const section *s, const entry *e);
bool tuning_fails(const entry *e);

/* These are NaN where they don't apply. */
double speed_up(const entry *e);
double speed_up_with_transfers(const entry *e);
double error_share(const entry *e);

/* The first entry from which a contender beats the reference at every larger size, or NULL. */
const entry *crossover(const section *s, const variant_results *by, double (*gain)(const entry *));

#endif
