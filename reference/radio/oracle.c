#include "reference/radio/oracle.h"

#include "common/status.h"
#include "reference/radio/station_oracle.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

static double nibble(int bits)
{
    return bits - 2 * (bits & 8);
}

static double complex sample(uint8_t byte)
{
    return nibble(byte / 16) + nibble(byte % 16) * I;
}

double correlate_oracle(const lks_correlate_options *o, const uint8_t *voltages, int64_t position)
{
    int64_t m = o->antennas * o->polarisations, j = position / 2 % m, i = position / 2 / m % m;
    const uint8_t *v = voltages + position / 2 / m / m * m;
    double complex sum = 0;
    for (int64_t t = 0; t < o->samples; t++, v += o->channels * m)
        sum += sample(v[i]) * conj(sample(v[j]));
    return position % 2 ? cimag(sum) : creal(sum);
}

/* A plane of the output: its samples, the polarisations that it multiplies, and its first channel. */
typedef struct {
    int64_t first, end, pols[2], channel;
    bool imaginary;
} plane;

static plane plane_at(const lks_sky_image_options *o, int64_t index)
{
    int64_t groups = o->channels / o->average, products = o->polarisations * o->polarisations;
    int64_t product = index / groups % products, first = index / groups / products * o->accumulate;
    return (plane){first,
                   LESSER(first + o->accumulate, o->samples),
                   {product == 1, product > 0},
                   index % groups * o->average,
                   product == 3};
}

/* The output's pixel as j size + i. */
static int64_t frequency_of(int64_t n, int64_t pixel)
{
    return (n - 1 - pixel / n + n / 2) % n * n + (pixel % n + n / 2) % n;
}

/* The transform of an antenna's cells along one axis. */
static double complex beam(const oracle_station *s, int64_t line, int64_t frequency)
{
    double complex sum = 0;
    for (int64_t t = 0, cell = s->first_cell[line], n = s->o->image_size; t < s->o->support; t++, cell++)
        if (cell >= 0 && cell < n)
            sum += s->taps[line * s->o->support + t] * s->turns[(int)(cell * frequency) % (int)n];
    return sum;
}

static const uint8_t *voltages_at(const oracle_station *s, int64_t t, int64_t channel)
{
    return s->of->voltages +
           (t * s->o->band + s->o->first_channel + channel) * s->o->antennas * s->o->polarisations;
}

/* For one sample: the sum of weight x voltage over the antennas in each of the plane's polarisations, and the
 * product of the two. `decoded` holds sample() of each byte. */
static double complex product_of_fields(const lks_sky_image_options *o, const plane *p, const uint8_t *v,
                                        const double complex *decoded, const double complex *weights)
{
    double re[2] = {0, 0}, im[2] = {0, 0};
    int sides = p->pols[0] == p->pols[1] ? 1 : 2;
    for (int side = 0; side < sides; side++)
        for (int64_t a = 0; a < o->antennas; a++) {
            double complex w = weights[2 * a + side], x = decoded[v[a * o->polarisations + p->pols[side]]];
            re[side] += creal(w) * creal(x) - cimag(w) * cimag(x);
            im[side] += creal(w) * cimag(x) + cimag(w) * creal(x);
        }
    return (re[0] + im[0] * I) * (re[sides - 1] - im[sides - 1] * I);
}

/* `weights` has room for two for each antenna. */
static double channel_pixel(const oracle_station *s, const plane *p, int64_t channel, int64_t frequency,
                            const double complex *decoded, double complex *weights)
{
    const lks_sky_image_options *o = s->o;
    int64_t n = o->image_size;
    double complex sum = 0;
    for (int64_t a = 0, line = channel * o->antennas * 2; a < o->antennas; a++, line += 2) {
        double complex both = beam(s, line, frequency / n) * beam(s, line + 1, frequency % n), own = 0;
        for (int side = 0; side < 2; side++)
            weights[2 * a + side] = both * gain_of(s->of, o->first_channel + channel, a, p->pols[side]);
        for (int64_t t = p->first; t < p->end && o->remove_autos; t++) {
            const uint8_t *v = voltages_at(s, t, channel) + a * o->polarisations;
            own += decoded[v[p->pols[0]]] * conj(decoded[v[p->pols[1]]]);
        }
        sum -= weights[2 * a] * conj(weights[2 * a + 1]) * own;
    }
    for (int64_t t = p->first; t < p->end; t++)
        sum += product_of_fields(o, p, voltages_at(s, t, channel), decoded, weights);
    return (p->imaginary ? cimag(sum) : creal(sum)) *
           (s->flattening ? s->flattening[channel * n * n + frequency] : 1);
}

