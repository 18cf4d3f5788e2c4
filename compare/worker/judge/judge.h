/* The right answer for one set of inputs, and how near to it an output must be. docs/judging.md has the
 * tiers. */
#ifndef COMPARE_WORKER_JUDGE_JUDGE_H
#define COMPARE_WORKER_JUDGE_JUDGE_H

#include "compare/worker/check/options.h"
#include "compare/worker/judge/mismatch.h"
#include "compare/worker/judge/noise.h"

typedef struct {
    allowance allowed;
    array each;    /* behind allowed.each */
    bool measured; /* the allowance may still grow */
    array truth;   /* the oracle's values: the whole output, or a sample */
    array sampled; /* the sample's positions, or empty */
} standard;

typedef struct {
    lks_problem problem; /* over the dense inputs, for the oracle and the error model */
    noise_probe probe;
    array_set expected; /* the reference's outputs, when they are needed */
    standard standards[MAX_BUFFERS];
    int noise_stages, flip_rounds;
    int exceptions; /* the floating-point flags that the reference raised */
} judge;

typedef struct {
    int buffer; /* the first output that is wrong, or -1 */
    comparison comparison;
    mismatch mismatch;
    bool in_sample;  /* only the oracle's sample shows it, so there is no pattern to read */
    bool zeros_pass; /* in every output */
    double share, ulps, relative_l2;
    const char *basis;
} judgement;

/* Runs the reference and the oracle. On failure too, the caller closes it. */
lks_status judge_open(judge *j, const lks_problem *p, variant_buffers *reference, const array_set *inputs,
                      const check_options *options, uint64_t seed);
void judge_close(judge *j);

/* Did the reference overflow, or leave the range of a type that the variant stores? */
bool judge_overflowed(const judge *j);
/* The judgement points into the judge and into `outputs`. */
lks_status judge_outputs(judge *j, const array_set *outputs, judgement *verdict);

#endif
