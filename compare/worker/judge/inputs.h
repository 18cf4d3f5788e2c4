/* Making a problem's inputs. */
#ifndef COMPARE_WORKER_JUDGE_INPUTS_H
#define COMPARE_WORKER_JUDGE_INPUTS_H

#include "compare/worker/device/variant_buffers.h"

/* What each buffer holds when a call starts: the user's file, or else generated data. Values are rounded to
 * the types that the problem's variant stores, so that it and the reference start from the same numbers. */
lks_status make_inputs(const lks_problem *p, pattern kind, uint64_t seed, array_set *inputs);
/* One buffer alone, with an ordinary pattern, in its own type. */
lks_status generate_input(const lks_problem *p, const lks_buffer *b, pattern kind, uint64_t seed, array *a);
/* Would the pattern give this problem and variant anything that PATTERN_SIGNED does not? */
bool pattern_applies(const lks_problem *p, pattern kind);
/* Rounds each input to the type that the variant stores it in. */
lks_status round_inputs(const lks_problem *p, array_set *inputs);

#endif
