/* Image resizing on the CPU (liblockstep-cpu) and on CUDA (liblockstep-cuda).
 *
 * Create a plan, run it any number of times, one call at a time, and destroy it. Images are row-major with
 * interleaved channels and need only an element's alignment. A pitch is the distance between rows in bytes;
 * 0 means dense. Each image of a batch starts where the row after the last one's would. Source and
 * destination must not overlap. */
#ifndef LOCKSTEP_RESIZE_H
#define LOCKSTEP_RESIZE_H

#include "types.h"

typedef enum lks_resize_method {
    LKS_RESIZE_BILINEAR = 0, /* on u8, bit for bit OpenCV's INTER_LINEAR_EXACT */
    LKS_RESIZE_NEAREST = 1,
    LKS_RESIZE_CUBIC = 2, /* Keys, a = -0.75, edge replicated */
    LKS_RESIZE_AREA = 3
} lks_resize_method;

typedef enum lks_resize_kernel {
    LKS_RESIZE_KERNEL_BEST = 0,
    LKS_RESIZE_KERNEL_NAIVE = 1 /* a pixel a thread */
} lks_resize_kernel;

/* What the last of two or four channels is. */
typedef enum lks_resize_alpha {
    LKS_RESIZE_ALPHA_INDEPENDENT = 0, /* a channel like any other */
    LKS_RESIZE_ALPHA_PREMULTIPLY = 1  /* opacity: colour is multiplied by it, resized, and divided by it */
} lks_resize_alpha;

typedef struct lks_resize_options {
    size_t size; /* sizeof(lks_resize_options) */
    int64_t src_width, src_height;
    int64_t width, height;
    int32_t channels; /* 1 to 4 */
    lks_type type;    /* LKS_U8, LKS_U16 or LKS_F32 */
    lks_resize_method method;
    lks_resize_kernel kernel; /* CUDA only */
    int64_t batch;            /* images in a run; 0 means 1 */
    lks_resize_alpha alpha;
} lks_resize_options;

typedef struct lks_resize_cpu lks_resize_cpu;

/* Create a plan for the CPU, resize `src` into `dst` with it, and free it. */
LKS_API lks_status lks_resize_cpu_create(const lks_resize_options *options, lks_resize_cpu **plan);
LKS_API lks_status lks_resize_cpu_run(lks_resize_cpu *plan, const void *src, int64_t src_pitch, void *dst,
                                      int64_t dst_pitch);
LKS_API void lks_resize_cpu_destroy(lks_resize_cpu *plan);

/* A CUDA plan belongs to the device that was current at its creation. Running it queues work on `stream`
 * (a cudaStream_t), allocates nothing and does not block. */
typedef struct lks_resize_cuda lks_resize_cuda;

/* The same calls on CUDA, with the arrays on the device. */
LKS_API lks_status lks_resize_cuda_create(const lks_resize_options *options, lks_resize_cuda **plan);
LKS_API lks_status lks_resize_cuda_run(lks_resize_cuda *plan, const void *src, int64_t src_pitch, void *dst,
                                       int64_t dst_pitch, void *stream);
LKS_API void lks_resize_cuda_destroy(lks_resize_cuda *plan);

#endif
