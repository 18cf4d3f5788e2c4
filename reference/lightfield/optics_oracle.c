/* The oracle has no table, FFT or mirror image, and another rule for the integral. */
#include "reference/lightfield/optics_oracle.h"

#include "reference/lightfield/optics.h"

#include <complex.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const lks_lightfield_optics *o;
    int n, period, half, side;
    int64_t length;
    double step;
    double complex *spread;         /* [length]: what a sample of the lenslets' plane puts that far on */
    double complex *field, *passed; /* [length][length] */
} definition;

/* The tanh-sinh rule, out to where its weights are below rounding. Its nodes are furthest apart in the
 * middle, and there they are three radians apart at most. */
static void debye(const definition *d, double z, int last)
{
    const lks_lightfield_optics *o = d->o;
    double k = 2 * M_PI * o->index / o->wavelength, edge = asin(o->aperture / o->index);
    double rate = k * (M_SQRT2 * last * d->step / o->magnification + fabs(z) * sin(edge));
    int nodes = 64 + (int)(rate * edge * M_PI / 4);
    double complex *centre = d->field + d->half * d->length + d->half;
    memset(d->field, 0, d->length * d->length * sizeof *d->field);
    for (int i = -nodes; i <= nodes; i++) {
        double s = 3.0 * i / nodes, u = M_PI / 2 * sinh(s), t = edge * (1 + tanh(u)) / 2;
        double complex term = cosh(s) / pow(cosh(u), 2) * sqrt(cos(t)) * (1 + cos(t)) * sin(t) *
                              cexp(-2 * I * k * z * pow(sin(t / 2), 2));
        double radial = k * d->step * sin(t) / o->magnification;
        for (int y = 0; y <= last; y++)
            for (int x = 0; x <= y; x++)
                centre[y * d->length + x] += term * j0(radial * sqrt(y * y + x * x));
    }
    for (int y = -last; y <= last; y++)
        for (int x = -last; x <= last; x++)
            centre[y * d->length + x] = centre[GREATER(abs(y), abs(x)) * d->length + LESSER(abs(y), abs(x))];
}

static void find_spread(const definition *d)
{
    for (int apart = 0; apart < d->length; apart++) {
        d->spread[apart] = 0;
        for (int f = -d->half; f <= d->half; f++) {
            double cycles = f / (double)d->length;
            d->spread[apart] +=
                cexp(I * M_PI *
                     (2 * cycles * apart - d->o->wavelength * d->o->focal_length * pow(cycles / d->step, 2)));
        }
    }
}

/* Along the rows of `from`: shift, pass the lenslets, travel, and shift back. The result is transposed. */
static void pass_axis(const definition *d, int phase, const double complex *from, double complex *to)
{
    int64_t length = d->length, shift = LF_OVERSAMPLING * (phase - d->n / 2) + length;
    memset(to, 0, length * length * sizeof *to);
    for (int64_t source = 0; source < length; source++) {
        int64_t shifted = (source + shift) % length;
        double x = remainder((double)(shifted - d->half), d->period) * d->step;
        double complex lenslet = cexp(-I * M_PI * x * x / (d->o->wavelength * d->o->focal_length));
        for (int64_t target = 0; target < length; target++) {
            double complex factor = lenslet * d->spread[(target + shift - shifted + length) % length];
            for (int64_t row = 0; row < length; row++)
                to[target * length + row] += factor * from[row * length + source];
        }
    }
}

static void define_plane(const definition *d, double *plane)
{
    int64_t taps = (int64_t)d->side * d->side, seen = d->o->reach * d->period,
            edge = seen + LF_OVERSAMPLING / 2;
    double complex *sensor = d->passed + d->length * d->length;
    double peak = 0;
    memset(plane, 0, taps * d->n * d->n * sizeof *plane);
    for (int a = 0; a < d->n; a++) {
        pass_axis(d, a, d->field, d->passed);
        for (int b = 0; b < d->n; b++) {
            double *kernel = plane + (b * d->n + a) * taps;
            pass_axis(d, b, d->passed, sensor);
            for (int64_t y = -seen; y <= seen; y++)
                for (int64_t x = -seen; x <= seen; x++) {
                    double *tap =
                        kernel + (y + edge) / LF_OVERSAMPLING * d->side + (x + edge) / LF_OVERSAMPLING;
                    *tap += pow(cabs(sensor[(y + d->half) * d->length + x + d->half]), 2);
                    peak = fmax(peak, *tap);
                }
        }
    }
    for (double *kernel = plane; kernel < plane + taps * d->n * d->n; kernel += taps) {
        double sum = 0;
        for (int64_t i = 0; i < taps; i++)
            sum += kernel[i] = kernel[i] < LF_FAINT * peak ? 0 : kernel[i];
        for (int64_t i = 0; i < taps && sum > 0; i++)
            kernel[i] /= sum;
    }
}

