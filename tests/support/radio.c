#include "tests/support/radio.h"

#include "common/radio/frequencies.h"
#include "common/random.h"
#include "compare/files/files.h"
#include "fixtures/radio/simulator.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

lks_status correlate_on_cpu(const lks_correlate_options *o, const uint8_t *voltages, int32_t *out)
{
    lks_correlate_cpu *plan = NULL;
    TRY(lks_correlate_cpu_create(o, &plan));
    lks_status status = lks_correlate_cpu_run(plan, voltages, out);
    lks_correlate_cpu_destroy(plan);
    return status;
}

lks_status image_on_cpu(const sky_problem *p, float *image)
{
    lks_sky_image_cpu *plan = NULL;
    TRY(lks_sky_image_cpu_create(&p->options, &plan));
    sky_cpu_use_frequencies(plan, p->frequencies);
    lks_status status = lks_sky_image_cpu_run(plan, p->voltages, p->positions, p->gains, p->taps, image);
    lks_sky_image_cpu_destroy(plan);
    return status;
}

static void *room(int64_t count, size_t size)
{
    return until_the_end(zeroed(count, size));
}

static uint8_t *random_bytes(int64_t count)
{
    uint8_t *bytes = room(count, 1);
    for (int64_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)random_bits(count, i);
    return bytes;
}

