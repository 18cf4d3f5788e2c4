/* A radio array's voltages to visibilities and to sky images, on the CPU (liblockstep-cpu) and on CUDA
 * (liblockstep-cuda). docs/radio.md has the mathematics.
 *
 * Create a plan, run it any number of times, one call at a time, and destroy it. A CUDA plan belongs to the
 * device that was current at its creation. Running it takes device pointers, queues work on `stream` (a
 * cudaStream_t), allocates nothing and does not block. Arrays are dense and row-major, and need only their
 * scalar's alignment.
 *
 * `voltages` is [samples][channels][antennas][polarisations]. A byte is one complex sample: the real part in
 * the high nibble and the imaginary in the low, each in two's complement. */
#ifndef LOCKSTEP_RADIO_H
#define LOCKSTEP_RADIO_H

#include "types.h"

/* ---- Visibilities ----------------------------------------------------------------------------------- */

/* With M = antennas x polarisations, `visibilities` is [channels][M][M][2]: the sum over time of
 * v[i] conj(v[j]), exactly, as real and imaginary parts. */
typedef struct lks_correlate_options {
    size_t size;     /* sizeof(lks_correlate_options) */
    int64_t samples; /* below 2^24, or the sums could overflow */
    int64_t channels, antennas;
    int64_t polarisations; /* 1 or 2 */
} lks_correlate_options;

typedef struct lks_correlate_cpu lks_correlate_cpu;

/* Create a plan for the CPU, compute the visibilities with it, and free it. */
LKS_API lks_status lks_correlate_cpu_create(const lks_correlate_options *options, lks_correlate_cpu **plan);
LKS_API lks_status lks_correlate_cpu_run(lks_correlate_cpu *plan, const uint8_t *voltages,
                                         int32_t *visibilities);
LKS_API void lks_correlate_cpu_destroy(lks_correlate_cpu *plan);

typedef struct lks_correlate_cuda lks_correlate_cuda;

/* The same calls on CUDA, with the arrays on the device. */
LKS_API lks_status lks_correlate_cuda_create(const lks_correlate_options *options, lks_correlate_cuda **plan);
LKS_API lks_status lks_correlate_cuda_run(lks_correlate_cuda *plan, const uint8_t *voltages,
                                          int32_t *visibilities, void *stream);
LKS_API void lks_correlate_cuda_destroy(lks_correlate_cuda *plan);

/* ---- Sky images ------------------------------------------------------------------------------------- */

typedef enum lks_sky_image_method {
    LKS_SKY_IMAGE_BEST = 0,           /* whichever is faster for these sizes */
    LKS_SKY_IMAGE_STAGED = 1,         /* an FFT for every sample */
    LKS_SKY_IMAGE_CORRELATE_FIRST = 2 /* an FFT for every image; on CUDA, support up to 9 */
} lks_sky_image_method;

typedef struct lks_sky_image_options {
    size_t size; /* sizeof(lks_sky_image_options) */
    int64_t samples;
    int64_t band; /* the channels in voltages, gains and taps */
    int64_t antennas;
    int64_t polarisations; /* 1 or 2 */
    int64_t image_size;    /* pixels a side; even */
    double resolution;     /* degrees a pixel */
    double f0, df;         /* channel f of the band is at f0 + f df Hz */
    int64_t support;       /* grid cells a side under each antenna; odd. 0 means 1 */
    int64_t first_channel; /* of those to image */
    int64_t channels;      /* how many to image; 0 means the rest of the band */
    int64_t average;       /* adjacent channels summed into each image; 0 means 1 */
    int64_t accumulate;    /* samples an image, the last of which takes what is left; 0 means all */
    int32_t remove_autos;  /* non-zero: leave out each antenna's product with itself */
    int32_t flatten;       /* non-zero: divide by the response of the mean kernel */
    int32_t add;           /* non-zero: add to `image`, to integrate over several runs */
    lks_sky_image_method method;
} lks_sky_image_options;

/* In the calls below:
 *   positions  [antennas][3]: metres east, north and up
 *   gains      [band][antennas][polarisations][2]: real and imaginary parts. NULL means 1
 *   taps       [band][antennas][2][support]: weights along y, then x.
 *              NULL means the prolate spheroidal kernel
 *   image      [images][1 or 4][channels / average][image_size][image_size]:
 *              XX alone, or XX, YY, Re XY* and Im XY*
 *
 * All of them may change from one run to the next. */

/* Looks over host copies. It refuses a value that is not finite, and an array with no antenna on the grid.
 * `off_grid`, unless NULL, receives the number of antennas that lose a cell in some channel. A CPU run
 * refuses the same; a CUDA run can't, and gives an unspecified image. */
LKS_API lks_status lks_sky_image_survey(const lks_sky_image_options *options, const double *positions,
                                        const float *gains, const float *taps, int64_t *off_grid);

typedef struct lks_sky_image_cpu lks_sky_image_cpu;

/* Create a plan for the CPU, compute the images with it, and free it. */
LKS_API lks_status lks_sky_image_cpu_create(const lks_sky_image_options *options, lks_sky_image_cpu **plan);
LKS_API lks_status lks_sky_image_cpu_run(lks_sky_image_cpu *plan, const uint8_t *voltages,
                                         const double *positions, const float *gains, const float *taps,
                                         float *image);
LKS_API void lks_sky_image_cpu_destroy(lks_sky_image_cpu *plan);

/* Both methods are bitwise repeatable. */
typedef struct lks_sky_image_cuda lks_sky_image_cuda;

/* The same calls on CUDA, with the arrays on the device. */
LKS_API lks_status lks_sky_image_cuda_create(const lks_sky_image_options *options, lks_sky_image_cuda **plan);
LKS_API lks_status lks_sky_image_cuda_run(lks_sky_image_cuda *plan, const uint8_t *voltages,
                                          const double *positions, const float *gains, const float *taps,
                                          float *image, void *stream);
LKS_API void lks_sky_image_cuda_destroy(lks_sky_image_cuda *plan);

#endif
