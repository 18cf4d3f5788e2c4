/* The oracle's own account of where antennas land on the grid, and with what weights. */
#ifndef REFERENCE_RADIO_STATION_ORACLE_H
#define REFERENCE_RADIO_STATION_ORACLE_H

#include "reference/radio/oracle.h"

#include <complex.h>

/* The array in each imaged channel. Axis 0 is y. An antenna that is not in use has no weight. */
typedef struct {
    const sky_problem *of;
    const lks_sky_image_options *o;
    double complex *turns; /* [size]: exp(2 pi i k / size) */
    int64_t *first_cell;   /* [channels][antennas][2] */
    double *taps;          /* [channels][antennas][2][support] */
    double *flattening;    /* [channels][size][size] by (j, i), or NULL */
} oracle_station;

static inline double complex gain_of(const sky_problem *p, int64_t f, int64_t antenna, int64_t pol)
{
    int64_t at = (f * p->options.antennas + antenna) * p->options.polarisations + pol;
    return p->gains ? p->gains[2 * at] + p->gains[2 * at + 1] * I : 1;
}

/* On failure there is nothing to free. */
lks_status oracle_station_init(oracle_station *s, const sky_problem *p);
void oracle_station_free(oracle_station *s);

#endif
