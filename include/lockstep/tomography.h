/* Parallel-beam tomography on the CPU (liblockstep-cpu) and on CUDA (liblockstep-cuda).
 *
 * Create a plan, run it any number of times, one call at a time, and destroy it. Separate plans may run at
 * once from separate threads. Slices are [batch][side][side] and sinograms [batch][angles][bins], dense;
 * input and output must not overlap. docs/tomography.md gives the geometry.
 *
 * `theta` holds the angles in degrees, in any order, or is NULL for 180 i / angles. For a slice whose input
 * is not finite the result is unspecified; the other slices are not affected. The angles may change from run
 * to run, and a plan's memory stops growing once `batch` is large. */
#ifndef LOCKSTEP_TOMOGRAPHY_H
#define LOCKSTEP_TOMOGRAPHY_H

#include "types.h"

typedef enum lks_ct_operation {
    LKS_CT_PROJECT = 0,     /* slices to sinograms; the others go from sinograms to slices */
    LKS_CT_BACKPROJECT = 1, /* its adjoint */
    LKS_CT_FBP = 2,
    LKS_CT_DFI = 3,
    LKS_CT_SIRT = 4,
    LKS_CT_SART = 5
} lks_ct_operation;

typedef enum lks_ct_kernel {
    LKS_CT_KERNEL_BEST = 0,
    LKS_CT_KERNEL_TEXTURE = 1, /* LKS_CT_BACKPROJECT only: linear interpolation, which is not the adjoint */
    LKS_CT_KERNEL_LAUNCHES = 2 /* LKS_CT_SART only: three launches an angle */
} lks_ct_kernel;

/* The window on the ramp, from the sharpest to the smoothest. */
typedef enum lks_ct_filter {
    LKS_CT_FILTER_RAMP = 0,
    LKS_CT_FILTER_SHEPP_LOGAN = 1,
    LKS_CT_FILTER_COSINE = 2,
    LKS_CT_FILTER_HAMMING = 3,
    LKS_CT_FILTER_HANN = 4
} lks_ct_filter;

typedef enum lks_ct_padding {
    LKS_CT_PADDING_ZERO = 0,
    LKS_CT_PADDING_EDGE = 1 /* for a sample that is wider than the detector */
} lks_ct_padding;

typedef enum lks_ct_weights {
    LKS_CT_WEIGHTS_EQUAL = 0,
    LKS_CT_WEIGHTS_GAPS = 1,  /* for angles that do not cover the half turn evenly */
    LKS_CT_WEIGHTS_OFFSET = 2 /* for a full turn with the axis near one end of the detector */
} lks_ct_weights;

enum { LKS_CT_WIDEST_RINGS = 255 };

typedef struct lks_ct_options {
    size_t size; /* sizeof(lks_ct_options) */
    int64_t batch, side, angles, bins;
    double center;      /* the bin under the axis of rotation. 0 is bin 0; the middle is (bins - 1) / 2.0 */
    double relax;       /* SIRT and SART: above 0 and at most 2, usually 1 */
    int64_t iterations; /* SIRT and SART */
    lks_ct_operation operation;
    lks_ct_kernel kernel; /* CUDA only */

    lks_ct_filter filter;   /* FBP and DFI */
    lks_ct_padding padding; /* FBP and DFI */
    lks_ct_weights weights; /* FBP and DFI */
    int shuffle;            /* SART: if not 0, it takes the projections in a fixed random order */
    int nonnegative;        /* any reconstruction: if not 0, no pixel falls below 0 */
    int mend_columns;       /* any reconstruction: if not 0, bad columns are found and interpolated */
    int64_t rings;          /* any reconstruction: the odd width of the median that removes rings, or 0 */
} lks_ct_options;

typedef struct lks_ct_cpu lks_ct_cpu;

/* Create a plan for the CPU, apply its operation to `in`, and free it. */
LKS_API lks_status lks_ct_cpu_create(const lks_ct_options *options, lks_ct_cpu **plan);
LKS_API lks_status lks_ct_cpu_run(lks_ct_cpu *plan, const float *in, const double *theta, float *out);
LKS_API void lks_ct_cpu_destroy(lks_ct_cpu *plan);

/* A CUDA plan belongs to the device that was current at its creation. Running it queues work on `stream`
 * (a cudaStream_t), allocates nothing and does not block. All three arrays are on the device, so it can't
 * refuse an angle that is not finite, as the CPU plan does, and takes it as 0. */
typedef struct lks_ct_cuda lks_ct_cuda;

/* The same calls on CUDA, with the arrays on the device. */
LKS_API lks_status lks_ct_cuda_create(const lks_ct_options *options, lks_ct_cuda **plan);
LKS_API lks_status lks_ct_cuda_run(lks_ct_cuda *plan, const float *in, const double *theta, float *out,
                                   void *stream);
LKS_API void lks_ct_cuda_destroy(lks_ct_cuda *plan);

#endif
