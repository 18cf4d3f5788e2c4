/* Naming the likely cause of wrong values from their pattern alone. It samples, so any size takes moments. */
#ifndef COMPARE_WORKER_CAUSES_FROM_VALUES_H
#define COMPARE_WORKER_CAUSES_FROM_VALUES_H

#include "compare/records/json_finding.h"
#include "compare/worker/judge/mismatch.h"

enum { SUSPECTS = 512 };

/* Scalars that are wrong: the worst, the first, the last and a random sample of the rest. */
typedef struct {
    int count;
    int64_t at[SUSPECTS];
} suspects;

suspects sample_wrong(const comparison *c, const mismatch *m);
/* Do all of them have, in `a`, this value; or the one that `b` has? */
bool samples_hold(const suspects *s, const array *a, double value);
bool samples_match(const suspects *s, const array *a, const array *b);

/* Where the errors are, and the worst of them. It has no cause yet. */
json_t *finding_of_mismatch(const char *buffer, const comparison *c, const mismatch *m);
/* Sets the finding's cause. */
void diagnose_values(json_t *finding, const comparison *c, const mismatch *m);

#endif
