/* Choosing the problems that a command covers. */
#ifndef COMPARE_WORKER_PROBLEMS_PROBLEMS_H
#define COMPARE_WORKER_PROBLEMS_PROBLEMS_H

#include "compare/worker/problems/binding.h"

typedef enum {
    PLAN_NAMED,    /* what the words say, with defaults for the rest */
    PLAN_CHECK,    /* if they name no size and no file: the sizes at which ports break */
    PLAN_THOROUGH, /* more of those, and some far beyond the case's range */
    PLAN_SWEEP     /* if they name no size and no file: the case's own sweeps */
} plan_kind;

/* Adds `tunings`, a list of objects, and `problems`, a list of these:
 *   params, elements, flops
 *   chosen      Lockstep picked it, not the user
 *   axis        the sizes that vary along a chart
 *   companion   the params of a like problem that is small enough to show one dropped term */
lks_status make_plan(binding *b, const lks_variant *v, plan_kind kind, json_t *plan);
/* The one problem that the words name, described. */
lks_status sole_problem(binding *b, const lks_variant *v, lks_problem *p);

/* ---- params.c ---- */

json_t *parameter_json(const parameter *of, double value);
json_t *problem_params(const lks_problem *p);
/* Tuning parameters too. */
lks_status problem_set_params(lks_problem *p, const json_t *params);

/* ---- within this folder ---- */

typedef struct {
    binding *binding;
    const lks_variant *variant;
    plan_kind kind;
    value_list named[MAX_PARAMETERS];
    json_t *problems, *seen;
} planner;

/* Adds a described problem, unless it is there already, and then returns NULL. */
json_t *plan_add(planner *n, const lks_problem *p, bool chosen);
/* The nearest value at or above, or at or below, that the variant takes and the case's range holds. */
double fit_size(const lks_variant *v, int index, double value, bool down);
/* edges.c */
void plan_edges(planner *n);

#endif
