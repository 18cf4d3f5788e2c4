/* One set of inputs, the right answer for it, and how near to that an output must be. It lives in the judge
 * alone. docs/judging.md has the tiers. */
#ifndef COMPARE_WORKER_JUDGE_EXPECTATION_H
#define COMPARE_WORKER_JUDGE_EXPECTATION_H

#include "compare/records/requests.h"
#include "compare/worker/device/variant_buffers.h"
#include "compare/worker/judge/mismatch.h"

typedef struct {
    pattern kind;
    uint64_t seed;
    const array_set *given; /* in place of generated inputs; or NULL */
} data_choice;

typedef struct {
    allowance allowed;
    array bound;   /* the error model's, behind allowed.each */
    array truth;   /* the oracle's values: the whole output, or a sample */
    array sampled; /* the sample's positions, or empty */
    bool measured; /* the allowance may grow, by these stages: */
    LIST_OF(array) stages;
} expected_output;

typedef struct {
    lks_problem problem; /* over the dense inputs, for the oracle and the error model */
    pattern pattern;
    uint64_t seed;
    tolerance *tolerance; /* the user's, or NULL */
    array_set inputs;
    bool personal; /* some callback asked for the variant's own data, so it serves no other */
    /* Once it is complete: */
    bool complete;
    array_set computed; /* the reference's outputs, when they are needed */
    expected_output outputs[MAX_BUFFERS];
    int exceptions;      /* the floating-point flags that the reference raised */
    double cpu_seconds;  /* that completing it took */
    bool outside_domain; /* the data is hard, and the reference itself breaks on it */
    int stages;          /* of the measured allowances */
    bool black_box;      /* there are no jittered runs to be had */
} expectation;

/* Makes the inputs. On failure too, the caller frees it. */
lks_status expectation_begin(expectation *e, const lks_problem *p, data_choice data, const tolerance *user);
/* Runs the reference and the oracle. */
lks_status expectation_complete(expectation *e, variant_buffers *reference);
void expectation_free(expectation *e);
size_t expectation_bytes(const expectation *e);

/* The oracle's output if it gave all of it, and otherwise the reference's. */
const array *expected_array(const expectation *e, int buffer);
/* The unit roundoff of the arithmetic behind an output: a double's if it holds doubles, and otherwise a
 * float's. An integer has a float's if any buffer is that narrow. */
double output_roundoff(const lks_problem *p, int buffer);
/* On other inputs, with its outputs in canonical form. */
lks_status rerun_reference(const expectation *e, variant_buffers *reference, const array_set *inputs,
                           array_set *outputs);

#endif
