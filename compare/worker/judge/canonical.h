/* Bringing outputs that have several right forms to one, so that their elements can be compared. */
#ifndef COMPARE_WORKER_JUDGE_CANONICAL_H
#define COMPARE_WORKER_JUDGE_CANONICAL_H

#include "compare/worker/device/variant_buffers.h"

/* Rearranges the outputs in place. Signs are made to agree with `like`, the reference's outputs, which is
 * NULL for those themselves. */
void make_canonical(const lks_problem *p, const array_set *inputs, const array_set *like, array_set *outputs);
/* In the canonical form of an output that allows any tie: was this index given before? */
bool is_repeated_index(const array *settled, int64_t position);

#endif