static float *random_floats(int64_t count, double lo)
{
    float *values = room(count, sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = (float)(lo + (1 - lo) * random_unit(~count, i));
    return values;
}

sky_problem random_sky(lks_sky_image_options o, unsigned with, double span)
{
    o.size = sizeof o;
    o.f0 = 74e6;
    o.df = o.df != 0 ? o.df : 25000;
    o.resolution = o.resolution != 0 ? o.resolution : 120.0 / (double)o.image_size;
    o.support = GREATER(o.support, 1);
    o.average = GREATER(o.average, 1);
    o.channels = o.channels ? o.channels : o.band - o.first_channel;
    o.accumulate = o.accumulate ? o.accumulate : o.samples;
    int64_t lines = o.band * o.antennas;
    double *positions = room(3 * o.antennas, sizeof *positions);
    simulate_station(o.antennas, span * 3e8 / o.f0 / (o.resolution * M_PI / 180), lines, positions);
    float *gains = with & WITH_GAINS ? random_floats(lines * o.polarisations * 2, -1) : NULL;
    for (int64_t f = 0; gains && o.antennas > 4 && f < o.band; f++) { /* an outrigger that is not in use */
        memset(gains + (f * o.antennas + 3) * o.polarisations * 2, 0, o.polarisations * 2 * sizeof *gains);
        positions[9] = 1e6;
    }
    double *frequencies = with & WITH_FREQUENCIES ? room(o.band, sizeof *frequencies) : NULL;
    for (int64_t f = 0; frequencies && f < o.band; f++)
        frequencies[f] = o.f0 * (0.5 + random_unit(2, f));
    return (sky_problem){o,
                         random_bytes(o.samples * lines * o.polarisations),
                         positions,
                         gains,
                         with & WITH_TAPS ? random_floats(lines * 2 * o.support, -0.3) : NULL,
                         frequencies};
}

int64_t sky_pixels(const lks_sky_image_options *o)
{
    return (o->samples + o->accumulate - 1) / o->accumulate * o->polarisations * o->polarisations *
           (o->channels / o->average) * o->image_size * o->image_size;
}

void assert_image_is_right(const sky_problem *p, const float *image, int64_t samples, const float *other)
{
    const lks_sky_image_options *o = &p->options;
    int64_t pixels = sky_pixels(o), count = LESSER(samples, pixels), *at = room(count, sizeof *at),
            telling = 0;
    double *truth = room(count, sizeof *truth), *bound = room(pixels, sizeof *bound);
    for (int64_t i = 0; i < count; i++)
        at[i] = count == pixels ? i : (int64_t)(random_bits(1, i) % pixels);
    ASSERT_OK(sky_image_oracle(p, count, at, truth));
    ASSERT_OK(sky_image_error_bound(p, 0, bound));
    for (int64_t i = 0; i < count + (other ? pixels : 0); i++) {
        int64_t pixel = i < count ? at[i] : i - count;
        double expected = i < count ? truth[i] : other[pixel], allowed = bound[pixel] * (i < count ? 1 : 2);
        telling += i < count && fabs(expected) > 10 * allowed;
        if (!(fabs(image[pixel] - expected) <= allowed))
            cr_assert_fail("method %d, %" PRId64 " antennas, size %" PRId64 ": pixel %" PRId64
                           " is %g, not %g +- %g",
                           o->method, o->antennas, o->image_size, pixel, image[pixel], expected, allowed);
    }
    cr_assert(telling > count / 4, "%" PRId64 " antennas: the bound is too loose to tell", o->antennas);
}

void assert_correlates_exactly(correlator_fn *correlate)
{
    static const int64_t shapes[][4] = {{1, 1, 1, 1},     {5, 3, 3, 1},    {33, 2, 7, 2},   {64, 2, 8, 2},
                                        {65, 3, 40, 2},   {70, 1, 65, 1},  {300, 2, 72, 2}, {17, 1, 131, 2},
                                        {5000, 2, 16, 1}, {70001, 2, 3, 1}};
    for (size_t s = 0; s < COUNT_OF(shapes); s++) {
        lks_correlate_options o = {sizeof o, shapes[s][0], shapes[s][1], shapes[s][2], shapes[s][3]};
        int64_t m = o.antennas * o.polarisations, count = o.channels * m * m * 2, wrong = 0;
        uint8_t *voltages = random_bytes(o.samples * o.channels * m);
        int32_t *out = room(count, sizeof *out);
        ASSERT_OK(correlate(&o, voltages, out));
        for (int64_t i = 0; i < count; i++)
            wrong += out[i] != correlate_oracle(&o, voltages, i);
        cr_assert(!wrong, "%" PRId64 " of %" PRId64 " are wrong in shape %zu", wrong, count, s);
    }

    /* The longest integration, of -8 - 8i and of 7 - 8i. */
    lks_correlate_options o = {sizeof o, (1 << 24) - 1, 1, 1, 2};
    uint8_t *voltages = room(o.samples, 2);
    for (int64_t i = 0; i < 2 * o.samples; i++)
        voltages[i] = i % 2 ? 0x78 : 0x88;
    int32_t out[8] = {0}, each[8] = {128, 0, 8, -120, 8, 120, 113, 0};
    ASSERT_OK(correlate(&o, voltages, out));
    for (int i = 0; i < 8; i++)
        cr_assert(out[i] == each[i] * o.samples, "sum %d is %d", i, out[i]);
}

void assert_images_every_option(imager_fn *make_image, lks_sky_image_method method)
{
    static const struct {
        lks_sky_image_options options;
        unsigned with;
        double span;
    } skies[] = {
        {{SKY(1, 1, 1, 1, 2)}, 0, 0.5},
        {{SKY(7, 3, 9, 1, 16)}, 0, 0.9},
        {{SKY(5, 2, 10, 2, 16), .remove_autos = 1}, WITH_GAINS, 1.3},
        {{SKY(9, 2, 33, 2, 18), .support = 5}, WITH_GAINS, 1.2},
        {{SKY(4, 2, 11, 2, 2), .support = 5}, WITH_GAINS | WITH_TAPS, 2},
        {{SKY(4, 1, 12, 1, 6), .support = 9, .remove_autos = 1}, WITH_TAPS, 1.5},
        {{SKY(6, 2, 13, 2, 20), .support = 7, .remove_autos = 1, .flatten = 1}, WITH_GAINS, 1.1},
        {{SKY(10, 7, 16, 2, 12), .df = 4e6, .support = 3, .first_channel = 2, .channels = 4, .average = 2,
          .accumulate = 4, .flatten = 1},
         WITH_GAINS | WITH_TAPS,
         1},
        {{SKY(3, 40, 14, 1, 10), .df = -1e6, .support = 3, .average = 20, .accumulate = 1}, WITH_GAINS, 1.4},
        {{SKY(4, 5, 17, 2, 16), .support = 5, .first_channel = 1}, WITH_GAINS | WITH_FREQUENCIES, 0.9},
        {{SKY(3, 1, 70, 2, 8), .support = 9}, WITH_GAINS, 0.1},
        {{SKY(2, 1, 300, 1, 32), .support = 5}, WITH_GAINS, 0.9},
        {{SKY(3, 1, 40, 2, 150), .support = 3}, WITH_GAINS, 1.1},
        {{SKY(3, 1, 15, 1, 24), .support = 7}, 0, 0.8},
        {{SKY(40000, 1, 3, 2, 4), .remove_autos = 1}, WITH_GAINS, 0.9},
    };
    for (size_t i = 0; i < COUNT_OF(skies); i++) {
        sky_problem p = random_sky(skies[i].options, skies[i].with, skies[i].span);
        p.options.method = method;
        int64_t pixels = sky_pixels(&p.options);
        float *image = memset(room(pixels, sizeof *image), 0xFF, pixels * sizeof *image);
        ASSERT_OK(make_image(&p, image));
        assert_image_is_right(&p, image, 2500, NULL);

        p.options.add = 1;
        ASSERT_OK(make_image(&p, image));
        for (int64_t pixel = 0; pixel < pixels; pixel++)
            image[pixel] /= 2;
        assert_image_is_right(&p, image, 200, NULL);
    }
}

/* No two of the sources are mirror images, so a flip, a transposition or a conjugation would lose them. */
void assert_finds_sources(imager_fn *make_image, lks_sky_image_method method)
{
    enum { N = 64 };
    static const int pixels[][2] = {{27, 43}, {20, 25}, {44, 22}}; /* row and column, the brightest first */
    sky_problem p = random_sky((lks_sky_image_options){SKY(300, 2, 96, 2, N), .support = 5, .average = 2,
                                                       .remove_autos = 1, .method = method},
                               0, 0.8);
    double step = 2 * sin(p.options.resolution * M_PI / 360);
    point_source sources[COUNT_OF(pixels)];
    for (int i = 0; i < 3; i++)
        sources[i] = (point_source){(N / 2.0 - pixels[i][1]) * step, (pixels[i][0] - N / 2.0 + 1) * step,
                                    0.8 - 0.25 * i};
    simulation sky = {2, 96, 2, p.options.f0, p.options.df, p.positions, sources, 3, 1};
    simulate_voltages(&sky, 0, 300, (uint8_t *)p.voltages);
    float *image = room(4 * N * N, sizeof *image);
    ASSERT_OK(make_image(&p, image));
    for (float *plane = image; plane < image + 2 * N * N; plane += N * N)
        for (int i = 0; i < 3; i++) {
            int peak = 0;
            for (int pixel = 0; pixel < N * N; pixel++)
                peak = plane[pixel] > plane[peak] ? pixel : peak;
            cr_assert(peak == pixels[i][0] * N + pixels[i][1], "source %d is at row %d, column %d", i,
                      peak / N, peak % N);
            for (int near = 0; near < 9; near++)
                plane[peak + (near / 3 - 1) * N + near % 3 - 1] = 0;
        }
}

void *load_scratch(const char *name, const char *shape)
{
    array a;
    ASSERT_OK(array_load(scratch_path(name), &a));
    cr_assert_str_eq(shape_as_text(&a.shape).text, shape);
    return until_the_end(a.data);
}

void save_scratch(const char *name, lks_type type, lks_shape shape, const void *data)
{
    ASSERT_OK(array_save(scratch_path(name), &(array){type, shape, .data = (void *)data}));
}

double fits_card(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    cr_assert(at && (at - header) % 80 == 0, "no %s", key);
    return strtod(at + 10, NULL);
}
