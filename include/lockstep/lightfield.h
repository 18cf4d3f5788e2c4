/* Light-field microscopy, on the CPU (liblockstep-cpu) and on CUDA (liblockstep-cuda).
 *
 * A volume is [frames][planes][height][width], an image [frames][height][width], and a PSF
 * [planes][N][N][S][S], all dense floats. With c = (S - 1) / 2, the projection A is
 *
 *     image[p][q] = sum over z, i, j of volume[z][i][j] psf[z][i mod N][j mod N][p - i + c][q - j + c].
 *
 * Create a plan for a PSF, make any number of calls, one at a time, and destroy it. The plan keeps what it
 * needs of the PSF. A call takes any number of frames; its volume and image must not overlap. */
#ifndef LOCKSTEP_LIGHTFIELD_H
#define LOCKSTEP_LIGHTFIELD_H

#include "types.h"

typedef enum lks_lightfield_kernel {
    LKS_LIGHTFIELD_KERNEL_BEST = 0,
    LKS_LIGHTFIELD_KERNEL_POLYPHASE = 1, /* a matrix product for each frequency of the lenslet grid */
    LKS_LIGHTFIELD_KERNEL_TILED = 2      /* a full-size FFT for each kernel: slow, but needs little memory */
} lks_lightfield_kernel;

/* All start from x = g = A'y. */
typedef enum lks_lightfield_method {
    LKS_LIGHTFIELD_ISRA = 0, /* x <- x g / A'Ax */
    LKS_LIGHTFIELD_RL = 1,   /* x <- x A'(y / Ax) / A'1 */
    /* x <- x A'(m y / Ax) / A'm, where m is 1 if A1 is over a quarter of its maximum, and otherwise 0 */
    LKS_LIGHTFIELD_RL_MASKED = 2
} lks_lightfield_method;

typedef struct lks_lightfield_options {
    size_t size;    /* sizeof(lks_lightfield_options) */
    int64_t frames; /* in a typical call, which is what the plan is tuned for */
    int64_t planes, height, width;
    int64_t lenslet, side; /* N and S, both odd, and at most 127 and 4095 */
    size_t memory_limit;   /* bytes for the plan; 0 for most of the GPU's free memory, or half the host's */
    int32_t projections_only;     /* non-zero: set no memory aside for deconvolution */
    lks_lightfield_kernel kernel; /* CUDA only */
} lks_lightfield_options;

typedef struct lks_lightfield_cpu lks_lightfield_cpu;

/* With `psf_adjoint` NULL, A' is the exact adjoint. Otherwise it has the PSF's shape, and plane z of A'y is
 * the projection of y through its plane z, as with the `Ht` of a PSF file. */
LKS_API lks_status lks_lightfield_cpu_create(const lks_lightfield_options *options, const float *psf,
                                             const float *psf_adjoint, lks_lightfield_cpu **plan);
/* Compute image = A volume, and volume = A' image. */
LKS_API lks_status lks_lightfield_cpu_project(lks_lightfield_cpu *plan, int64_t frames, const float *volume,
                                              float *image);
LKS_API lks_status lks_lightfield_cpu_backproject(lks_lightfield_cpu *plan, int64_t frames,
                                                  const float *image, float *volume);
/* The result is never negative, infinite or NaN. An image that is not finite is refused. */
LKS_API lks_status lks_lightfield_cpu_deconvolve(lks_lightfield_cpu *plan, lks_lightfield_method method,
                                                 int64_t iterations, int64_t frames, const float *image,
                                                 float *volume);
/* One line for people about what the plan chose. It lives as long as the plan. */
LKS_API const char *lks_lightfield_cpu_summary(const lks_lightfield_cpu *plan);
/* Frees the plan. */
LKS_API void lks_lightfield_cpu_destroy(lks_lightfield_cpu *plan);

/* A CUDA plan belongs to the device that was current at its creation. Its PSF may be on the host or on the
 * device, and must be complete by then. The other calls queue work on `stream` (a cudaStream_t), allocate
 * nothing and do not block. */
typedef struct lks_lightfield_cuda lks_lightfield_cuda;

/* The same calls on CUDA, with volumes and images on the device. */
LKS_API lks_status lks_lightfield_cuda_create(const lks_lightfield_options *options, const float *psf,
                                              const float *psf_adjoint, lks_lightfield_cuda **plan);
LKS_API lks_status lks_lightfield_cuda_project(lks_lightfield_cuda *plan, int64_t frames, const float *volume,
                                               float *image, void *stream);
LKS_API lks_status lks_lightfield_cuda_backproject(lks_lightfield_cuda *plan, int64_t frames,
                                                   const float *image, float *volume, void *stream);
/* A call that does not block can't refuse an image. Pixels that are not finite are taken as 0, and
 * `non_finite`, which is on the device or NULL, gets their number. */
LKS_API lks_status lks_lightfield_cuda_deconvolve(lks_lightfield_cuda *plan, lks_lightfield_method method,
                                                  int64_t iterations, int64_t frames, const float *image,
                                                  float *volume, int64_t *non_finite, void *stream);
/* As on the CPU. */
LKS_API const char *lks_lightfield_cuda_summary(const lks_lightfield_cuda *plan);
LKS_API void lks_lightfield_cuda_destroy(lks_lightfield_cuda *plan);

/* A microscope, from which wave optics gives a PSF with S = 2 reach N + 1. Lengths are in micrometres. */
typedef struct lks_lightfield_optics {
    size_t size;                    /* sizeof(lks_lightfield_optics) */
    double magnification, aperture; /* of the objective; the second is its NA */
    double pitch, focal_length;     /* of the lenslets */
    double wavelength, index;       /* in vacuum; of the sample's medium */
    int64_t lenslet, planes;        /* N, which is odd; the number of depths */
    int64_t reach;                  /* lenslets from a kernel's centre to its edge */
} lks_lightfield_optics;

/* The reach that holds the light of the depth furthest from the focus. optics->reach is not read. */
LKS_API lks_status lks_lightfield_psf_reach(const lks_lightfield_optics *optics, const double *depths,
                                            int64_t *reach);
/* Computes the PSF, with a plane for each of `depths`, which are distances from the focus. */
LKS_API lks_status lks_lightfield_cpu_psf(const lks_lightfield_optics *optics, const double *depths,
                                          float *psf);
/* `psf` is on the device, and `depths` on the host or the device. It allocates, and waits for the stream. */
LKS_API lks_status lks_lightfield_cuda_psf(const lks_lightfield_optics *optics, const double *depths,
                                           float *psf, void *stream);

#endif
