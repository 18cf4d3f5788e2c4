/* Judging a variant's outputs on one set of inputs. */
#ifndef COMPARE_WORKER_JUDGE_JUDGE_H
#define COMPARE_WORKER_JUDGE_JUDGE_H

#include "compare/worker/judge/expectation.h"

typedef struct {
    expectation *expected;
    int place; /* on the shelf */
    variant_buffers *reference;
    /* How many stages of each measured allowance these outputs have needed. Others may have needed more, and
     * a variant's reported error must not depend on which went before it. */
    int stages[MAX_BUFFERS];
    LIST_OF(array_set *) rearranged; /* the canonical forms of wrong outputs */
} judge;

typedef struct {
    int buffer; /* the first output that is wrong, or -1 */
    comparison comparison;
    mismatch mismatch;
    bool in_sample;       /* only the oracle's sample shows it, so there is no pattern to read */
    lks_status objection; /* that of the output's own test; then too there is no pattern to read */
    bool zeros_pass;      /* in every output */
    int drowned; /* an output that is far from the reference's, within an allowance as wide as itself; or -1
                  */
    error_summary error;
} judgement;

/* Finds or makes the inputs. On failure too, the caller closes it. */
lks_status judge_open(judge *j, const lks_problem *p, variant_buffers *reference, data_choice data,
                      const tolerance *user);
/* Runs the reference and the oracle, unless they have run on these inputs. */
lks_status judge_prepare(judge *j);
void judge_close(judge *j);
/* The judgement points into the judge and into `outputs`. */
lks_status judge_outputs(judge *j, const array_set *outputs, judgement *seen);

/* The same, of the outputs after that one alone. */
lks_status judge_outputs_after(judge *j, const array_set *outputs, int buffer, judgement *seen);

/* Keeps the greater of each figure, and the basis of the greater share. */
void raise_error(error_summary *worst, const error_summary *other);

#endif
