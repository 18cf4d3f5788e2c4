/* out = alpha op(a) op(b) + beta c, on the CPU (liblockstep-cpu) and on CUDA (liblockstep-cuda).
 *
 * Create a plan, run it any number of times, one call at a time, and destroy it. Matrices are row-major:
 * op(a) is m x k, op(b) is k x n, and c and out are m x n. A leading dimension is the distance between stored
 * rows in elements; 0 means dense. When beta is 0, c is not read and may be NULL. c may be out itself;
 * nothing else may overlap out. */
#ifndef LOCKSTEP_GEMM_H
#define LOCKSTEP_GEMM_H

#include "types.h"

typedef enum lks_gemm_kernel {
    LKS_GEMM_KERNEL_BEST = 0, /* the fastest that keeps the type's precision: split, modular or cuBLAS */
    LKS_GEMM_KERNEL_CUBLAS = 1,
    LKS_GEMM_KERNEL_TILED = 2,       /* a plain shared-memory kernel */
    LKS_GEMM_KERNEL_CUBLAS_TF32 = 3, /* LKS_F32 only; inputs keep 10 bits of mantissa */
    /* LKS_F32 only, at its full precision, from half-precision tensor cores. It needs sm_80 or later, and its
     * plan holds 4 (m + n) k bytes, unless the product is skinny. */
    LKS_GEMM_KERNEL_SPLIT = 4,
    LKS_GEMM_KERNEL_SPLIT_PORTABLE = 5, /* the same without Hopper's own instructions, even on Hopper */
    /* LKS_F64 only, at its full precision, from 8-bit integer tensor cores. It needs sm_90, and its plan
     * holds 15 (m + n) k + 14 m n bytes. */
    LKS_GEMM_KERNEL_MODULAR = 6
} lks_gemm_kernel;

typedef struct lks_gemm_options {
    size_t size; /* sizeof(lks_gemm_options) */
    int64_t m, n, k;
    double alpha, beta;
    lks_type type;          /* LKS_F32 or LKS_F64 */
    int32_t transa, transb; /* non-zero: a is stored k x m; b is stored n x k */
    lks_gemm_kernel kernel; /* CUDA only */
} lks_gemm_options;

typedef struct lks_gemm_cpu lks_gemm_cpu;

/* Create a plan for the CPU, compute `out` with it, and free it. */
LKS_API lks_status lks_gemm_cpu_create(const lks_gemm_options *options, lks_gemm_cpu **plan);
LKS_API lks_status lks_gemm_cpu_run(lks_gemm_cpu *plan, const void *a, int64_t lda, const void *b,
                                    int64_t ldb, const void *c, int64_t ldc, void *out, int64_t ldout);
LKS_API void lks_gemm_cpu_destroy(lks_gemm_cpu *plan);

/* A CUDA plan belongs to the device that was current at its creation. Running it queues work on `stream`
 * (a cudaStream_t), allocates nothing and does not block. */
typedef struct lks_gemm_cuda lks_gemm_cuda;

/* The same calls on CUDA, with the arrays on the device. */
LKS_API lks_status lks_gemm_cuda_create(const lks_gemm_options *options, lks_gemm_cuda **plan);
LKS_API lks_status lks_gemm_cuda_run(lks_gemm_cuda *plan, const void *a, int64_t lda, const void *b,
                                     int64_t ldb, const void *c, int64_t ldc, void *out, int64_t ldout,
                                     void *stream);
LKS_API void lks_gemm_cuda_destroy(lks_gemm_cuda *plan);

#endif
