/* Radio problems that the CPU and the GPU are both held to. */
#ifndef TESTS_SUPPORT_RADIO_H
#define TESTS_SUPPORT_RADIO_H

#include "common/array.h"
#include "reference/radio/oracle.h"
#include "tests/support/support.h"

#include <stdbool.h>

typedef lks_status correlator_fn(const lks_correlate_options *o, const uint8_t *voltages, int32_t *out);
/* `image` arrives holding what `add` adds to. */
typedef lks_status imager_fn(const sky_problem *p, float *image);

lks_status correlate_on_cpu(const lks_correlate_options *o, const uint8_t *voltages, int32_t *out);
lks_status image_on_cpu(const sky_problem *p, float *image);

#define SKY(t, f, a, p, n)                                                                                   \
    .samples = (t), .band = (f), .antennas = (a), .polarisations = (p), .image_size = (n)

enum { WITH_GAINS = 1, WITH_TAPS = 2, WITH_FREQUENCIES = 4 };

/* Random data for these options, whose zeros are filled in. The station is `span` times as long as the grid.
 */
sky_problem random_sky(lks_sky_image_options o, unsigned with, double span);
int64_t sky_pixels(const lks_sky_image_options *o);
/* Holds at most `samples` pixels to the oracle, and all of them to `other` unless that is NULL. */
void assert_image_is_right(const sky_problem *p, const float *image, int64_t samples, const float *other);

void assert_correlates_exactly(correlator_fn *correlate);
void assert_images_every_option(imager_fn *make_image, lks_sky_image_method method);
void assert_finds_sources(imager_fn *make_image, lks_sky_image_method method);

/* Arrays in the test's own folder. The shape is asserted, as in "4x24x32". */
void *load_scratch(const char *name, const char *shape);
void save_scratch(const char *name, lks_type type, lks_shape shape, const void *data);
double fits_card(const char *header, const char *key);

#endif
