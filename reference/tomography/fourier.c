#include "reference/tomography/fourier.h"

#include "common/tomography/geometry.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { TAPS = 2 * CT_REACH, BAND = 32, PARALLEL_FROM = 16384 };

lks_status ct_fourier_open(ct_fourier *f, const lks_ct_options *o)
{
    int64_t length = ct_padded_bins(o), side = ct_grid_side(o);
    /* An even pitch keeps every spectrum aligned for SIMD. */
    *f = (ct_fourier){.options = o, .length = length, .pitch = length / 2 + 2, .grid_side = side};
    f->spectra = malloc(o->angles * f->pitch * sizeof *f->spectra);
    if (!f->spectra || !(f->ramp = ct_ramp(o)))
        return out_of_memory("the projections' spectra");
    fft_shape shape = {.kind = FFT_REAL_FORWARD, .type = LKS_F32, .rank = 1, .n = {length}, .in_place = true};
    TRY(fft_plan_create(shape, 1, &f->forward));
    shape.kind = FFT_REAL_INVERSE;
    if (o->operation == LKS_CT_FBP)
        return fft_plan_create(shape, 1, &f->inverse);
    f->grid = malloc(side * (side / 2 + 1) * sizeof *f->grid);
    if (!f->grid || !(f->correction = ct_correction(o)))
        return out_of_memory("the grid of frequencies");
    shape.rank = 2;
    shape.n[0] = shape.n[1] = side;
    return fft_plan_create(shape, side * side > 16L * PARALLEL_FROM ? omp_get_max_threads() : 1, &f->inverse);
}

void ct_fourier_close(ct_fourier *f)
{
    fft_plan_destroy(f->forward);
    fft_plan_destroy(f->inverse);
    free(f->ramp);
    free(f->correction);
    free(f->spectra);
    free(f->grid);
}

static float complex *filtered_spectrum(const ct_fourier *f, const float *sinogram, int64_t angle)
{
    int64_t bins = f->options->bins;
    float complex *spectrum = f->spectra + angle * f->pitch;
    memcpy(spectrum, sinogram + angle * bins, bins * sizeof *sinogram);
    memset((float *)spectrum + bins, 0, (f->length - bins) * sizeof *sinogram);
    fft_plan_run(f->forward, spectrum, spectrum);
    for (int64_t j = 0; j <= f->length / 2; j++)
        spectrum[j] *= f->ramp[j];
    return spectrum;
}

void ct_filter(const ct_fourier *f, const float *sinogram, float *filtered)
{
    const lks_ct_options *o = f->options;
#pragma omp parallel for if (o->angles * o->bins > PARALLEL_FROM)
    for (int64_t angle = 0; angle < o->angles; angle++) {
        float complex *spectrum = filtered_spectrum(f, sinogram, angle);
        fft_plan_run(f->inverse, spectrum, spectrum);
        memcpy(filtered + angle * o->bins, spectrum, o->bins * sizeof *filtered);
    }
}

/* Moves the origin to pixel (side / 2, side / 2). The last frequency is shared with its negative. */
static void shift_spectrum(const ct_fourier *f, ct_view v, float complex *spectrum)
{
    double shift = f->options->center + (f->options->side % 2 ? 0 : 0.5) * (v.cos - v.sin);
    double complex phase = 1, turn = cexp(2 * M_PI * I * shift / (double)f->length);
    for (int64_t j = 0; j <= f->length / 2; j++, phase *= turn)
        spectrum[j] *= (float complex)phase;
    spectrum[f->length / 2] /= 2;
}

static float spreading(double distance)
{
    float z = (float)distance / CT_REACH;
    return expf(CT_BETA * (sqrtf(GREATER(1 - z * z, 0)) - 1));
}

/* Adds a sample at (x, y) to the cells of the half plane in rows top to bottom - 1. */
static void spread(const ct_fourier *f, float complex sample, double x, double y, int64_t top, int64_t bottom)
{
    int64_t side = f->grid_side, columns[TAPS], count = 0;
    int64_t left = (int64_t)floor(x) - CT_REACH + 1, above = (int64_t)floor(y) - CT_REACH + 1;
    float across[TAPS];
    for (int64_t column = left; column < left + TAPS; column++) {
        columns[count] = column < 0 ? column + side : column;
        if (columns[count] <= side / 2)
            across[count++] = spreading((double)column - x);
    }
    for (int64_t row = GREATER(above, top); count && row < LESSER(above + TAPS, bottom); row++) {
        float complex weighted = sample * spreading((double)row - y), *cells = f->grid + row * (side / 2 + 1);
        for (int64_t i = 0; i < count; i++)
            cells[columns[i]] += weighted * across[i];
    }
}

/* A thread owns a band of rows, and takes from each spoke the samples that reach it. Rows run downward, so a
 * spoke points along (cos, -sin); negative frequencies wrap to the grid's end. */
static void fill_band(const ct_fourier *f, const ct_view *views, int64_t top, int64_t bottom)
{
    int64_t side = f->grid_side;
    double last = (double)f->length / 2, spacing = (double)side / (double)f->length;
    memset(f->grid + top * (side / 2 + 1), 0, (bottom - top) * (side / 2 + 1) * sizeof *f->grid);
    for (int64_t angle = 0; angle < f->options->angles; angle++) {
        const float complex *spectrum = f->spectra + angle * f->pitch;
        double dx = views[angle].cos * spacing, dy = -views[angle].sin * spacing;
        dy = fabs(dy) > 1e-20 ? dy : 1e-20;
        for (int64_t wrap = 0; wrap <= side; wrap += side) {
            double a = (double)(top - wrap - CT_REACH) / dy, b = (double)(bottom - wrap + CT_REACH) / dy;
            double from = ceil(fmax(fmin(a, b), -last)), to = floor(fmin(fmax(a, b), last));
            if (from > to)
                continue;
            for (int64_t j = (int64_t)from; j <= (int64_t)to; j++)
                spread(f, j < 0 ? conjf(spectrum[-j]) : spectrum[j], (double)j * dx,
                       (double)j * dy + (double)wrap, top, bottom);
        }
    }
}

void ct_invert(const ct_fourier *f, const ct_view *views, const float *sinogram, float *slice)
{
    const lks_ct_options *o = f->options;
    int64_t n = o->side, side = f->grid_side;
#pragma omp parallel if (o->angles * f->length > PARALLEL_FROM)
    {
#pragma omp for
        for (int64_t angle = 0; angle < o->angles; angle++)
            shift_spectrum(f, views[angle], filtered_spectrum(f, sinogram, angle));
#pragma omp for schedule(dynamic)
        for (int64_t top = 0; top < side; top += BAND)
            fill_band(f, views, top, LESSER(top + BAND, side));
    }
    fft_plan_run(f->inverse, f->grid, f->grid);
    float least = ct_least_pixel(o);
    /* The slice lies around the corners of the transformed grid. */
#pragma omp parallel for if (n * n > PARALLEL_FROM)
    for (int64_t row = 0; row < n; row++) {
        const float *from = (const float *)f->grid + (row - n / 2 + (row < n / 2 ? side : 0)) * (side + 2);
        for (int64_t column = 0; column < n; column++) {
            float pixel = from[column - n / 2 + (column < n / 2 ? side : 0)] * f->correction[column] *
                          f->correction[row];
            slice[row * n + column] = GREATER(least, pixel);
        }
    }
}
