/* Pushing many items through upload, compute and download in each of the usual ways, timed and checked. */
#ifndef COMPARE_WORKER_STREAM_MODES_H
#define COMPARE_WORKER_STREAM_MODES_H

#include "compare/worker/check/options.h"
#include "compare/worker/model/model.h"

/* Adds the fields of a `stream` record. `items` may be 0, to have it chosen. */
lks_status measure_streaming(const lks_problem *p, int items, int depth, const check_options *options,
                             json_t *record);

#endif
