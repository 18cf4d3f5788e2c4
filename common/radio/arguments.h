/* The argument checks that the CPU and CUDA correlators and imagers share. */
#ifndef COMMON_RADIO_ARGUMENTS_H
#define COMMON_RADIO_ARGUMENTS_H

#include "common/radio/geometry.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A sample adds at most 128 to a sum, which has 31 bits. */
enum { CORRELATE_MOST_SAMPLES = (1 << 24) - 1 };

lks_status correlate_check_options(const lks_correlate_options *options);
lks_status correlate_check_operands(const uint8_t *voltages, const int32_t *visibilities);

lks_status sky_check_options(const lks_sky_image_options *options, sky_geometry *geometry);
lks_status sky_check_operands(const uint8_t *voltages, const sky_antennas *in, const float *image);
/* lks_sky_image_survey, which also gives the middle of the array. */
lks_status sky_survey(const sky_geometry *g, const sky_antennas *in, double middle[2], int64_t *off_grid);

#ifdef __cplusplus
}
#endif

#endif
