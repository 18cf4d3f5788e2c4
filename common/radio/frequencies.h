/* A band with gaps, such as a capture of two tunings. A library's user images each tuning by itself; the
 * built-in case takes them all in one run. */
#ifndef COMMON_RADIO_FREQUENCIES_H
#define COMMON_RADIO_FREQUENCIES_H

#include <lockstep/radio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Later runs read channel f's frequency from this list, which is on the device for a CUDA plan. NULL goes
 * back to f0 + f df. */
void sky_cpu_use_frequencies(lks_sky_image_cpu *plan, const double *frequencies);
void sky_cuda_use_frequencies(lks_sky_image_cuda *plan, const double *frequencies);

#ifdef __cplusplus
}
#endif

#endif
