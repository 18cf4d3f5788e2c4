#include "reference/radio/station_oracle.h"

#include "common/status.h"
#include "reference/radio/prolate_oracle.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

static bool has_gain(const sky_problem *p, int64_t antenna)
{
    for (int64_t i = 0; i < p->options.band * p->options.polarisations; i++)
        if (gain_of(p, i / p->options.polarisations, antenna, i % p->options.polarisations) != 0)
            return true;
    return false;
}

static double middle_of(const sky_problem *p, int axis)
{
    double lo = INFINITY, hi = -INFINITY;
    for (int64_t a = 0; a < p->options.antennas; a++)
        if (has_gain(p, a)) {
            lo = fmin(lo, p->positions[3 * a + 1 - axis]);
            hi = fmax(hi, p->positions[3 * a + 1 - axis]);
        }
    return (lo + hi) / 2;
}

/* Says whether the antenna is in use: it has a gain, and reaches the grid. */
static bool place(oracle_station *s, const prolate_table *prolate, const double *middle, int64_t channel,
                  int64_t a)
{
    const lks_sky_image_options *o = s->o;
    int64_t k = o->support, half = (k - 1) / 2, f = o->first_channel + channel;
    double n = (double)o->image_size, step = 2 * sin(o->resolution * (M_PI / 180) / 2), at[2];
    double frequency = s->of->frequencies ? s->of->frequencies[f] : o->f0 + (double)f * o->df;
    double wavelength = 299792458.0 / frequency, cell = wavelength / (n * step);
    for (int axis = 0; axis < 2; axis++) {
        at[axis] = (s->of->positions[3 * a + 1 - axis] - middle[axis]) * n * step / wavelength + n / 2;
        if (!(floor(at[axis]) + (double)half >= 0 && floor(at[axis]) - (double)half < n &&
              has_gain(s->of, a)))
            return false;
    }
    for (int axis = 0; axis < 2; axis++) {
        int64_t line = (channel * o->antennas + a) * 2 + axis;
        double *taps = s->taps + line * k, total = 0;
        s->first_cell[line] = (int64_t)floor(at[axis]) - half;
        for (int64_t t = 0; t < k; t++) {
            double edge = (double)(s->first_cell[line] + t) - at[axis];
            taps[t] =
                prolate_integral(prolate, (edge + 1) * cell / 5) - prolate_integral(prolate, edge * cell / 5);
            total += taps[t];
        }
        for (int64_t t = 0; t < k; t++)
            taps[t] = s->of->taps ? s->of->taps[((f * o->antennas + a) * 2 + axis) * k + t] : taps[t] / total;
    }
    return true;
}

static void flatten(oracle_station *s, int64_t channel, int64_t in_use)
{
    int64_t n = s->o->image_size, k = s->o->support;
    double *response = s->flattening + channel * n * n, mean[k * k], peak = 0;
    for (int64_t cell = 0; cell < k * k; cell++) {
        const double *taps = s->taps + channel * s->o->antennas * 2 * k;
        mean[cell] = 0;
        for (int64_t a = 0; a < s->o->antennas; a++, taps += 2 * k)
            mean[cell] += taps[cell / k] * taps[k + cell % k] / (double)GREATER(in_use, 1);
    }
    for (int64_t pixel = 0; pixel < n * n; pixel++) {
        double complex sum = 0;
        for (int64_t cell = 0; cell < k * k; cell++)
            sum += mean[cell] * s->turns[(cell / k * (pixel / n) + cell % k * (pixel % n)) % n];
        response[pixel] = creal(sum * conj(sum));
        peak = fmax(peak, response[pixel]);
    }
    for (int64_t pixel = 0; pixel < n * n; pixel++)
        response[pixel] = response[pixel] > 1e-6 * peak ? 1 / response[pixel] : 0;
}

void oracle_station_free(oracle_station *s)
{
    free(s->turns);
    free(s->first_cell);
    free(s->taps);
    free(s->flattening);
}

lks_status oracle_station_init(oracle_station *s, const sky_problem *p)
{
    const lks_sky_image_options *o = &p->options;
    int64_t n = o->image_size, lines = o->channels * o->antennas * 2;
    *s = (oracle_station){p,
                          o,
                          calloc(n, sizeof *s->turns),
                          calloc(lines, sizeof *s->first_cell),
                          calloc(lines * o->support, sizeof *s->taps),
                          o->flatten ? calloc(o->channels * n * n, sizeof *s->flattening) : NULL};
    if (!s->turns || !s->first_cell || !s->taps || (o->flatten && !s->flattening)) {
        oracle_station_free(s);
        return out_of_memory("the sky image's oracle");
    }
    for (int64_t i = 0; i < n; i++)
        s->turns[i] = cexp(2 * M_PI * I * (double)i / (double)n);
    prolate_table prolate;
    prolate_tabulate(&prolate);
    double middle[] = {middle_of(p, 0), middle_of(p, 1)};
    for (int64_t channel = 0; channel < o->channels; channel++) {
        int64_t in_use = 0;
        for (int64_t a = 0; a < o->antennas; a++)
            in_use += place(s, &prolate, middle, channel, a);
        if (s->flattening)
            flatten(s, channel, in_use);
    }
    return success();
}
