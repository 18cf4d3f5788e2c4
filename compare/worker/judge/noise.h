/* Measuring how far rounding can move a reference's outputs, with the reference as a black box.
 *
 * Each function raises allowed[b][i], the allowance of scalar i of output b, for every list that is not NULL.
 */
#ifndef COMPARE_WORKER_JUDGE_NOISE_H
#define COMPARE_WORKER_JUDGE_NOISE_H

#include "compare/worker/judge/expectation.h"

typedef struct {
    const expectation *expected;
    variant_buffers *reference;
    double *allowed[MAX_BUFFERS];
} noise_probe;

/* Twice the change when the inputs move by a few roundoffs, in runs numbered from `first`. A jump shows in
 * the elements that jump, and nothing curves over so short a way. */
lks_status measure_nudges(const noise_probe *probe, int first, int runs, bool round_too);
/* For real outputs: what a sum in another order, or in less precision than the reference's, may add. */
lks_status measure_accumulation(const noise_probe *probe);
/* For 16-bit outputs: what the reference loses by rounding its intermediates to 16 bits too. */
lks_status measure_narrow_rounding(const noise_probe *probe, int first, int runs);
/* Rounding that depends on no input, from the change under directed rounding. */
lks_status measure_directed(const noise_probe *probe);

#endif
