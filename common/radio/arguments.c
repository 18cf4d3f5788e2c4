#include "common/radio/arguments.h"

#include "common/options.h"
#include "common/status.h"

#include <inttypes.h>

enum { MOST_CHANNELS = 1 << 24, MOST_ANTENNAS = 1 << 20, LARGEST_IMAGE = 1 << 13, WIDEST_SUPPORT = 255 };

static lks_status check_range(const char *name, int64_t value, int64_t lo, int64_t hi)
{
    if (value < lo || value > hi)
        return bad_input("%s is %" PRId64 "; it must be from %" PRId64 " to %" PRId64, name, value, lo, hi);
    return success();
}

static lks_status check_voltages(int64_t samples, const char *band_name, int64_t band, int64_t antennas,
                                 int64_t polarisations)
{
    TRY(check_range(band_name, band, 1, MOST_CHANNELS));
    TRY(check_range("antennas", antennas, 1, MOST_ANTENNAS));
    TRY(check_range("polarisations", polarisations, 1, 2));
    return check_range("samples", samples, 1, INT64_MAX / 2 / (band * antennas * polarisations));
}

static lks_status check_pointer(const char *name, const void *data, size_t alignment, bool optional)
{
    if ((!data && !optional) || (uintptr_t)data % alignment)
        return bad_input("%s is NULL or not aligned to its elements", name);
    return success();
}

lks_status correlate_check_options(const lks_correlate_options *o)
{
    if (o->samples > CORRELATE_MOST_SAMPLES)
        return bad_input("an integration of %" PRId64 " samples could overflow 32 bits; the most is %d",
                         o->samples, CORRELATE_MOST_SAMPLES);
    TRY(check_voltages(o->samples, "channels", o->channels, o->antennas, o->polarisations));
    int64_t inputs = o->antennas * o->polarisations;
    return o->channels > INT64_MAX / 8 / inputs / inputs ? bad_input("the size of visibilities overflows")
                                                         : success();
}

lks_status correlate_check_operands(const uint8_t *voltages, const int32_t *visibilities)
{
    TRY(check_pointer("voltages", voltages, 1, false));
    return check_pointer("visibilities", visibilities, sizeof *visibilities, false);
}

static lks_status check_channels(const lks_sky_image_options *o, sky_geometry *g)
{
    TRY(check_range("first_channel", o->first_channel, 0, o->band - 1));
    int64_t channels = o->channels ? o->channels : o->band - o->first_channel;
    int64_t average = o->average ? o->average : 1;
    TRY(check_range("channels", channels, 1, o->band - o->first_channel));
    if (average < 1 || channels % average)
        return bad_input("average is %" PRId64 ", which does not divide the %" PRId64 " channels", average,
                         channels);
    double last = o->f0 + (double)(o->band - 1) * o->df;
    if (!(o->f0 > 0 && last > 0 && isfinite(last)))
        return bad_input("f0 and df put the band at %g to %g Hz; it must lie above 0", o->f0, last);
    g->first_channel = (int)o->first_channel;
    g->channels = (int)channels;
    g->average = (int)average;
    return success();
}

lks_status sky_check_options(const lks_sky_image_options *o, sky_geometry *g)
{
    TRY(check_voltages(o->samples, "band", o->band, o->antennas, o->polarisations));
    int64_t support = o->support ? o->support : 1;
    TRY(check_range("the image's size", o->image_size, 2, LARGEST_IMAGE));
    TRY(check_range("support", support, 1, WIDEST_SUPPORT));
    TRY(check_range("accumulate", o->accumulate, 0, INT64_MAX));
    if (o->image_size % 2)
        return bad_input("the image's size is %" PRId64 "; it must be even", o->image_size);
    if (support % 2 == 0)
        return bad_input("support is %" PRId64 "; it must be odd", support);
    if (!(o->resolution > 0 && o->resolution <= 180))
        return bad_input("resolution is %g; it must be above 0 and at most 180 degrees", o->resolution);
    if ((unsigned)o->method > LKS_SKY_IMAGE_CORRELATE_FIRST)
        return bad_input("method %d is unknown", (int)o->method);
    int64_t accumulate = o->accumulate ? LESSER(o->accumulate, o->samples) : o->samples;
    *g = (sky_geometry){.samples = o->samples,
                        .accumulate = accumulate,
                        .images = (o->samples + accumulate - 1) / accumulate,
                        .band = (int)o->band,
                        .antennas = (int)o->antennas,
                        .polarisations = (int)o->polarisations,
                        .products = (int)(o->polarisations * o->polarisations),
                        .size = (int)o->image_size,
                        .support = (int)support,
                        .f0 = o->f0,
                        .df = o->df,
                        .step = 2 * sin(o->resolution * (M_PI / 180) / 2),
                        .remove_autos = o->remove_autos != 0,
                        .flatten = o->flatten != 0,
                        .add = o->add != 0};
    TRY(check_channels(o, g));
    return g->images > INT64_MAX / 16 / g->channels / g->size / g->size
               ? bad_input("the size of image overflows")
               : success();
}

