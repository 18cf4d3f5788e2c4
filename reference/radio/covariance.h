/* One channel's sum over time of v v^H, on OpenBLAS, with the working space of one thread. */
#ifndef REFERENCE_RADIO_COVARIANCE_H
#define REFERENCE_RADIO_COVARIANCE_H

#include "common/status.h"

#include <complex.h>

typedef struct {
    int64_t inputs;
    float complex *unpacked, *part;
    double complex *sums; /* [inputs][inputs], exact, on and above the diagonal */
} covariance;

/* On failure too, the caller frees it. */
lks_status covariance_init(covariance *c, int64_t inputs, int64_t most_samples);
void covariance_compute(covariance *c, const uint8_t *voltages, int64_t time_pitch, int64_t samples);
void covariance_free(covariance *c);

static inline double complex covariance_at(const covariance *c, int64_t i, int64_t j)
{
    return i <= j ? c->sums[i * c->inputs + j] : conj(c->sums[j * c->inputs + i]);
}

#endif
