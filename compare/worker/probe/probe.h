/* Measuring this machine. Each call adds its fields of the probe record in docs/results.md. */
#ifndef COMPARE_WORKER_PROBE_PROBE_H
#define COMPARE_WORKER_PROBE_PROBE_H

#include "common/probes.h"
#include "compare/records/json.h"

lks_status probe_host(json_t *probe);
lks_status probe_gpu(json_t *probe);
/* One entry of `cuda.visible`. It hides the other GPUs, and so must come before this process uses CUDA. */
lks_status probe_visible_gpus(int count, json_t *entry);

/* A new string: CUDA_VISIBLE_DEVICES for the first `count` of those that it now names (NULL: all). */
char *first_gpus(const char *visible, int count);

#endif