lks_status lf_psf_oracle(const lks_lightfield_optics *o, const double *depths, double *psf)
{
    lf_optics g;
    TRY(lf_make_optics(o, depths, &g));
    int period = g.n * LF_OVERSAMPLING, half = (g.reach + 1) * period;
    definition d = {o, g.n, period, half, g.side, 2 * half + 1, .step = o->pitch / period};
    if (!(d.spread = calloc(d.length * (1 + 3 * d.length), sizeof *d.spread)))
        return out_of_memory("the oracle");
    d.field = d.spread + d.length;
    d.passed = d.field + d.length * d.length;
    find_spread(&d);
    for (int64_t z = 0; z < o->planes; z++) {
        debye(&d, depths[z], lf_field_half(&g, depths[z]));
        define_plane(&d, psf + z * lf_plane_taps(g.n, g.side));
    }
    free(d.spread);
    return success();
}

typedef struct {
    double share; /* of a plane's brightest tap, by which any of its light may be out */
    double *bound;
} allowance;

/* A tap that is within its error of the threshold may be kept or dropped, and moves its kernel's sum by as
 * much. */
static void bound_plane(const lf_optics *g, int64_t plane, const double *light, double peak, void *user)
{
    const allowance *allowed = user;
    int64_t taps = (int64_t)g->side * g->side;
    double error = allowed->share * peak, faint = LF_FAINT * peak;
    double *to = allowed->bound + plane * lf_plane_taps(g->n, g->side);
    for (int phase = 0; phase < g->n * g->n; phase++) {
        int b = phase / g->n, a = phase % g->n, kernel = 0;
        double sure = 0, doubtful = 0;
        lf_computed_tap(g, b, a, 0, 0, &kernel);
        for (const double *tap = light + kernel * taps; tap < light + (kernel + 1) * taps; tap++) {
            sure += *tap > faint + error ? *tap : 0;
            doubtful += fabs(*tap - faint) <= error ? *tap : 0;
        }
        sure = fmax(sure, faint);
        for (int64_t i = 0; i < taps; i++) {
            double tap = light[lf_computed_tap(g, b, a, (int)(i / g->side), (int)(i % g->side), &kernel)];
            double own = fabs(tap - faint) <= error ? tap + error : error;
            *to++ = tap < faint - error ? 0 : (own + tap * (allowed->share + doubtful / sure)) / sure;
        }
    }
}

/* In float, a phase is out by its size times the roundoff, and the light by as much of its peak. The largest
 * phases are the defocus, the Bessel function's argument, the lenslets' and the travel's. The transforms add
 * a few tens of roundings. */
lks_status lf_psf_bound(const lks_lightfield_optics *o, const double *depths, double declared_roundoff,
                        double *bound)
{
    lf_optics g;
    TRY(lf_make_optics(o, depths, &g));
    double defocus =
        2 * M_PI / o->wavelength * g.deepest * (o->index - sqrt(pow(o->index, 2) - pow(o->aperture, 2)));
    double radians = defocus + g.seen * g.table_density * LF_TABLE_STEP +
                     g.chirp * pow(g.n * LF_OVERSAMPLING / 2.0, 2) - lf_travel_angle(&g, g.half);
    allowance allowed = {.share = (32 + radians) * FLT_EPSILON / 2 + 4 * declared_roundoff};
    allowed.bound = bound;
    return lf_each_lit_plane(o, depths, bound_plane, &allowed);
}
