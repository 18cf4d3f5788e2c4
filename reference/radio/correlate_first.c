/* Each pair of antennas a <= b is gridded at its lag, as [size][size][products], and each product then takes
 * one real FFT. */
#include "reference/radio/imager.h"

#include "common/vectorise.h"

#include <string.h>

/* The terms of the real images: XX alone, or XX, YY, and those of Re XY* and Im XY*. */
SPECIALISED void pair_products(const covariance *c, const placed *a, const placed *b, int pols,
                               float complex *value)
{
    float complex v[2][2];
    for (int p = 0; p < pols; p++)
        for (int q = 0; q < pols; q++)
            v[p][q] = a->gain[p] * conjf(b->gain[q]) * (a == b ? 0.5F : 1) *
                      (float complex)covariance_at(c, a->antenna * pols + p, b->antenna * pols + q);
    value[0] = v[0][0];
    if (pols == 2) {
        value[1] = v[1][1];
        value[2] = (v[0][1] + v[1][0]) * 0.5F;
        value[3] = (v[1][0] - v[0][1]) * (0.5F * I);
    }
}

SPECIALISED void grid_pair(workspace *w, const placed *a, const placed *b, int n, int k, int pols)
{
    int width = 2 * k - 1, scalars = 2 * pols * pols, first[2];
    float complex value[4] = {0};
    pair_products(&w->covariance, a, b, pols, value);
    for (int axis = 0; axis < 2; axis++) {
        for (int d = 0; d < width; d++) {
            float sum = 0;
            for (int i = GREATER(0, d - k + 1); i <= LESSER(k - 1, d); i++)
                sum += a->taps[axis * k + i] * b->taps[axis * k + i - d + k - 1];
            w->line[axis * width + d] = sum;
        }
        first[axis] = (a->cell[axis] - b->cell[axis] - (k - 1)) % n;
        first[axis] += first[axis] < 0 ? n : 0;
    }
    for (int dy = 0, y = first[0]; dy < width; dy++, y = y + 1 < n ? y + 1 : 0)
        for (int dx = 0, x = first[1]; dx < width; dx++, x = x + 1 < n ? x + 1 : 0) {
            float weight = w->line[dy] * w->line[width + dx];
            float *cell = (float *)w->grids + ((int64_t)y * n + x) * scalars;
#pragma omp simd
            for (int i = 0; i < scalars; i++)
                cell[i] += weight * ((const float *)value)[i];
        }
}

VECTORISED static void grid_pairs(const sky_geometry *g, workspace *w)
{
    memset(w->grids, 0, sizeof *w->grids * g->products * g->size * g->size);
    for (const placed *a = w->placed; a < w->placed + w->count; a++)
        for (const placed *b = a + g->remove_autos; b < w->placed + w->count; b++)
            if (g->polarisations == 2)
                grid_pair(w, a, b, g->size, g->support, 2);
            else
                grid_pair(w, a, b, g->size, g->support, 1);
}

/* The pairs a > b are the conjugates, at the opposite lags. */
static void transform(const sky_geometry *g, const fft_plan *fft, workspace *w)
{
    int64_t n = g->size, products = g->products, width = n / 2 + 1;
    for (int k = 0; k < products; k++) {
        for (int64_t y = 0; y < n; y++)
            for (int64_t x = 0; x < width; x++)
                w->spectrum[y * width + x] =
                    w->grids[(y * n + x) * products + k] +
                    conjf(w->grids[((y ? n - y : 0) * n + (x ? n - x : 0)) * products + k]);
        fft_plan_run(fft, w->spectrum, w->planes + k * n * n);
    }
}

void image_correlating_first(const sky_geometry *g, const fft_plan *fft, const uint8_t *voltages,
                             int64_t samples, workspace *w)
{
    covariance_compute(&w->covariance, voltages, (int64_t)g->band * g->antennas * g->polarisations, samples);
    grid_pairs(g, w);
    transform(g, fft, w);
}
