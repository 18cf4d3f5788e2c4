/* What timing adds to a result. docs/results.md describes each field, and docs/timing.md how it is measured.
 */
#ifndef COMPARE_RECORDS_TIMING_H
#define COMPARE_RECORDS_TIMING_H

#include "compare/records/schema.h"

typedef enum { TIMED_ON_HOST = 1, TIMED_GATED, TIMED_UNGATED } stopwatch_kind;
typedef enum { CACHE_COLD = 1, CACHE_WARM } cache_state;
typedef enum { BOUND_BY_MEMORY = 1, BOUND_BY_ARITHMETIC } roofline_bound;
typedef enum {
    CAUTION_ABOVE_CEILING = 1,
    CAUTION_SERIAL_BASELINE,
    CAUTION_OVERSUBSCRIBED,
    CAUTION_ESCAPED,
    CAUTION_THROTTLED,
    CAUTION_REPEATED_INPUT,
    CAUTION_BUSY_CORES,
    CAUTION_BUSY_GPU,
    CAUTION_CPU_QUOTA,
    CAUTION_KINDS
} caution_kind;

const char *stopwatch_word(int value);
const char *cache_word(int value);
const char *bound_word(int value);
const char *caution_word(int value);

typedef struct {
    double parallelism; /* NaN where it is not known */
    int64_t threads, cores;
    double page_faults, system_share;
    double quota; /* in cores, or 0 if there is none */
} host_load;

typedef struct {
    int64_t sm_mhz, most_sm_mhz, memory_mhz, celsius;
    char *throttled;
} clock_state;

/* From host memory to the device and back. */
typedef struct {
    double upload_seconds, compute_seconds, download_seconds, end_to_end_seconds;
} round_trip_times;

typedef struct {
    double bandwidth, flops;
    roofline_bound bound;
    double share;
} roofline_place;

typedef struct {
    caution_kind kind;
    char *text;
} caution;

typedef struct {
    host_load *host;
    clock_state *clocks;
    double escaped_seconds;
    double seconds, wall_seconds, uncertainty;
    double kernel_seconds;         /* 0 without a tracer */
    double cores_taken, gpu_taken; /* by other work, as a share of the time */
    text_list repeated_inputs;
    bool in_turns;  /* its samples pair with those of another process */
    bool unaltered; /* it was timed again, since altered copies of the inputs did not suit the case */
    stopwatch_kind stopwatch;
    cache_state cache;
    double first_call_seconds, setup_seconds;
    double flops, bytes;
    char *arithmetic;
    named_values rates;
    round_trip_times pinned, pageable, naive_timer; /* zero on the host */
    real_list samples;
    roofline_place *roofline;
    LIST_OF(caution) cautions;
} timing;
DECLARE_RECORD(timing);

#endif
