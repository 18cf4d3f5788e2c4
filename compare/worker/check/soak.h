#ifndef COMPARE_WORKER_CHECK_SOAK_H
#define COMPARE_WORKER_CHECK_SOAK_H

#include "compare/records/json_finding.h"
#include "compare/worker/device/variant_buffers.h"

/* Calls a loaded rig a thousand times or more, or for about a second if that is fewer. *finding is set if
 * memory keeps growing. */
lks_status soak(variant_buffers *vb, json_t **finding);

#endif
