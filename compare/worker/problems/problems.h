/* Choosing the problems that a command covers. */
#ifndef COMPARE_WORKER_PROBLEMS_PROBLEMS_H
#define COMPARE_WORKER_PROBLEMS_PROBLEMS_H

#include "compare/records/requests.h"
#include "compare/worker/problems/binding.h"

lks_status make_plan(binding *b, const lks_variant *v, plan_kind kind, problem_plan *plan);
/* The one problem that the words name, described. */
lks_status sole_problem(binding *b, const lks_variant *v, lks_problem *p);

/* ---- params.c ---- */

void set_parameter_value(named_values *params, const parameter *of, double value);
named_values problem_params(const lks_problem *p);
/* These two cover the tuning parameters too. */
named_values params_with_tuning(const lks_problem *p);
lks_status problem_set_params(lks_problem *p, const named_values *params);

/* ---- within this folder ---- */

typedef struct {
    binding *binding;
    const lks_variant *variant;
    plan_kind kind;
    value_list named[MAX_PARAMETERS];
    planned_problems *problems;
    text_set seen;
} planner;

/* Adds a described problem, unless it is there already, and then returns NULL. */
planned_problem *plan_add(planner *n, const lks_problem *p, bool chosen);
/* The nearest value at or above, or at or below, that the variant takes and the case's range holds. */
double fit_size(const lks_variant *v, int index, double value, bool down);
/* edges.c */
void plan_edges(planner *n);

#endif
