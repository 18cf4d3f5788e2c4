/* The judge's half of a stream: it has the items pushed in each mode, and judges every output. */
#ifndef COMPARE_WORKER_STREAM_MODES_H
#define COMPARE_WORKER_STREAM_MODES_H

#include "compare/records/requests.h"
#include "compare/worker/model/model.h"

/* Sets all but the record's names and parameters. */
lks_status measure_streaming(const lks_problem *p, const stream_request *request, stream_result *record);

#endif