lks_status sky_image_oracle(const sky_problem *p, int64_t count, const int64_t *positions, double *values)
{
    oracle_station s;
    TRY(oracle_station_init(&s, p));
    int64_t n = s.o->image_size;
    bool short_of_memory = false;
    double complex decoded[UINT8_MAX + 1];
    for (int byte = 0; byte <= UINT8_MAX; byte++)
        decoded[byte] = sample((uint8_t)byte);
#pragma omp parallel reduction(|| : short_of_memory)
    {
        double complex *weights = calloc(2 * s.o->antennas, sizeof *weights);
        short_of_memory = !weights;
#pragma omp for
        for (int64_t i = 0; i < count; i++) {
            plane at = plane_at(s.o, positions[i] / (n * n));
            values[i] = 0;
            for (int64_t channel = at.channel; weights && channel < at.channel + s.o->average; channel++)
                values[i] += channel_pixel(&s, &at, channel, frequency_of(n, positions[i] % (n * n)), decoded,
                                           weights);
        }
        free(weights);
    }
    oracle_station_free(&s);
    return short_of_memory ? out_of_memory("the sky image's oracle") : success();
}

/* The sum over antennas of |gain| |taps_y|_1 |taps_x|_1 |v|_2, of the taps that land on the grid. */
static double amplitude(const oracle_station *s, const plane *p, int64_t channel, int64_t pol)
{
    double sum = 0;
    for (int64_t a = 0, k = s->o->support; a < s->o->antennas; a++) {
        double power = 0, spread[2] = {0, 0};
        for (int64_t t = p->first; t < p->end; t++) {
            double complex v = sample(voltages_at(s, t, channel)[a * s->o->polarisations + pol]);
            power += creal(v) * creal(v) + cimag(v) * cimag(v);
        }
        for (int64_t t = 0, line = (channel * s->o->antennas + a) * 2; t < 2 * k; t++) {
            int64_t cell = s->first_cell[line + t / k] + t % k;
            spread[t / k] += cell >= 0 && cell < s->o->image_size ? fabs(s->taps[line * k + t]) : 0;
        }
        sum +=
            cabs(gain_of(s->of, s->o->first_channel + channel, a, pol)) * spread[0] * spread[1] * sqrt(power);
    }
    return sum;
}

/* The most antennas whose kernels overlap one antenna's, or NaN for want of memory. Antennas are counted by
 * their first cell, on a grid with a margin: that cell may lie a kernel's width outside, and its neighbours
 * as far again. */
static double crowding(const oracle_station *s, int64_t channel)
{
    const int64_t *cells = s->first_cell + channel * s->o->antennas * 2;
    int64_t k = s->o->support, side = s->o->image_size + 4 * k, most = 0;
    int64_t *counts = calloc(side * side, sizeof *counts);
    if (!counts)
        return NAN;
    int64_t *origin = counts + 2 * k * (side + 1);
    for (int64_t a = 0; a < s->o->antennas; a++)
        origin[cells[2 * a] * side + cells[2 * a + 1]]++;
    for (int64_t a = 0; a < s->o->antennas; a++) {
        int64_t near = 0;
        for (int64_t y = cells[2 * a] - k + 1; y < cells[2 * a] + k; y++)
            for (int64_t x = cells[2 * a + 1] - k + 1; x < cells[2 * a + 1] + k; x++)
                near += origin[y * side + x];
        most = GREATER(most, near);
    }
    free(counts);
    return (double)most;
}

/* A pixel is a sum over pairs of antennas, and by Cauchy and Schwarz the magnitudes of its terms add up to at
 * most the product of the two polarisations' amplitudes; a lone point source reaches that. Whichever method
 * is used, a term is rounded about 12 times for gains and taps, 2 support times where kernels are correlated,
 * 4 log2(size) times in the FFTs, and once for each channel averaged. In gridding, a cell that sums n of the
 * antennas^2 pairs is off by sqrt(n) roundings of its share, and n is at most antennas x crowding: over all
 * cells that makes `crowding` roundings more. Sums over time are taken to be exact, or nearly. */
lks_status sky_image_error_bound(const sky_problem *p, double roundoff, double *bound)
{
    oracle_station s;
    TRY(oracle_station_init(&s, p));
    const lks_sky_image_options *o = s.o;
    int64_t n = o->image_size, images = (o->samples + o->accumulate - 1) / o->accumulate;
    int64_t planes = images * o->polarisations * o->polarisations * (o->channels / o->average);
    double lowest = crowding(&s, 0), highest = crowding(&s, o->channels - 1);
    if (isnan(lowest + highest)) {
        oracle_station_free(&s);
        return out_of_memory("the sky image's oracle");
    }
    double roundings =
        (double)(12 + 2 * o->support + o->average) + 4 * log2((double)n) + fmax(lowest, highest);
#pragma omp parallel for
    for (int64_t index = 0; index < planes; index++) {
        plane at = plane_at(o, index);
        double *to = bound + index * n * n;
        for (int64_t pixel = 0; pixel < n * n; pixel++)
            to[pixel] = FLT_MIN * (double)(o->antennas * o->antennas);
        for (int64_t channel = at.channel; channel < at.channel + o->average; channel++) {
            double error = roundings * fmax(roundoff, FLT_EPSILON / 2) *
                           amplitude(&s, &at, channel, at.pols[0]) * amplitude(&s, &at, channel, at.pols[1]);
            for (int64_t pixel = 0; pixel < n * n; pixel++)
                to[pixel] +=
                    error * (s.flattening ? s.flattening[channel * n * n + frequency_of(n, pixel)] : 1);
        }
    }
    oracle_station_free(&s);
    return success();
}
