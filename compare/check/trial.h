/* A trial gives the variant one fresh set of inputs, calls it under several conditions, and judges each
 * output. The reference runs only after the last of those calls, so its answer is never within the variant's
 * reach. */
#ifndef COMPARE_CHECK_TRIAL_H
#define COMPARE_CHECK_TRIAL_H

#include "compare/check/judge.h"
#include "compare/results/finding.h"

enum { MAX_CALLS = 8 };

typedef struct {
    placement where; /* 0 ends the list */
    poison poisoned;
    bool late;
} call_conditions;

/* What is special about a trial or a call, and so what a failure there alone points to. */
typedef struct {
    const char *context, *kind, *cause, *advice;
} suspicion;

typedef struct {
    pattern inputs;
    call_conditions calls[MAX_CALLS];
    const suspicion *sequel; /* when it follows many calls, all of whose checks passed */
} trial;

/* One variant on one problem. */
typedef struct {
    lks_problem problem;
    const check_options *options;
    uint64_t seed;
    rig subject, reference;
    bool in_reference; /* a failed status is not the variant's */
    int trials;
    array_set previous; /* the last trial's outputs */

    json_t *finding; /* set once it has failed */
    bool informative, varies;
    double share, ulps, relative_l2;
    const char *basis;
} examination;

typedef struct {
    call_conditions conditions;
    array_set outputs;
    int twin; /* the first call with the same bits; only that one keeps its outputs */
    bool changed_later;
    judgement verdict;
} call_record;

/* A trial that has been judged. */
typedef struct {
    const trial *trial;
    array_set inputs;
    judge judge;
    call_record calls[MAX_CALLS];
    int count;
} trial_record;

lks_status run_trial(examination *e, const trial *t);
/* Says what is about to run. Either may be NULL. */
void announce_variant(const examination *e, const trial *t, const call_conditions *conditions);

/* ---- explain.c ---- */

/* The finding of a trial in which some call was wrong; *shown is the call that it describes. */
json_t *explain_trial(const examination *e, const trial_record *t, int *shown);
/* Adds the context, and the cause that it suggests unless the finding has a better one. */
void add_circumstances(json_t *finding, const trial *t, const call_conditions *conditions);

#endif
