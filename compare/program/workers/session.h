/* One command's plug-ins, targets and words, its workers, and its results file. */
#ifndef COMPARE_PROGRAM_WORKERS_SESSION_H
#define COMPARE_PROGRAM_WORKERS_SESSION_H

#include "common/process.h"
#include "compare/program/workers/workers.h"
#include "compare/records/writer.h"

typedef struct {
    const char *command; /* the whole of it, as it can be typed again */
    char **words;        /* plug-ins, targets and NAME=VALUE */
    int word_count;
    const char *results_path; /* or NULL */
    int64_t seed;
    bool seed_given;
    double timeout;
    bool require_gpu;
    bool has_tolerance;
    tolerance tolerance;
    bool timed;                           /* its runners will be timed */
    bool baseline;                        /* each case's baseline is among the targets */
    const char *baseline_name, *stand_in; /* variants, or NULL */
    const char *rival;                    /* the plug-in of a session that runs beside this one, or NULL */
} session_settings;

/* Both point into the catalog. */
typedef struct {
    const case_info *of;
    const variant_info *variant;
    bool named; /* by its full name, and no glob */
} target;

typedef struct {
    session_settings settings;
    plugin_files plugins;
    text_list words; /* NAME=VALUE */
    machine machine;
    compile_target here;
    catalog catalog;
    LIST_OF(target) targets;
    named_values stand_ins; /* by case: those that have passed */
    workers workers;
    results_writer results;
    int first_code, first_data; /* where each starts among the noted inputs of common/paths.h */
} session;

/* Compiles the plug-ins and chooses the targets. On failure too, the caller closes it. */
lks_status session_open(session *s, const session_settings *settings);
/* Asks a new runner what the machine is. */
lks_status session_describe_machine(session *s);
/* Under --require-gpu, fails unless there is a CUDA variant to run, and the GPU takes work now. */
lks_status session_try_gpu(session *s);
/* Under --require-gpu, fails unless some CUDA variant `ran`. */
lks_status session_require_ran(const session *s, bool ran);
/* Opens the results file, if one is named, and writes the run's record. A check or a sweep gives its `work`,
 * `shard` and `digests` in `own`; other commands give NULL. */
lks_status session_begin_results(session *s, const run_start *own);
/* Prints a failure and returns its exit status. After Ctrl-C it does not return. */
int session_close(session *s, lks_status status);

/* It points into the session and the parameters, which may be NULL, and is not to be freed. */
subject subject_of(const session *s, const target *t, const named_values *params);
/* Asks the session's own workers about a target, within the session's timeout. */
lks_status session_query(session *s, const target *t, question q);

/* The variant that the case's speed-ups are against. */
const char *baseline_of(const session *s, const case_info *of);
/* Why this machine can't run the variant, or NULL. */
const char *target_obstacle(const session *s, const target *t);
/* "case/variant", as a new string. */
char *target_name(const target *t);

#endif
