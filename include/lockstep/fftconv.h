/* y = the linear convolution of x and h, on the CPU (liblockstep-cpu) and on CUDA (liblockstep-cuda).
 *
 * Create a plan, run it any number of times, one call at a time, and destroy it. Arrays are dense and
 * row-major, and y overlaps neither input. If an input holds a NaN or an infinity, all of y is unspecified.
 */
#ifndef LOCKSTEP_FFTCONV_H
#define LOCKSTEP_FFTCONV_H

#include "types.h"

/* As in scipy.signal.fftconvolve. Along each axis, y's length and its start in the full result are: */
typedef enum lks_fftconv_mode {
    LKS_FFTCONV_FULL = 0, /* x + h - 1, from 0 */
    LKS_FFTCONV_SAME = 1, /* x, from (h - 1) / 2 */
    LKS_FFTCONV_VALID = 2 /* |x - h| + 1, from min(x, h) - 1; one input must be at least as long on every axis
                             where neither has length 1 */
} lks_fftconv_mode;

typedef enum lks_fftconv_kernel {
    LKS_FFTCONV_KERNEL_BEST = 0,
    LKS_FFTCONV_KERNEL_DIRECT = 1,       /* the sum itself */
    LKS_FFTCONV_KERNEL_OVERLAP_SAVE = 2, /* FFTs of overlapping tiles */
    LKS_FFTCONV_KERNEL_WHOLE = 3         /* one cuFFT of each array */
} lks_fftconv_kernel;

typedef struct lks_fftconv_options {
    size_t size;                    /* sizeof(lks_fftconv_options) */
    int64_t x_shape[3], h_shape[3]; /* the first `rank` of each, slowest first */
    int32_t rank;                   /* 1 to 3 */
    lks_type type;                  /* LKS_F32 or LKS_F64 */
    lks_fftconv_mode mode;
    lks_fftconv_kernel kernel; /* CUDA only */
} lks_fftconv_options;

typedef struct lks_fftconv_cpu lks_fftconv_cpu;

/* Create a plan for the CPU, and compute y with it. */
LKS_API lks_status lks_fftconv_cpu_create(const lks_fftconv_options *options, lks_fftconv_cpu **plan);
LKS_API lks_status lks_fftconv_cpu_run(lks_fftconv_cpu *plan, const void *x, const void *h, void *y);
/* Copies h into the plan and transforms it once, for runs whose `h` is NULL. A run with an h of its own ends
 * that. */
LKS_API lks_status lks_fftconv_cpu_keep_h(lks_fftconv_cpu *plan, const void *h);
/* Frees the plan. */
LKS_API void lks_fftconv_cpu_destroy(lks_fftconv_cpu *plan);

/* A CUDA plan belongs to the device that was current at its creation. Running it queues work on `stream`
 * (a cudaStream_t), allocates nothing and does not block. */
typedef struct lks_fftconv_cuda lks_fftconv_cuda;

/* The same calls on CUDA, with the arrays on the device. */
LKS_API lks_status lks_fftconv_cuda_create(const lks_fftconv_options *options, lks_fftconv_cuda **plan);
LKS_API lks_status lks_fftconv_cuda_run(lks_fftconv_cuda *plan, const void *x, const void *h, void *y,
                                        void *stream);
/* As on the CPU. The first call allocates. */
LKS_API lks_status lks_fftconv_cuda_keep_h(lks_fftconv_cuda *plan, const void *h, void *stream);
/* Frees the plan. */
LKS_API void lks_fftconv_cuda_destroy(lks_fftconv_cuda *plan);

#endif
