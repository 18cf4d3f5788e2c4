#include "compare/records/timing.h"

/* clang-format off */
WORDS(stopwatch_word, "host", "gated", "ungated")
WORDS(cache_word, "cold", "warm")
WORDS(bound_word, "memory", "arithmetic")
WORDS(caution_word, "above-ceiling", "serial-baseline", "oversubscribed", "escaped", "throttled",
      "repeated-input", "busy-cores", "busy-gpu", "cpu-quota")
/* clang-format on */

#define RECORD host_load
SCHEMA(FIELD(parallelism, ALWAYS), FIELD(threads, ALWAYS), FIELD(cores, ALWAYS), FIELD(page_faults, ALWAYS),
       FIELD(system_share, ALWAYS), FIELD(quota, 0));
#undef RECORD

#define RECORD clock_state
SCHEMA(FIELD(sm_mhz, ALWAYS), FIELD(most_sm_mhz, ALWAYS), FIELD(memory_mhz, ALWAYS), FIELD(celsius, ALWAYS),
       FIELD(throttled, 0));
#undef RECORD

#define RECORD round_trip_times
SCHEMA(FIELD(upload_seconds, MEASURED), FIELD(compute_seconds, MEASURED), FIELD(download_seconds, MEASURED),
       FIELD(end_to_end_seconds, MEASURED));
#undef RECORD

#define RECORD roofline_place
SCHEMA(FIELD(bandwidth, 0), FIELD(flops, 0), WORD(bound, bound_word), FIELD(share, 0));
#undef RECORD

#define RECORD caution
SCHEMA(WORD(kind, caution_word), FIELD(text, 0));
#undef RECORD

#define RECORD timing
SCHEMA(PART(host, host_load, POINTER), PART(clocks, clock_state, POINTER), FIELD(escaped_seconds, 0),
       FIELD(seconds, ALWAYS | MEASURED), WORD_AS("timing", stopwatch, stopwatch_word),
       FIELD(wall_seconds, ALWAYS | MEASURED), FIELD(uncertainty, ALWAYS | MEASURED), WORD(cache, cache_word),
       FIELD(kernel_seconds, MEASURED), FIELD(cores_taken, MEASURED), FIELD(gpu_taken, MEASURED),
       FIELD(repeated_inputs, 0), FIELD(unaltered, 0), FIELD(in_turns, 0),
       FIELD(first_call_seconds, ALWAYS | MEASURED), FIELD(setup_seconds, ALWAYS | MEASURED),
       FIELD(flops, ALWAYS), FIELD(bytes, ALWAYS), FIELD(arithmetic, 0), FIELD(rates, 0),
       PART(pinned, round_trip_times, FLAT), PART(pageable, round_trip_times, 0),
       PART(naive_timer, round_trip_times, 0), FIELD(samples, MEASURED),
       PART(roofline, roofline_place, POINTER), PART(cautions, caution, LIST));
#undef RECORD
