#include "tests/support/radio.h"

#include "common/radio/geometry.h"
#include "reference/radio/prolate_oracle.h"

#include <string.h>

Test(radio_cpu, correlates_exactly)
{
    assert_correlates_exactly(correlate_on_cpu);
}

Test(radio_cpu, both_methods_image_every_option)
{
    assert_images_every_option(image_on_cpu, LKS_SKY_IMAGE_STAGED);
    assert_images_every_option(image_on_cpu, LKS_SKY_IMAGE_CORRELATE_FIRST);
}

Test(radio_cpu, finds_each_source_at_its_pixel)
{
    assert_finds_sources(image_on_cpu, LKS_SKY_IMAGE_STAGED);
    assert_finds_sources(image_on_cpu, LKS_SKY_IMAGE_CORRELATE_FIRST);
}

/* From SciPy's pro_ang1 and quad, for an antenna 0.3 of the way through a cell of 1.7 m. */
Test(radio_cpu, prolate_taps_are_scipys)
{
    static const double expected[] = {0.0770842307190066, 0.2974301940541032, 0.3952320734181925,
                                      0.20068342819508925, 0.029570073613608343};
    sky_geometry g = {.size = 2, .support = 5, .f0 = 299792458.0 / 1.7, .step = 0.5};
    float kept[5];
    double whole[5], edges[6];
    sky_taps(&g, &(sky_antennas){0}, 0, 0, 0, 1.3, kept, whole);
    prolate_table table;
    prolate_tabulate(&table);
    for (int t = 0; t < 6; t++)
        edges[t] = prolate_integral(&table, (t - 2.3) * 1.7 / 5);
    for (int t = 0; t < 5; t++) {
        cr_assert(fabs(whole[t] - expected[t]) < 1e-13);
        cr_assert(fabs((edges[t + 1] - edges[t]) / (edges[5] - edges[0]) - expected[t]) < 1e-10);
        cr_assert(kept[t] == (t == 1 || t == 2 ? (float)whole[t] : 0));
    }
}

/* One antenna with X = 3 + 4i and Y = 1 - 2i: XY* is -5 + 10i. */
Test(radio_cpu, products_are_in_order_and_flattening_undoes_the_kernel)
{
    sky_problem p = random_sky((lks_sky_image_options){.samples = 1,
                                                       .band = 1,
                                                       .antennas = 1,
                                                       .polarisations = 2,
                                                       .image_size = 8,
                                                       .support = 3,
                                                       .flatten = 1},
                               0, 1);
    p.voltages = (const uint8_t[]){0x34, 0x1E};
    p.taps = (const float[]){0.25F, 0.5F, 0.25F, 0, 1, 0}; /* no response at the highest frequency in y */
    float image[4][8][8], products[] = {25, 5, -5, 10};
    ASSERT_OK(image_on_cpu(&p, &image[0][0][0]));
    for (int i = 0; i < 4 * 8 * 8; i++)
        cr_assert(fabsf(image[i / 64][i / 8 % 8][i % 8] - (i / 8 % 8 == 7 ? 0 : products[i / 64])) < 1e-3F);
}

static sky_problem small_sky(void)
{
    lks_sky_image_options o = {.samples = 2, .band = 4, .antennas = 4, .polarisations = 2, .image_size = 16};
    return random_sky(o, WITH_GAINS | WITH_TAPS, 0.5);
}

static lks_status survey(const sky_problem *p, int64_t *off_grid)
{
    return lks_sky_image_survey(&p->options, p->positions, p->gains, p->taps, off_grid);
}

Test(radio_cpu, survey_counts_antennas_that_lose_a_cell)
{
    sky_problem p = small_sky(); /* a cell is 1.936 m */
    int64_t off_grid = -1;
    p.positions = (const double[]){-14.5, 0, 0, 14.5, 0, 0, 0, 1, 0, 0, -1, 0};
    p.taps = NULL;
    ASSERT_OK(survey(&p, &off_grid));
    cr_assert(off_grid == 0);
    p.options.support = 3;
    ASSERT_OK(survey(&p, &off_grid));
    cr_assert(off_grid == 2);
    p.options.support = 1;
    p.options.df = 3e6; /* only the last channel is too wide */
    ASSERT_OK(survey(&p, &off_grid));
    cr_assert(off_grid == 2);
    p.positions = (const double[]){-99, 0, 0, 99, 0, 0, 0, 99, 0, 0, -99, 0};
    ASSERT_FAILS(survey(&p, NULL), LKS_ERROR_ARGUMENT, "no antenna is on the grid");
}

Test(radio_cpu, refuses_values_that_are_not_finite)
{
    float image[4 * 4 * 16 * 16];
    sky_problem p = small_sky();
    ((double *)p.positions)[8] = NAN;
    ASSERT_FAILS(image_on_cpu(&p, image), LKS_ERROR_ARGUMENT, "a position of antenna 2 is nan");
    p = small_sky();
    ((float *)p.gains)[(2 * 4 + 3) * 4 + 1] = INFINITY;
    ASSERT_FAILS(image_on_cpu(&p, image), LKS_ERROR_ARGUMENT, "a gain of antenna 3 in channel 2 is inf");
    memset((float *)p.gains, 0, sizeof(float[4][4][4]));
    ASSERT_FAILS(image_on_cpu(&p, image), LKS_ERROR_ARGUMENT, "every gain is zero");
    ((float *)p.taps)[3] = NAN;
    ASSERT_FAILS(image_on_cpu(&p, image), LKS_ERROR_ARGUMENT, "a tap of antenna 1 in channel 0");
    p.positions = NULL;
    ASSERT_FAILS(image_on_cpu(&p, image), LKS_ERROR_ARGUMENT, "positions is NULL");
}

#define ASSERT_REFUSES(field, value, words)                                                                  \
    do {                                                                                                     \
        sky_problem p = small_sky();                                                                         \
        p.options.field = value;                                                                             \
        ASSERT_FAILS(survey(&p, NULL), LKS_ERROR_ARGUMENT, words);                                           \
    } while (0)

Test(radio_cpu, refuses_bad_options)
{
    ASSERT_REFUSES(image_size, 15, "must be even");
    ASSERT_REFUSES(support, 4, "must be odd");
    ASSERT_REFUSES(polarisations, 3, "polarisations is 3");
    ASSERT_REFUSES(average, 3, "does not divide the 4 channels");
    ASSERT_REFUSES(first_channel, 1, "channels is 4; it must be from 1 to 3");
    ASSERT_REFUSES(resolution, NAN, "resolution is nan");
    ASSERT_REFUSES(df, -30e6, "must lie above 0");
    ASSERT_REFUSES(samples, INT64_MAX, "samples is");
    lks_correlate_options o = {sizeof o, 1 << 24, 1, 1, 1};
    ASSERT_FAILS(correlate_on_cpu(&o, NULL, NULL), LKS_ERROR_ARGUMENT, "could overflow");
}
