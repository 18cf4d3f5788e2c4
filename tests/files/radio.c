/* `lockstep run` on captures and station files, as a user types it. */
#include "tests/support/radio.h"
#include "tests/support/captures.h"

#include "compare/files/files.h"
#include "compare/files/radio/sky_files.h"
#include "fixtures/radio/simulator.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLES = 50, CHANNELS = 24, STANDS = 40, N = 32, ROW = 21, COLUMN = 9 };

#define RUN "cd $SCRATCH && lockstep run "
#define IMAGE RUN "sky-image positions=ssmif.txt size=32 resolution=2 "

/* Saves capture.dat, of one source, and ssmif.txt, whose last stand is an outrigger. */
static sky_problem observe(void)
{
    lks_sky_image_options o = {SKY(SAMPLES, CHANNELS, STANDS, 2, N), .resolution = 2};
    sky_problem p = random_sky(o, 0, 0.7);
    double *positions = (double *)p.positions, step = 2 * sin(M_PI / 180);
    p.options.f0 = CAPTURE_FIRST_CHANNEL * 25000.0;
    positions[3 * (STANDS - 1)] = -400;
    float *gains = until_the_end(zeroed(CHANNELS * STANDS * 4, sizeof *gains));
    for (int i = 0; i < CHANNELS * STANDS * 2; i++)
        gains[2 * i] = i / 2 % STANDS < STANDS - 1;
    p.gains = gains;

    point_source source = {(N / 2.0 - COLUMN) * step, (ROW - N / 2.0 + 1) * step, 0.5};
    simulate_voltages(&(simulation){CHANNELS, STANDS, 2, p.options.f0, 25000, positions, &source, 1, 2}, 0,
                      SAMPLES, (uint8_t *)p.voltages);
    test_capture c = random_capture((test_capture){
        .samples = SAMPLES, .blocks = CHANNELS / 12, .stands = STANDS, .voltages = (uint8_t *)p.voltages});
    save_capture(&c, "capture.dat");
    char *text = text_of("GEO_N +34.348358\nGEO_E -106.885783\nN_STD %d\n", STANDS);
    for (int i = 0; i < 3 * STANDS; i++)
        text_add(&text, "STD_L%c[%d] %.17g\n", "XYZ"[i % 3], i / 3 + 1, positions[i]);
    write_scratch("ssmif.txt", until_the_end(text));
    return p;
}

static void *load(const char *name, const char *shape)
{
    array a;
    ASSERT_OK(array_load(scratch_path(name), &a));
    cr_assert_str_eq(shape_as_text(&a.shape).text, shape);
    return until_the_end(a.data);
}

static void save(const char *name, lks_type type, lks_shape shape, const void *data)
{
    ASSERT_OK(array_save(scratch_path(name), &(array){type, shape, .data = (void *)data}));
}

Test(radio_run, images_a_capture_without_its_outrigger)
{
    sky_problem p = observe();
    const char *output = shell_exits(0, IMAGE "voltages=capture.dat image=sky.npy");
    assert_has(output, "zero gain for 1 outrigger, far from the rest: stand 40");
    assert_lacks(output, "off the grid");
    assert_image_is_right(&p, load("sky.npy", "4x24x32x32"), 1000, NULL);
}

Test(radio_run, streams_a_pipe_in_parts)
{
    sky_problem p = observe();
    shell_exits(0, "cat $SCRATCH/capture.dat | (" IMAGE "voltages=- image=sum.npy --part 7)");
    assert_image_is_right(&p, load("sum.npy", "4x24x32x32"), 1000, NULL);

    const char *output =
        shell_exits(0, "cat $SCRATCH/capture.dat | (" IMAGE "voltages=- image=film.npy --part 16 "
                       "accumulate=8 first_channel=4 average=5 support=3 autos=remove)");
    assert_has(output, "the last image has only 2 samples");
    lks_sky_image_options *o = &p.options;
    o->accumulate = 8, o->first_channel = 4, o->channels = 20, o->average = 5, o->support = 3,
    o->remove_autos = 1;
    assert_image_is_right(&p, load("film.npy", "7x4x4x32x32"), 1000, NULL);
}

Test(radio_run, takes_gains_and_taps_from_files)
{
    sky_problem p = random_sky(
        (lks_sky_image_options){SKY(6, 5, 12, 2, 16), .support = 3, .resolution = 4, .channels = 2},
        WITH_GAINS | WITH_TAPS, 1.4);
    save("v.npy", LKS_U8, LKS_SHAPE(6, 5, 12, 2), p.voltages);
    save("p.npy", LKS_F64, LKS_SHAPE(12, 3), p.positions);
    save("g.npy", LKS_C64, LKS_SHAPE(5, 12, 2), p.gains);
    save("t.npy", LKS_F32, LKS_SHAPE(5, 12, 2, 3), p.taps);
    const char *command =
        RUN "sky-image voltages=v.npy positions=p.npy gains=g.npy taps=t.npy f0=74e6 size=16 "
            "resolution=4 channels=2 image=sky.npy";
    assert_has(shell_exits(0, "%s", command), "of 12 antennas are off the grid");
    assert_image_is_right(&p, load("sky.npy", "4x2x16x16"), 1000, NULL);

    ((float *)p.gains)[5] = NAN;
    save("g.npy", LKS_C64, LKS_SHAPE(5, 12, 2), p.gains);
    assert_has(shell_exits(2, "%s", command), "a gain of antenna 1 in channel 0 is nan");
    save("g.npy", LKS_C64, LKS_SHAPE(4, 12, 2), p.gains);
    assert_has(shell_exits(2, "%s", command), "gains is 4x12x2");
    save("p.npy", LKS_F64, LKS_SHAPE(11, 3), p.positions);
    assert_has(shell_exits(2, "%s", command), "positions has 11 antennas, but voltages has 12");
    save("v.npy", LKS_I8, LKS_SHAPE(6, 5, 12, 2), p.voltages);
    assert_has(shell_exits(2, "%s", command), "it must be u8");
}

