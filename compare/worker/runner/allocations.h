/* The arrays that a script's variant allocates during a call, with the guards and poisons of its buffers. */
#ifndef COMPARE_WORKER_RUNNER_ALLOCATIONS_H
#define COMPARE_WORKER_RUNNER_ALLOCATIONS_H

#include "compare/records/finding.h"
#include "compare/worker/device/variant_buffers.h"

/* Like buffers_call, with lks_allocate at the variant's service. */
lks_status call_watched(variant_buffers *vb);
/* Looks at the guards of what the last such call allocated, unless something has been found already. */
lks_status find_write_beside_allocations(variant_buffers *vb, finding **found);

#endif
