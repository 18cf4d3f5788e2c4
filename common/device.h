/* The engine's one way to memory, queues and clocks. There are two back ends: the host and CUDA.
 *
 * A process has one queue on a device. The calls that return nothing only queue work; the first error among
 * them comes back from the next call that returns a status. */
#ifndef COMMON_DEVICE_H
#define COMMON_DEVICE_H

#include "common/variation.h"

#include <lockstep/types.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    char *base;
    size_t bytes;
} device_region;

/* `rows` runs of `width` bytes. */
typedef struct {
    void *to;
    const void *from;
    size_t width, rows, to_pitch, from_pitch;
} device_copy;

typedef struct {
    double gate_seconds; /* hold the queue while the work is queued, for at most this long; 0 for no gate */
    bool every_stream;   /* also bracket the per-thread default stream, at some cost in accuracy */
} device_stopwatch;

typedef struct {
    double seconds;
    double
        overrun_seconds; /* how long the device then stayed busy, on streams that the clock does not cover */
    bool gate_held;      /* the work was all queued before the gate gave up */
    bool per_thread_stream; /* with a gate on every stream: the per-thread default stream had work */
} device_reading;

typedef enum {
    FAULT_NONE,
    FAULT_BAD_ADDRESS,
    FAULT_MISALIGNED,
    FAULT_NO_MEMORY,
    FAULT_OF_MACHINE, /* the card or its driver can't run the code */
    FAULT_OTHER
} device_fault;

typedef struct device {
    bool queued; /* calls return before their work is done */
    lks_status (*open)(void);
    void *(*stream)(void);

    /* At least `bytes`, with unmapped addresses on both sides. */
    lks_status (*map)(size_t bytes, device_region *region);
    void (*unmap)(device_region region);
    /* Host memory that the device can copy at full speed. */
    lks_status (*pin)(size_t bytes, void **memory);
    void (*unpin)(void *memory);
    size_t (*memory_free)(void);
    /* Only its growth means anything. */
    size_t (*memory_used)(void);

    void (*copy)(device_copy copy);
    void (*fill)(void *to, int byte, size_t bytes);
    void (*evict)(const device_region *regions, int count);
    /* Keeps the queue busy, so that what is queued next happens late. */
    void (*delay)(double seconds);
    /* Orders every blocking stream after the queue; and the queue after both default streams. */
    void (*fork)(void);
    void (*join)(void);
    /* Waits for all work, on any stream. */
    lks_status (*wait)(void);

    void (*start_clock)(device_stopwatch stopwatch);
    lks_status (*stop_clock)(device_reading *reading);

    /* Writes new values to a dense buffer. `base` is on the device too, and NULL for values that are drawn.
     */
    void (*vary)(const variation *v, void *to, const void *base);
    /* The share of the next few milliseconds that the device gives to other processes. NULL on the host. */
    lks_status (*watch_others)(double *share);
} device;

typedef struct {
    char name[256];
    int count, major, minor, multiprocessors, clock_mhz, memory_clock_mhz, bus_bits, copy_engines;
    int driver, runtime; /* as NVIDIA encodes versions */
    size_t l2_bytes, memory_bytes;
} gpu_facts;

const device *host_device(void);
/* In a build without CUDA, or with no GPU, `open` and `describe_gpu` say so. */
const device *cuda_device(void);
lks_status describe_gpu(gpu_facts *facts);
/* Loads cuBLAS and cuFFT for all to use. Gives cuBLAS's version, or 0 if they are not there. */
int load_cuda_libraries(void);
device_fault cuda_last_fault(void);
device_fault cuda_fault_named(const char *error);

static inline device_copy flat_copy(void *to, const void *from, size_t bytes)
{
    device_copy copy = {to, from, bytes, 1, bytes, bytes};
    return copy;
}

#ifdef __cplusplus
}
#endif

#endif
