/* Widening a measured allowance a stage at a time, since each stage costs runs of the reference. */
#ifndef COMPARE_WORKER_JUDGE_STAGES_H
#define COMPARE_WORKER_JUDGE_STAGES_H

#include "compare/worker/judge/expectation.h"

/* The first is cheap, and enough for most right ports. The others run the reference with jittered arithmetic,
 * again and again, for the rare element that jumps. */
enum { STAGES = 5 };

/* Adds the next stage to every measured output. Each holds those before it. */
lks_status add_stage(expectation *e, variant_buffers *reference);

#endif
