/* A trial gives the variant one fresh set of inputs, calls it under several conditions, and judges each
 * output. The reference runs only after the last of those calls, so its answer is never within the reach of
 * one that counts. A wrong call is then repeated, to find its cause. */
#ifndef COMPARE_WORKER_CHECK_TRIAL_H
#define COMPARE_WORKER_CHECK_TRIAL_H

#include "compare/records/json_finding.h"
#include "compare/worker/judge/judge.h"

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
    variant_buffers subject, reference;
    bool in_reference; /* a failed status is not the variant's */
    int trials;
    array_set previous; /* the last trial's outputs */

    json_t *finding; /* set once it has failed */
    bool informative, varies;
    double share, ulps, relative_l2;
    const char *basis;
} problem_check;

typedef struct {
    call_conditions conditions;
    array_set outputs;
    int twin; /* the first call with the same bits; only that one keeps its outputs */
    bool changed_later;
    judgement verdict;
} call_record;

/* What came of making one of a trial's calls again and again. */
typedef struct {
    int passes, failures;
    bool differ; /* in their bits, from the call that they repeat */
} repetition;

/* A trial that has been judged. */
typedef struct {
    const trial *trial;
    array_set inputs;
    judge judge;
    call_record calls[MAX_CALLS];
    int count;
    double call_seconds; /* on average */
    /* Once it has failed: */
    const call_record *shown; /* the failure that is described */
    repetition repeats;       /* of that call */
    repetition controls;      /* of the first call, if that one was not plain */
} trial_record;

static inline bool is_plain(const call_record *call)
{
    return call->conditions.where == PLACE_GUARDED && !call->conditions.late;
}

static inline bool fails(const call_record *call)
{
    return call->verdict.buffer >= 0;
}

static inline bool changed_later(const trial_record *t)
{
    bool changed = false;
    for (int i = 0; i < t->count; i++)
        changed = changed || t->calls[i].changed_later;
    return changed;
}

lks_status run_trial(problem_check *e, const trial *t);
/* Says what is about to run. Either may be NULL. */
void announce_variant(const problem_check *e, const trial *t, const call_conditions *conditions);

/* ---- explain.c ---- */

/* What was wrong with the call that is shown, with no search for its cause. */
json_t *describe_trial(const problem_check *e, const trial_record *t);
/* The finding of a trial in which some call was wrong. */
json_t *explain_trial(const problem_check *e, const trial_record *t);
/* Adds the context, and the cause that it suggests unless the finding has a better one. */
void add_circumstances(json_t *finding, const trial *t, const call_conditions *conditions);

#endif
