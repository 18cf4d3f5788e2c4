/* What a trial leaves to reason from. A trial gives the variant one fresh set of inputs, calls it under
 * several conditions, and judges each output. A wrong call is then repeated, to find its cause. */
#ifndef COMPARE_WORKER_CAUSES_EVIDENCE_H
#define COMPARE_WORKER_CAUSES_EVIDENCE_H

#include "compare/worker/judge/judge.h"

enum { MAX_CALLS = 8 };

typedef struct {
    placement where; /* 0 ends the list */
    poison poisoned;
    bool late;
} call_conditions;

/* What is special about a trial or a call, and so what a failure there alone points to. */
typedef struct {
    const char *context;
    cause_kind kind;
    const char *cause, *advice;
} hint;

typedef struct {
    pattern inputs;
    call_conditions calls[MAX_CALLS];
    bool unsaved;       /* --save is to keep an earlier trial's arrays */
    const hint *sequel; /* when it goes back to the data of the first trial, after many calls */
} trial;

typedef struct {
    call_conditions conditions;
    array_set outputs;
    int twin; /* the first call with the same bits; only that one keeps its outputs */
    bool changed_later;
    judgement seen;
} call_record;

/* What came of making one of a trial's calls again and again. */
typedef struct {
    int passes, failures;
    bool differ; /* in their bits, from the call that they repeat */
} repetition;

/* A trial that has been judged. */
typedef struct {
    const trial *trial;
    const lks_problem *problem;
    const array_set *previous; /* the outputs of the trial before */
    judge judge;
    call_record calls[MAX_CALLS];
    int count;
    bool sent;           /* the runner holds its inputs */
    double call_seconds; /* on average */
    /* Once it has failed: */
    const call_record *shown; /* the failure that is described */
    repetition repeats;       /* of that call */
    repetition controls;      /* of the first call, if that one was not plain */
    int zeroed_mends; /* one more than the index of a buffer which makes that call right by holding zeros, or
                         0 */
    bool unsteady;    /* the error changes at random when the inputs move slightly */
} trial_record;

static inline bool is_plain(const call_record *call)
{
    return call->conditions.where == PLACE_GUARDED && !call->conditions.late;
}

static inline bool fails(const call_record *call)
{
    return call->seen.buffer >= 0;
}

static inline bool changed_later(const trial_record *t)
{
    bool changed = false;
    for (int i = 0; i < t->count; i++)
        changed = changed || t->calls[i].changed_later;
    return changed;
}

#endif
