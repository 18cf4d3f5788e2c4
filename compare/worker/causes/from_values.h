/* Naming the likely cause of wrong values from their pattern alone. It samples, so any size takes moments. */
#ifndef COMPARE_WORKER_CAUSES_FROM_VALUES_H
#define COMPARE_WORKER_CAUSES_FROM_VALUES_H

#include "compare/records/finding.h"
#include "compare/worker/causes/locate.h"
#include "compare/worker/model/model.h"

/* Fewer than ENOUGH_SAMPLES may fit a cause by coincidence. */
enum { WRONG_SAMPLES = 512, ENOUGH_SAMPLES = 8 };

/* Scalars that are wrong: the worst, the first, the last and a random sample of the rest. */
typedef struct {
    int count;
    int64_t at[WRONG_SAMPLES];
} wrong_samples;

wrong_samples sample_wrong(const comparison *c, const mismatch *m);
/* Do all of them have, in `a`, this value; or the one that `b` has? */
bool samples_hold(const wrong_samples *s, const array *a, double value);
bool samples_match(const wrong_samples *s, const array *a, const array *b);

/* Sets the finding's cause, if a test of one holds. Otherwise it says what was seen, as CAUSE_WRONG. `p` may
 * be NULL. */
void diagnose_values(finding *f, const comparison *c, const mismatch *m, const lks_problem *p);

#endif
