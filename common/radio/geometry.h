/* Where antennas land on the aperture grid, and with what weights, for the CPU and the GPU alike. Axis 0 is y
 * (north) and axis 1 is x (east). */
#ifndef COMMON_RADIO_GEOMETRY_H
#define COMMON_RADIO_GEOMETRY_H

#include <lockstep/radio.h>
#include <math.h>
#include <stdbool.h>

#ifdef __CUDACC__
#define ON_BOTH_SIDES __host__ __device__ static inline
#else
#define ON_BOTH_SIDES static inline
#endif

/* The options, checked, with their defaults filled in. */
typedef struct {
    int64_t samples, accumulate, images;
    int band, first_channel, channels, average;
    int antennas, polarisations, products;
    int size, support;
    double f0, df;
    const double *frequencies; /* [band], in place of those two; or NULL */
    double step;               /* a pixel, in direction cosines */
    bool remove_autos, flatten, add;
} sky_geometry;

typedef struct {
    const double *positions;
    const float *gains, *taps; /* either may be NULL */
} sky_antennas;

/* The samples of one image; the last may have fewer. */
ON_BOTH_SIDES int64_t sky_samples_in(const sky_geometry *g, int64_t image)
{
    int64_t left = g->samples - image * g->accumulate;
    return left < g->accumulate ? left : g->accumulate;
}

/* Counted in whole planes of the output. `channel` counts from first_channel. */
ON_BOTH_SIDES int64_t sky_plane_of(const sky_geometry *g, int64_t image, int product, int channel)
{
    return (image * g->products + product) * (g->channels / g->average) + channel / g->average;
}

/* Where in the transform an output pixel is: zero is shifted to the middle, and the rows are reversed. */
ON_BOTH_SIDES int64_t sky_transform_index(int size, int row, int column)
{
    return (int64_t)((size - 1 - row + size / 2) % size) * size + (column + size / 2) % size;
}

/* Has it any gain that is not zero? Channels are read in groups, whose loads a GPU overlaps. */
ON_BOTH_SIDES bool sky_in_use(const sky_geometry *g, const sky_antennas *in, int antenna)
{
    int scalars = 2 * g->polarisations;
    bool used = !in->gains;
    for (int first = 0; first < g->band && !used; first = first ? first + 32 : 1)
        for (int f = first; f < (first ? first + 32 : 1) && f < g->band; f++) {
            const float *gain = in->gains + ((int64_t)f * g->antennas + antenna) * scalars;
            used |= (gain[0] != 0) | (gain[1] != 0) | (gain[scalars - 2] != 0) | (gain[scalars - 1] != 0);
        }
    return used;
}

ON_BOTH_SIDES double sky_metres(const sky_antennas *in, int antenna, int axis)
{
    return in->positions[3 * (int64_t)antenna + 1 - axis];
}

/* `f` counts from the start of the band. */
ON_BOTH_SIDES double sky_wavelength(const sky_geometry *g, int f)
{
    return 299792458.0 / (g->frequencies ? g->frequencies[f] : fma((double)f, g->df, g->f0));
}

/* In cells. */
ON_BOTH_SIDES double sky_coordinate(const sky_geometry *g, const sky_antennas *in, const double middle[2],
                                    int f, int antenna, int axis)
{
    return (sky_metres(in, antenna, axis) - middle[axis]) * g->size * g->step / sky_wavelength(g, f) +
           0.5 * g->size;
}

/* Is the coordinate on a grid that has `margin` more cells at each edge? NaN is not. */
ON_BOTH_SIDES bool sky_within(const sky_geometry *g, double coordinate, int margin)
{
    return coordinate >= -margin && coordinate < g->size + margin;
}

/* The integral of sqrt(1 - u^2) S00(5.356 pi/2, u) from 0 to u, up to a constant factor. With u = sin(a) the
 * integrand is a cosine series in 2a, so the integral is a + the sum of b[k] sin(2 (k + 1) a). The terms left
 * out are below 1e-15. */
ON_BOTH_SIDES double sky_prolate_integral(double u)
{
    const double b[] = {0.808436630408864,   0.214365034351609,    0.0504099158300762,  0.00910832625553901,
                        0.00124035242572463, 0.000128741286664007, 1.03864525344001e-5, 6.64951264428e-7,
                        3.4443365648e-8,     1.468775312e-9,       5.2357730e-11,       1.581259e-12,
                        4.0939e-14};
    u = fmin(1.0, fmax(-1.0, u));
    double twice_cosine = 2 - 4 * u * u, sum = 0, earlier = 0;
    for (int k = (int)(sizeof b / sizeof *b) - 1; k >= 0; k--) { /* Clenshaw's recurrence */
        double next = b[k] + twice_cosine * sum - earlier;
        earlier = sum;
        sum = next;
    }
    return asin(u) + sum * 2 * u * sqrt(1 - u * u);
}

/* An antenna's weights along one axis. `kept` has zeros for the cells that are off the grid; `whole`, unless
 * NULL, has them all. */
ON_BOTH_SIDES void sky_taps(const sky_geometry *g, const sky_antennas *in, int f, int antenna, int axis,
                            double coordinate, float *kept, double *whole)
{
    int k = g->support, half = k / 2;
    bool prolate = !in->taps && k > 1;
    const float *given = in->taps ? in->taps + (((int64_t)f * g->antennas + antenna) * 2 + axis) * k : NULL;
    double first = floor(coordinate) - half;
    double cell = sky_wavelength(g, f) / (g->size * g->step) / 5; /* the kernel reaches 5 m */
    double below = prolate ? sky_prolate_integral((first - coordinate) * cell) : 0;
    double total = prolate ? sky_prolate_integral((first + k - coordinate) * cell) - below : 1;
    for (int t = 0; t < k; t++) {
        double above = prolate ? sky_prolate_integral((first + t + 1 - coordinate) * cell) : 0;
        double weight = prolate ? (above - below) / total : given ? given[t] : 1;
        below = above;
        kept[t] = sky_within(g, first + t, 0) ? (float)weight : 0;
        if (whole)
            whole[t] = weight;
    }
}

/* The squared transform of a [support][support] kernel, at one index of the transform. */
ON_BOTH_SIDES double sky_response(const sky_geometry *g, const double *kernel, int64_t index)
{
    int64_t row = index / g->size, column = index % g->size;
    double y = 2 * M_PI * (double)row / g->size, x = 2 * M_PI * (double)column / g->size;
    double cos_y = cos(y), sin_y = sin(y), cos_x = cos(x), sin_x = sin(x), re = 0, im = 0;
    for (int u = g->support - 1; u >= 0; u--) { /* Horner's rule on both axes */
        double row_re = 0, row_im = 0;
        for (int v = g->support - 1; v >= 0; v--) {
            double turned = row_re * cos_x - row_im * sin_x + kernel[u * g->support + v];
            row_im = row_re * sin_x + row_im * cos_x;
            row_re = turned;
        }
        double turned = re * cos_y - im * sin_y + row_re;
        im = re * sin_y + im * cos_y + row_im;
        re = turned;
    }
    return re * re + im * im;
}

ON_BOTH_SIDES float sky_flattening(double response, double peak)
{
    return response > 1e-6 * peak ? (float)(1 / response) : 0;
}

#endif
