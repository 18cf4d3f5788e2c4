/* How this process uses the host between two moments: its threads, and its pages. */
#ifndef COMPARE_WORKER_TIMING_USAGE_H
#define COMPARE_WORKER_TIMING_USAGE_H

#include "compare/records/timing.h"

typedef struct {
    named_values threads; /* each one's CPU seconds so far, by its id */
    double cpu_seconds, system_seconds;
    int64_t page_faults;
} host_usage;

host_usage usage_begin(void);
/* Ends it, and returns the load of each of that many calls. */
host_load usage_end(host_usage *since, int64_t calls);

/* The seconds that this process's threads have run, and have been ready to run while no core was free. */
typedef struct {
    double running, waiting;
} core_time;

core_time core_time_now(void);
/* Of the calling thread alone. */
core_time own_core_time(void);
/* The waiting, as a share of both. 0 where the kernel does not say. */
double share_taken_since(core_time before);

/* Returns the resident bytes, from which the peak starts again. */
int64_t resident_reset(void);
int64_t resident_peak(void);

#endif
