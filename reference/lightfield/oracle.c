#include "reference/lightfield/oracle.h"

#include "common/status.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* One of the two is set. */
typedef struct {
    const float *narrow;
    const double *wide;
} values;

static double value_at(values v, int64_t i)
{
    return v.wide ? v.wide[i] : v.narrow[i];
}

/* What the point (i, j) of plane z puts at (p, q). */
static double tap(const lf_definition *d, const float *psf, int64_t z, int64_t i, int64_t j, int64_t p,
                  int64_t q)
{
    int64_t c = d->side / 2, kernel = (z * d->n + i % d->n) * d->n + j % d->n;
    return psf[(kernel * d->side + p - i + c) * d->side + q - j + c];
}

/* Over the points of one plane of values around (y, x), which they either light or are lit by. */
static double neighbourhood(const lf_definition *d, const float *psf, int64_t z, values v, int64_t first,
                            int64_t pixel, bool lit_by_it)
{
    int64_t c = d->side / 2, y = pixel / d->width, x = pixel % d->width;
    double sum = 0;
    for (int64_t i = GREATER(y - c, 0); i <= LESSER(y + c, d->height - 1); i++)
        for (int64_t j = GREATER(x - c, 0); j <= LESSER(x + c, d->width - 1); j++)
            sum += value_at(v, first + i * d->width + j) *
                   (lit_by_it ? tap(d, psf, z, y, x, i, j) : tap(d, psf, z, i, j, y, x));
    return sum;
}

static double project(const lf_definition *d, values volume, int64_t pixel)
{
    double sum = 0;
    for (int64_t z = 0; z < d->planes; z++)
        sum += neighbourhood(d, d->psf, z, volume, z * d->height * d->width, pixel, false);
    return sum;
}

static double backproject(const lf_definition *d, values image, int64_t voxel)
{
    int64_t pixels = d->height * d->width;
    return neighbourhood(d, d->psf_adjoint ? d->psf_adjoint : d->psf, voxel / pixels, image, 0,
                         voxel % pixels, !d->psf_adjoint);
}

double lf_project_oracle(const lf_definition *d, const float *volume, int64_t pixel)
{
    return project(d, (values){.narrow = volume}, pixel);
}

double lf_backproject_oracle(const lf_definition *d, const float *image, int64_t voxel)
{
    return backproject(d, (values){.narrow = image}, voxel);
}

static void apply(const lf_definition *d, bool back, const double *from, double *to)
{
    int64_t count = d->height * d->width * (back ? d->planes : 1);
#pragma omp parallel for if (count * d->side * d->side > 65536)
    for (int64_t i = 0; i < count; i++)
        to[i] = (back ? backproject : project)(d, (values){.wide = from}, i);
}

static void divide(const double *top, const double *bottom, int64_t count, double *quotient)
{
    double peak = 0;
    for (int64_t i = 0; i < count; i++)
        peak = fmax(peak, bottom[i]);
    for (int64_t i = 0; i < count; i++)
        quotient[i] = bottom[i] > 1e-6 * peak ? top[i] / bottom[i] : 0;
}

/* `ones` is room for a volume. */
static void find_mask(const lf_definition *d, double *ones, double *mask)
{
    int64_t pixels = d->height * d->width;
    double peak = 0;
    for (int64_t i = 0; i < d->planes * pixels; i++)
        ones[i] = 1;
    apply(d, false, ones, mask);
    for (int64_t i = 0; i < pixels; i++)
        peak = fmax(peak, mask[i]);
    for (int64_t i = 0; i < pixels; i++)
        mask[i] = mask[i] > peak / 4;
}

lks_status lf_deconvolve_oracle(const lf_definition *d, lks_lightfield_method method, int64_t iterations,
                                const float *image, double *volume)
{
    int64_t pixels = d->height * d->width, voxels = d->planes * pixels;
    double *y = calloc(2 * pixels + 3 * voxels, sizeof *y);
    if (!y)
        return out_of_memory("the oracle");
    double *blurred = y + pixels, *g = blurred + pixels, *sensitivity = g + voxels,
           *ratio = sensitivity + voxels;
    for (int64_t i = 0; i < pixels; i++) {
        y[i] = fmax(image[i], 0);
        blurred[i] = 1;
    }
    apply(d, true, y, g);
    if (method == LKS_LIGHTFIELD_RL_MASKED)
        find_mask(d, ratio, blurred);
    apply(d, true, blurred, sensitivity);
    for (int64_t i = 0; i < pixels; i++)
        y[i] *= blurred[i];
    for (int64_t i = 0; i < voxels; i++)
        volume[i] = g[i] = fmax(g[i], 0);
    for (int64_t iteration = 0; iteration < iterations; iteration++) {
        apply(d, false, volume, blurred);
        if (method != LKS_LIGHTFIELD_ISRA)
            divide(y, blurred, pixels, blurred);
        apply(d, true, blurred, ratio);
        if (method != LKS_LIGHTFIELD_ISRA)
            divide(ratio, sensitivity, voxels, ratio);
        else
            divide(g, ratio, voxels, ratio);
        for (int64_t i = 0; i < voxels; i++)
            volume[i] = fmax(volume[i] * ratio[i], 0);
    }
    free(y);
    return success();
}

/* A transform spreads its rounding over a whole frame, so an error is a share of the largest output that the
 * input's size allows. The transforms there and back cost a few tens of roundings, and each frequency's sum
 * of planes N^2 terms about the root of that many. */
static double roundings(const lf_definition *d)
{
    return (24 + sqrt((double)(d->planes * d->n * d->n))) * FLT_EPSILON / 2 + 4 * d->declared_roundoff;
}

/* The largest sum of magnitudes in a row of A, or of A'. Rows repeat from lenslet to lenslet. */
double lf_projection_bound(const lf_definition *d, bool back)
{
    const float *psf = back && d->psf_adjoint ? d->psf_adjoint : d->psf;
    int64_t c = d->side / 2, inside = c * d->n;
    double largest = 0;
#pragma omp parallel for reduction(max : largest) if (d->n * d->side > 256)
    for (int64_t phase = 0; phase < d->n * d->n; phase++) {
        int64_t y = inside + phase / d->n, x = inside + phase % d->n;
        double sum = 0;
        for (int64_t z = 0; z < d->planes; z++) {
            sum = back ? 0 : sum;
            for (int64_t i = y - c; i <= y + c; i++)
                for (int64_t j = x - c; j <= x + c; j++)
                    sum += fabs(back && !d->psf_adjoint ? tap(d, psf, z, y, x, i, j)
                                                        : tap(d, psf, z, i, j, y, x));
            largest = fmax(largest, sum);
        }
    }
    return roundings(d) * largest;
}

/* Each iteration multiplies by a quotient of two projections, and nothing damps the errors of those. */
double lf_deconvolution_bound(const lf_definition *d, int64_t iterations)
{
    return roundings(d) * (double)(1 + 2 * iterations);
}
