/* Each sample is gridded and transformed, and the fields are multiplied: for short integrations. */
#include "reference/radio/imager.h"

#include "common/vectorise.h"

#include <string.h>

static float complex voltage(const sky_geometry *g, const uint8_t *sample, const placed *a, int pol)
{
    int byte = sample[a->antenna * g->polarisations + pol];
    return a->gain[pol] * ((float)(((byte >> 4) ^ 8) - 8) + (float)(((byte & 15) ^ 8) - 8) * I);
}

static void grid_sample(const sky_geometry *g, const uint8_t *sample, int pol, workspace *w)
{
    int n = g->size, k = g->support;
    memset(w->spectrum, 0, sizeof *w->spectrum * n * n);
    for (const placed *a = w->placed; a < w->placed + w->count; a++) {
        float complex v = voltage(g, sample, a, pol);
        int top = a->cell[0] - k / 2, left = a->cell[1] - k / 2;
        for (int y = GREATER(top, 0); y < LESSER(top + k, n); y++)
            for (int x = GREATER(left, 0); x < LESSER(left + k, n); x++)
                w->spectrum[y * n + x] += v * (a->taps[y - top] * a->taps[k + x - left]);
    }
}

/* XX, and YY, Re XY* and Im XY* if there are two polarisations. `fields` is [polarisations][count][2]. */
VECTORISED static void add_products(const float *restrict fields, int64_t count, int pols,
                                    double *restrict sums)
{
    for (int64_t i = 0; i < pols * count; i++)
        sums[i] += fields[2 * i] * fields[2 * i] + fields[2 * i + 1] * fields[2 * i + 1];
    for (int64_t i = 0; i < (pols - 1) * count; i++) {
        const float *x = fields + 2 * i, *y = x + 2 * count;
        sums[2 * count + i] += x[0] * y[0] + x[1] * y[1];
        sums[3 * count + i] += x[1] * y[0] - x[0] * y[1];
    }
}

/* What an antenna adds to the image by itself is its power times its kernel's squared transform. `turns`
 * holds exp(2 pi i k / size). */
VECTORISED static void remove_auto(const sky_geometry *g, const placed *a, const double *powers,
                                   const float complex *turns, workspace *w)
{
    int n = g->size;
    for (int i = 0; i < 2 * n; i++) {
        float complex sum = 0;
        for (int t = 0; t < g->support; t++)
            sum += a->taps[i / n * g->support + t] * turns[t * i % n];
        w->line[i] = crealf(sum) * crealf(sum) + cimagf(sum) * cimagf(sum);
    }
    for (int64_t row = 0; row < g->products * n; row++) {
        double power = powers[row / n] * w->line[row % n];
        for (int x = 0; x < n; x++)
            w->sums[row * n + x] -= power * w->line[n + x];
    }
}

void image_in_stages(const sky_geometry *g, const fft_plan *fft, const uint8_t *voltages, int64_t samples,
                     workspace *w)
{
    int pols = g->polarisations;
    int64_t pixels = g->size * g->size, pitch = (int64_t)g->band * g->antennas * pols;
    memset(w->sums, 0, sizeof *w->sums * g->products * pixels);
    for (int64_t t = 0; t < samples; t++) {
        for (int pol = 0; pol < pols; pol++) {
            grid_sample(g, voltages + t * pitch, pol, w);
            fft_plan_run(fft, w->spectrum, w->grids + pol * pixels);
        }
        add_products((const float *)w->grids, pixels, pols, w->sums);
    }
    for (int i = 0; i < g->size && g->remove_autos; i++)
        w->spectrum[i] = (float complex)cexp(2 * M_PI * I * i / g->size);
    for (const placed *a = w->placed; a < w->placed + w->count && g->remove_autos; a++) {
        double powers[4] = {0};
        for (int64_t t = 0; t < samples; t++) {
            float complex v[] = {voltage(g, voltages + t * pitch, a, 0),
                                 voltage(g, voltages + t * pitch, a, pols - 1)};
            add_products((const float *)v, 1, 2, powers);
        }
        remove_auto(g, a, powers, w->spectrum, w);
    }
    for (int64_t i = 0; i < g->products * pixels; i++)
        w->planes[i] = (float)w->sums[i];
}
