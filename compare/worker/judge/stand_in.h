/* Which variant gives the expected answer: the reference, or a trusted one that stands in for it. */
#ifndef COMPARE_WORKER_JUDGE_STAND_IN_H
#define COMPARE_WORKER_JUDGE_STAND_IN_H

#include "compare/records/requests.h"
#include "compare/worker/device/variant_buffers.h"

/* NULL where the reference itself is to be run. */
const lks_variant *stand_in_for(const lks_problem *p, const subject *about);
/* On failure too, the caller closes it. */
lks_status reference_open(variant_buffers *reference, const lks_problem *p, const subject *about);

#endif
