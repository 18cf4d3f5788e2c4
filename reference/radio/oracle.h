/* The definitions of the visibilities and of the sky image, as direct sums, and the image's rounding error.
 * Never timed. */
#ifndef REFERENCE_RADIO_ORACLE_H
#define REFERENCE_RADIO_ORACLE_H

#include <lockstep/radio.h>

/* `position` counts the integers of the dense output. */
double correlate_oracle(const lks_correlate_options *o, const uint8_t *voltages, int64_t position);

/* No option is left at 0 to stand for its default. */
typedef struct {
    lks_sky_image_options options;
    const uint8_t *voltages;
    const double *positions;
    const float *gains, *taps; /* either may be NULL */
    const double *frequencies; /* [band], or NULL for f0 + f df */
} sky_problem;

lks_status sky_image_oracle(const sky_problem *p, int64_t count, const int64_t *positions, double *values);
/* Fills a bound for every pixel. `roundoff` is that of a narrower precision than float, or 0. */
lks_status sky_image_error_bound(const sky_problem *p, double roundoff, double *bound);

#endif
