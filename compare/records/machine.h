/* A machine, and the start and end of a run on it. docs/results.md describes each field. */
#ifndef COMPARE_RECORDS_MACHINE_H
#define COMPARE_RECORDS_MACHINE_H

#include "compare/records/schema.h"

typedef struct {
    char *name;
    int64_t cores, threads;
    char *affinity;
} cpu_info;

typedef struct {
    char *kernel, *threading;
    int64_t threads;
    char *config;
    char *better_kernel; /* that this CPU could run, or NULL */
} blas_info;

typedef struct {
    char *name, *capability;
    int64_t count, sms, clock_mhz, memory_clock_mhz, bus_bits, l2_bytes, memory_bytes, copy_engines;
} gpu_info;

/* One back end's ceilings. */
typedef struct {
    named_values flops; /* by type */
    double bandwidth, upload, download;
} roof;

typedef struct {
    roof *host, *cuda;
    char *date;
} ceilings;
DECLARE_RECORD(ceilings);

/* NULL if either is unknown. */
const roof *roof_of(const ceilings *c, const char *backend);

typedef struct {
    cpu_info cpu;
    blas_info openblas;
    text_list warnings;
    gpu_info *gpu;
    char *no_gpu, *driver;
    named_values libraries;
    char *compiler, *flags;
    ceilings *ceilings; /* from its last probe */
} machine;
DECLARE_RECORD(machine);

typedef struct {
    int64_t index, count;
    char *group;
    int64_t first_task, task_step; /* in a Slurm job array, how tasks are numbered */
} shard_info;

typedef struct {
    char *code;     /* the plug-ins' sources and headers, and the libraries that they load */
    char *binaries; /* what was built from that for this machine, and Lockstep's own build */
    char *data;     /* the input files */
} run_digests;
DECLARE_RECORD(run_digests);

typedef struct {
    int64_t format;
    char *command;
    int64_t seed;
    char *version, *date;
    machine machine;
    char *work; /* what decides the work, and so must be alike in every shard and on resuming */
    shard_info *shard;
    run_digests digests;   /* likewise */
    named_values defaults; /* of its cases' parameters, as "case/name" and the value as it is typed */
} run_start;
DECLARE_RECORD(run_start);

/* "other code" or "other input files", if their verdicts can't be mixed; otherwise NULL. */
const char *what_differs(const run_start *a, const run_start *b);

typedef struct {
    int64_t status;
    bool showed_nothing; /* nothing that was asked about passed, which in a shard leaves the status 0 */
} run_end;
DECLARE_RECORD(run_end);

#endif
