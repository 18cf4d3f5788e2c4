#ifndef COMPARE_WORKER_RUNNER_SOAK_H
#define COMPARE_WORKER_RUNNER_SOAK_H

#include "compare/records/finding.h"
#include "compare/worker/device/variant_buffers.h"

/* Calls a variant, whose buffers are loaded, a thousand times or more, or for about a second if that is
 * fewer. *found is set if memory keeps growing. */
lks_status soak(variant_buffers *vb, finding **found);

#endif