Test(radio_run, correlates_a_capture_and_counts_its_losses)
{
    sky_problem p = observe();
    lks_correlate_options o = {sizeof o, SAMPLES - 1, CHANNELS, STANDS, 2};
    const char *output = shell_exits(0, "head -c -1900 $SCRATCH/capture.dat | (" RUN
                                        "correlate voltages=- visibilities=v.npy --part 16)");
    assert_has(output, "1 part frame at the end ignored");
    const int32_t *v = load("v.npy", "24x80x80x2");
    for (int i = 0; i < 24 * 80 * 80 * 2; i += 997)
        cr_assert(v[i] == correlate_oracle(&o, p.voltages, i));
    assert_has(shell_exits(2, RUN "correlate voltages=ssmif.txt visibilities=v.npy"), "no valid frame");
    assert_has(shell_exits(2, "lockstep check correlate samples=16777216"), "could overflow");
}

static double card(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    cr_assert(at && (at - header) % 80 == 0, "no %s", key);
    return strtod(at + 10, NULL);
}

Test(radio_run, fits_points_at_the_zenith)
{
    if (!sky_fits_open)
        cr_skip_test("this build has no CFITSIO");
    observe();
    shell_exits(0, "cat $SCRATCH/capture.dat | (" IMAGE
                   "voltages=- accumulate=25 average=12 'image=[sky].fits' --part 25)");
    const char *fits = read_whole(scratch_path("[sky].fits"));
    assert_has(fits, "CTYPE1  = 'RA---SIN'");
    assert_has(fits, "DATE-OBS= '2023-11-14T22:13:20.000000'");
    cr_assert(card(fits, "NAXIS3 ") == 2 && card(fits, "NAXIS4 ") == 4 && card(fits, "NAXIS5 ") == 2);
    cr_assert(card(fits, "CRPIX1 ") == 17 && card(fits, "CRPIX2 ") == 16);
    cr_assert(card(fits, "CDELT1 ") == -2 && card(fits, "CDELT2 ") == 2 && card(fits, "CDELT5 ") == 0.001);
    cr_assert(card(fits, "CRVAL3 ") == 60137500 && card(fits, "CDELT3 ") == 300000);
    /* Astropy's mean sidereal time there and then. */
    cr_assert(fabs(card(fits, "CRVAL1 ") - 280.2018) < 1e-3 && card(fits, "CRVAL2 ") == 34.348358);

    shell_exits(0, IMAGE "voltages=capture.dat accumulate=25 average=12 image=sky.npy --part 25");
    float stored[2 * 4 * 2 * N * N];
    FILE *file = fopen(scratch_path("[sky].fits"), "rb");
    cr_assert(file && fseek(file, ((strstr(fits, "END     ") - fits) / 2880 + 1) * 2880, SEEK_SET) == 0);
    cr_assert(fread(stored, sizeof stored, 1, file) == 1 && fclose(file) == 0);
    swap_bytes(stored, sizeof *stored, COUNT_OF(stored));
    cr_assert_arr_eq(stored, load("sky.npy", "2x4x2x32x32"), sizeof stored);
}

Test(radio_run, a_picture_has_north_up_and_east_to_the_left)
{
    if (array_check_saveable(scratch_path("sky.png"), LKS_U8, &(lks_shape){2, {1, 1}}).code)
        cr_skip_test("this build has no libpng");
    write_scratch("sources.csv", "l,m,power\n0.2513,0.3770,1\n"); /* 8 and 12 pixels of 1.8 degrees */
    shell_exits(0, RUN "sky-image sources=sources.csv antennas=50 samples=40 first_channel=5 image=sky.png");
    const uint8_t *rgb = load("sky.png", "512x512x3");
    int peak = 0;
    for (int i = 0; i < 512 * 512; i++)
        peak = rgb[3 * i + 1] > rgb[3 * peak + 1] ? i : peak;
    cr_assert(peak / 512 / 8 == 32 - 12 && peak % 512 / 8 == 32 - 8, "it is at %d, %d", peak / 512,
              peak % 512);
    write_scratch("sources.csv", "0.9,0.9,1\n");
    assert_has(shell_exits(2, RUN "sky-image sources=sources.csv image=sky.png"), "above the horizon");
}
