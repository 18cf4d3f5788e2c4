#include "reference/radio/covariance.h"

#include "common/vectorise.h"

#include <cblas.h>
#include <stdlib.h>

/* A sample adds at most 128, so a part's sums stay integers that a float holds exactly. */
enum { PART_SAMPLES = 1024 };

lks_status covariance_init(covariance *c, int64_t inputs, int64_t most_samples)
{
    *c = (covariance){.inputs = inputs,
                      .unpacked = calloc(inputs * LESSER(most_samples, PART_SAMPLES), sizeof *c->unpacked),
                      .part = calloc(inputs * inputs, sizeof *c->part),
                      .sums = calloc(inputs * inputs, sizeof *c->sums)};
    return c->unpacked && c->part && c->sums ? success() : out_of_memory("a channel's visibilities");
}

/* As conjugates: cherk then gives the sum of v[i] conj(v[j]). */
VECTORISED static void unpack(const uint8_t *restrict bytes, int64_t count, float *restrict to)
{
    for (int64_t i = 0; i < count; i++) {
        to[2 * i] = (float)(((bytes[i] >> 4) ^ 8) - 8);
        to[2 * i + 1] = (float)(8 - ((bytes[i] & 15) ^ 8));
    }
}

void covariance_compute(covariance *c, const uint8_t *voltages, int64_t time_pitch, int64_t samples)
{
    int64_t m = c->inputs;
    for (int64_t first = 0; first < samples; first += PART_SAMPLES) {
        int64_t count = LESSER(PART_SAMPLES, samples - first);
        for (int64_t t = 0; t < count; t++)
            unpack(voltages + (first + t) * time_pitch, m, (float *)(c->unpacked + t * m));
        cblas_cherk(CblasRowMajor, CblasUpper, CblasConjTrans, (int)m, (int)count, 1, c->unpacked, (int)m, 0,
                    c->part, (int)m);
        for (int64_t i = 0; i < m; i++)
            for (int64_t at = i * m + i; at < (i + 1) * m; at++)
                c->sums[at] = (first ? c->sums[at] : 0) + c->part[at];
    }
}

void covariance_free(covariance *c)
{
    free(c->unpacked);
    free(c->part);
    free(c->sums);
}
