/* The table of back ends: all that the engine knows of where a variant runs. */
#ifndef COMMON_BACKEND_H
#define COMMON_BACKEND_H

#include "common/activity.h"
#include "common/device.h"
#include "common/queues.h"
#include "common/status.h"

#include <lockstep.h>

typedef struct {
    const char *name; /* permanent, since results hold it */
    bool is_gpu;
    const device *(*device)(void);
    const queues *(*queues)(void);
    /* The rest are NULL on the host. */
    lks_status (*describe)(gpu_facts *facts);
    int (*load_libraries)(void);
    bool (*read_clocks)(gpu_clocks *clocks);
    lks_status (*start_tracer)(void (*hear)(const activity *), trace_scope scope);
    int64_t (*stop_tracer)(void);
    /* The kind of the error that the device's last wait reported; and of one that a plug-in gives in words.
     */
    device_fault (*last_fault)(void);
    device_fault (*fault_named)(const char *error);
    const char *sanitizer; /* a program */
} backend;

/* NULL for a value that is no back end. */
const backend *backend_find(lks_backend which);
/* The one that this machine's GPUs belong to. */
const backend *gpu_backend(void);

#endif
