/* The work and waits of a run's threads, for Perfetto. */
#ifndef COMPARE_PROGRAM_TRACE_SPANS_H
#define COMPARE_PROGRAM_TRACE_SPANS_H

#include "compare/records/requests.h"

lks_status spans_write_chrome(const thread_spans *spans, const char *path);

#endif
