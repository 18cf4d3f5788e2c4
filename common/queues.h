/* Several queues at once, on any of the GPUs, for pushing many items through. On the host a queue is the
 * calling thread. Unlike common/device.h, all of it may be used from several threads. */
#ifndef COMMON_QUEUES_H
#define COMMON_QUEUES_H

#include <lockstep/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct queue queue;

typedef struct {
    /* Makes that device the calling thread's, for the calls below. */
    lks_status (*select)(int device);
    lks_status (*create)(queue **q);
    void (*destroy)(queue *q);
    void *(*stream)(const queue *q);
    /* Aligned to 256 bytes. */
    lks_status (*allocate)(size_t bytes, void **memory);
    void (*release)(void *memory);
    lks_status (*copy)(queue *q, void *to, const void *from, size_t bytes);
    /* What `later` is given next waits for what `earlier` has now. NULL stands for the per-thread default
     * stream. */
    lks_status (*follow)(queue *later, queue *earlier);
    lks_status (*wait)(queue *q);

    /* NULL on the host. Between the first two, work is recorded and not run. */
    lks_status (*begin_graph)(queue *q);
    lks_status (*end_graph)(queue *q, void **graph);
    lks_status (*launch_graph)(queue *q, void *graph);
    void (*destroy_graph)(void *graph);
} queues;

const queues *host_queues(void);
/* In a build without CUDA, or with no GPU, `select` says so. */
const queues *cuda_queues(void);

#ifdef __cplusplus
}
#endif

#endif
