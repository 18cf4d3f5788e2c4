/* Passing arrays to another process, in a file in memory that is sealed against any change. */
#ifndef COMPARE_WORKER_PEER_SHARED_ARRAYS_H
#define COMPARE_WORKER_PEER_SHARED_ARRAYS_H

#include "compare/worker/device/variant_buffers.h"

/* A new descriptor, with a copy of each array that the set has. */
lks_status share_arrays(const array_set *arrays, int *descriptor);
/* Each is read-only. The file must be sealed, and hold what the problem calls for: what a call starts with,
 * in the case's types, or what it writes, in the types that the variant stores. */
lks_status map_inputs(int descriptor, const lks_problem *p, array_set *inputs);
lks_status map_outputs(int descriptor, const lks_problem *p, array_set *outputs);

#endif
