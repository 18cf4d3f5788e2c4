/* What the CUDA driver did, as CUPTI reports it, and the state of the GPU's clocks. Both libraries are loaded
 * at run time, so Lockstep starts without them. */
#ifndef COMMON_ACTIVITY_H
#define COMMON_ACTIVITY_H

#include <lockstep/types.h>
#include <stdbool.h>

typedef enum {
    ACTIVITY_API,
    ACTIVITY_LOADING,  /* the driver loads or compiles code */
    ACTIVITY_OVERHEAD, /* CUPTI keeps its own books */
    ACTIVITY_KERNEL,
    ACTIVITY_COPY,
    ACTIVITY_FILL,
    ACTIVITY_MEMORY,      /* `bytes` is negative for a release */
    ACTIVITY_RANGE_START, /* of an NVTX range; `id` pairs it with its end */
    ACTIVITY_RANGE_END
} activity_kind;

typedef struct {
    int grid[3], block[3], registers, shared_bytes, local_bytes;
    int multiprocessors; /* of the GPU that ran it */
    double occupancy;  /* the share of a multiprocessor's threads that its resources allow; NaN if unknown */
    const char *limit; /* the resource that sets it */
} launch_shape;

typedef struct {
    activity_kind kind;
    const char *name;
    int64_t start, end; /* nanoseconds on the clock of clock_nanoseconds */
    int64_t id;         /* work on the device has the id of the API call that queued it */
    int64_t thread, stream, bytes;
    bool pageable;
    launch_shape launch;
} activity;

typedef enum { TRACE_ALL, TRACE_KERNELS } trace_scope;

/* `hear` is called from any thread, late and in no order, and keeps no pointer. A process traces all at most
 * once. */
lks_status activity_start(void (*hear)(const activity *), trace_scope scope);
/* Delivers what is left, and returns the number of records that were lost. */
int64_t activity_stop(void);

typedef struct {
    unsigned sm_mhz, most_sm_mhz, memory_mhz, celsius;
    const char *throttled; /* what holds the clocks down, or NULL */
} gpu_clocks;

/* False where the driver's management library can't say. */
bool read_gpu_clocks(gpu_clocks *clocks);

#endif