static lks_status check_antenna_pointers(const sky_antennas *in)
{
    TRY(check_pointer("positions", in->positions, sizeof(double), false));
    TRY(check_pointer("gains", in->gains, sizeof(float), true));
    return check_pointer("taps", in->taps, sizeof(float), true);
}

lks_status sky_check_operands(const uint8_t *voltages, const sky_antennas *in, const float *image)
{
    TRY(check_pointer("voltages", voltages, 1, false));
    TRY(check_pointer("image", image, sizeof *image, false));
    return check_antenna_pointers(in);
}

static lks_status check_finite(const sky_geometry *g, const char *what, const float *values, int64_t each)
{
    for (int64_t i = 0; values && i < (int64_t)g->band * g->antennas * each; i++)
        if (!isfinite(values[i]))
            return bad_input("a %s of antenna %" PRId64 " in channel %" PRId64 " is %g; it must be finite",
                             what, i / each % g->antennas, i / each / g->antennas, values[i]);
    return success();
}

static lks_status find_middle(const sky_geometry *g, const sky_antennas *in, double middle[2])
{
    double lo[2] = {INFINITY, INFINITY}, hi[2] = {-INFINITY, -INFINITY};
    for (int a = 0; a < g->antennas; a++) {
        for (int i = 3 * a; i < 3 * a + 3; i++)
            if (!isfinite(in->positions[i]))
                return bad_input("a position of antenna %d is %g; it must be finite", a, in->positions[i]);
        for (int axis = 0, axes = sky_in_use(g, in, a) ? 2 : 0; axis < axes; axis++) {
            lo[axis] = fmin(lo[axis], sky_metres(in, a, axis));
            hi[axis] = fmax(hi[axis], sky_metres(in, a, axis));
        }
    }
    middle[0] = (lo[0] + hi[0]) / 2;
    middle[1] = (lo[1] + hi[1]) / 2;
    return lo[0] > hi[0] ? bad_input("every gain is zero, so no antenna is on the grid") : success();
}

/* Of the imaged channels, those of the lowest and the highest frequency. */
static lks_status find_ends(const sky_geometry *g, int ends[2])
{
    ends[0] = ends[1] = g->first_channel;
    for (int f = g->first_channel; f < g->first_channel + g->channels; f++) {
        if (g->frequencies && !(g->frequencies[f] > 0 && isfinite(g->frequencies[f])))
            return bad_input("the frequency of channel %d is %g Hz; it must be above 0", f,
                             g->frequencies[f]);
        ends[0] = sky_wavelength(g, f) > sky_wavelength(g, ends[0]) ? f : ends[0];
        ends[1] = sky_wavelength(g, f) < sky_wavelength(g, ends[1]) ? f : ends[1];
    }
    return success();
}

lks_status sky_survey(const sky_geometry *g, const sky_antennas *in, double middle[2], int64_t *off_grid)
{
    TRY(check_finite(g, "gain", in->gains, 2 * g->polarisations));
    TRY(check_finite(g, "tap", in->taps, 2 * g->support));
    TRY(find_middle(g, in, middle));
    /* Distance from the middle grows with frequency, so the band's ends bound the other channels. */
    int ends[2], half = g->support / 2;
    TRY(find_ends(g, ends));
    bool any = false;
    *off_grid = 0;
    for (int a = 0; a < g->antennas; a++) {
        bool whole = true;
        for (int end = 0, count = sky_in_use(g, in, a) ? 2 : 0; end < count; end++) {
            double y = sky_coordinate(g, in, middle, ends[end], a, 0);
            double x = sky_coordinate(g, in, middle, ends[end], a, 1);
            whole = whole && sky_within(g, y, -half) && sky_within(g, x, -half);
            any = any || (sky_within(g, y, half) && sky_within(g, x, half));
        }
        *off_grid += !whole;
    }
    if (!any)
        return bad_input("no antenna is on the grid, which is %.4g m wide; a finer resolution widens it",
                         sky_wavelength(g, ends[0]) / g->step);
    return success();
}

lks_status lks_sky_image_survey(const lks_sky_image_options *options, const double *positions,
                                const float *gains, const float *taps, int64_t *off_grid)
{
    TAKE_OPTIONS(lks_sky_image_options, options);
    sky_geometry g;
    sky_antennas in = {positions, gains, taps};
    double middle[2];
    int64_t unwanted = 0;
    TRY(sky_check_options(options, &g));
    TRY(check_antenna_pointers(&in));
    return sky_survey(&g, &in, middle, off_grid ? off_grid : &unwanted);
}
