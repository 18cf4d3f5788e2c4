/* Judging an output by the test that its case gives, in place of a comparison. */
#ifndef COMPARE_WORKER_JUDGE_OWN_TESTS_H
#define COMPARE_WORKER_JUDGE_OWN_TESTS_H

#include "compare/worker/judge/expectation.h"

/* LKS_ERROR_FAILED, with the reason, unless that one of the outputs is right. A random output is only looked
 * over, since its test takes many calls. */
lks_status pass_own_test(const expectation *e, int buffer, const array_set *outputs);
/* Would zeros in its place pass? */
bool zeros_pass_own_test(const expectation *e, int buffer, const array_set *outputs);

#endif
