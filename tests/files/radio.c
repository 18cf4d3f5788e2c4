/* `lockstep run` on captures and station files, as a user types it. */
#include "tests/support/radio.h"
#include "tests/support/arrays.h"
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
    for (int i = 0; i < STANDS; i++)
        positions[3 * i + 2] = 0;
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

Test(radio_run, images_a_capture_without_its_outrigger)
{
    sky_problem p = observe();
    const char *output = shell_exits(0, IMAGE "voltages=capture.dat image=sky.npy");
    assert_has(output, "zero gain for 1 outrigger, far from the rest: stand 40");
    assert_lacks(output, "off the grid");
    assert_lacks(output, "one cell");
    assert_image_is_right(&p, load_scratch("sky.npy", "4x24x32x32"), 1000, NULL);
}

Test(radio_run, streams_a_pipe_in_parts)
{
    sky_problem p = observe();
    shell_exits(0, "cat $SCRATCH/capture.dat | (" IMAGE "voltages=- image=sum.npy --part 7)");
    assert_image_is_right(&p, load_scratch("sum.npy", "4x24x32x32"), 1000, NULL);

    const char *output =
        shell_exits(0, "cat $SCRATCH/capture.dat | (" IMAGE "voltages=- image=film.npy --part 16 "
                       "accumulate=8 first_channel=4 average=5 support=3 autos=remove)");
    assert_has(output, "the last image has only 2 samples");
    lks_sky_image_options *o = &p.options;
    o->accumulate = 8, o->first_channel = 4, o->channels = 20, o->average = 5, o->support = 3,
    o->remove_autos = 1;
    assert_image_is_right(&p, load_scratch("film.npy", "7x4x4x32x32"), 1000, NULL);
}

Test(radio_run, takes_gains_and_taps_from_files)
{
    sky_problem p = random_sky(
        (lks_sky_image_options){SKY(6, 5, 12, 2, 16), .support = 3, .resolution = 4, .channels = 2},
        WITH_GAINS | WITH_TAPS, 1.4);
    save_scratch("v.npy", LKS_U8, LKS_SHAPE(6, 5, 12, 2), p.voltages);
    save_scratch("p.npy", LKS_F64, LKS_SHAPE(12, 3), p.positions);
    save_scratch("g.npy", LKS_C64, LKS_SHAPE(5, 12, 2), p.gains);
    save_scratch("t.npy", LKS_F32, LKS_SHAPE(5, 12, 2, 3), p.taps);
    const char *command =
        RUN "sky-image voltages=v.npy positions=p.npy gains=g.npy taps=t.npy f0=74e6 size=16 "
            "resolution=4 channels=2 image=sky.npy";
    assert_has(shell_exits(0, "%s", command), "of 12 antennas are off the grid");
    assert_image_is_right(&p, load_scratch("sky.npy", "4x2x16x16"), 1000, NULL);

    assert_has(shell_exits(0, RUN "sky-image voltages=v.npy positions=p.npy f0=74 df=0.025 image=flat.npy"),
               "no wider than one cell");

    ((float *)p.gains)[5] = NAN;
    save_scratch("g.npy", LKS_C64, LKS_SHAPE(5, 12, 2), p.gains);
    assert_has(shell_exits(2, "%s", command), "a gain of antenna 1 in channel 0 is nan");
    save_scratch("g.npy", LKS_C64, LKS_SHAPE(4, 12, 2), p.gains);
    assert_has(shell_exits(2, "%s", command), "gains is 4x12x2");
    save_scratch("p.npy", LKS_F64, LKS_SHAPE(11, 3), p.positions);
    assert_has(shell_exits(2, "%s", command), "positions has 11 antennas, but voltages has 12");
    save_scratch("v.npy", LKS_I8, LKS_SHAPE(6, 5, 12, 2), p.voltages);
    assert_has(shell_exits(2, "%s", command), "it must be u8");
}

Test(radio_run, correlates_a_capture_and_counts_its_losses)
{
    sky_problem p = observe();
    lks_correlate_options o = {sizeof o, SAMPLES - 1, CHANNELS, STANDS, 2};
    const char *output = shell_exits(0, "head -c -1900 $SCRATCH/capture.dat | (" RUN
                                        "correlate voltages=- visibilities=v.npy --part 16)");
    assert_has(output, "1 part frame at the end ignored");
    const int32_t *v = load_scratch("v.npy", "24x80x80x2");
    for (int i = 0; i < 24 * 80 * 80 * 2; i += 997)
        cr_assert(v[i] == correlate_oracle(&o, p.voltages, i));
    assert_has(shell_exits(2, RUN "correlate voltages=ssmif.txt visibilities=v.npy"), "no valid frame");
    assert_has(shell_exits(2, "lockstep check correlate samples=16777216"), "could overflow");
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
    cr_assert(fits_card(fits, "NAXIS3 ") == 2 && fits_card(fits, "NAXIS4 ") == 4 &&
              fits_card(fits, "NAXIS5 ") == 2);
    cr_assert(fits_card(fits, "CRPIX1 ") == 17 && fits_card(fits, "CRPIX2 ") == 16);
    cr_assert(fits_card(fits, "CDELT1 ") == -2 && fits_card(fits, "CDELT2 ") == 2 &&
              fits_card(fits, "CDELT5 ") == 0.001);
    cr_assert(fits_card(fits, "CRVAL3 ") == 60137500 && fits_card(fits, "CDELT3 ") == 300000);
    /* Astropy's mean sidereal time there and then. */
    cr_assert(fabs(fits_card(fits, "CRVAL1 ") - 280.2018) < 1e-3 && fits_card(fits, "CRVAL2 ") == 34.348358);

    shell_exits(0, IMAGE "voltages=capture.dat accumulate=25 average=12 image=sky.npy --part 25");
    float stored[2 * 4 * 2 * N * N];
    FILE *file = fopen(scratch_path("[sky].fits"), "rb");
    cr_assert(file && fseek(file, ((strstr(fits, "END     ") - fits) / 2880 + 1) * 2880, SEEK_SET) == 0);
    cr_assert(fread(stored, sizeof stored, 1, file) == 1 && fclose(file) == 0);
    swap_bytes(stored, sizeof *stored, COUNT_OF(stored));
    cr_assert_arr_eq(stored, load_scratch("sky.npy", "2x4x2x32x32"), sizeof stored);
}

Test(radio_run, a_picture_has_north_up_and_east_to_the_left)
{
    if (array_check_saveable(scratch_path("sky.png"), LKS_U8, &(lks_shape){2, {1, 1}}).code)
        cr_skip_test("this build has no libpng");
    write_scratch("sources.csv", "l,m,power\n0.2513,0.3770,1\n"); /* 8 and 12 pixels of 1.8 degrees */
    shell_exits(0, RUN "sky-image sources=sources.csv antennas=50 samples=40 first_channel=5 image=sky.png");
    const uint8_t *rgb = load_scratch("sky.png", "512x512x3");
    int peak = 0;
    for (int i = 0; i < 512 * 512; i++)
        peak = rgb[3 * i + 1] > rgb[3 * peak + 1] ? i : peak;
    cr_assert(peak / 512 / 8 == 32 - 12 && peak % 512 / 8 == 32 - 8, "it is at %d, %d", peak / 512,
              peak % 512);
    write_scratch("sources.csv", "0.9,0.9,1\n");
    assert_has(shell_exits(2, RUN "sky-image sources=sources.csv image=sky.png"), "above the horizon");
}

Test(radio_run, takes_one_polarisation_of_two)
{
    sky_problem p = observe(), one = p;
    uint8_t *voltages = until_the_end(zeroed(SAMPLES * CHANNELS, STANDS));
    float *gains = until_the_end(zeroed(CHANNELS * STANDS * 6, sizeof *gains)),
          *both = gains + CHANNELS * STANDS * 2;
    one.options.polarisations = 1, one.voltages = voltages, one.gains = gains;
    for (int i = 0; i < CHANNELS * STANDS * 4; i++)
        both[i] = p.gains[i] * (float)(1 + i % 7);
    save_scratch("both.npy", LKS_C64, LKS_SHAPE(CHANNELS, STANDS, 2), both);
    for (int y = 0; y < 2; y++) {
        for (int i = 0; i < SAMPLES * CHANNELS * STANDS; i++)
            voltages[i] = p.voltages[2 * i + y];
        for (int i = 0; i < CHANNELS * STANDS; i++)
            gains[2 * i] = both[4 * i + 2 * y];
        save_scratch("one.npy", LKS_C64, LKS_SHAPE(CHANNELS, STANDS), gains);
        for (int file = 0; file < 2; file++) {
            shell_exits(0, IMAGE "voltages=capture.dat %s gains=%s.npy image=sky.npy --part 16",
                        y ? "dipole=y" : "polarisations=1", file ? "both" : "one");
            assert_image_is_right(&one, load_scratch("sky.npy", "1x24x32x32"), 300, NULL);
        }
    }
    shell_exits(0, RUN "correlate voltages=capture.dat dipole=y visibilities=v.npy");
    lks_correlate_options o = {sizeof o, SAMPLES, CHANNELS, STANDS, 1};
    const int32_t *v = load_scratch("v.npy", "24x40x40x2");
    for (int i = 0; i < 24 * 40 * 40 * 2; i += 97)
        cr_assert(v[i] == correlate_oracle(&o, voltages, i));
    assert_has(shell_exits(2, IMAGE "voltages=capture.dat dipole=z image=sky.npy"), "it must be x or y");
}

Test(radio_run, images_each_tuning_at_its_own_frequency)
{
    sky_problem p = observe();
    test_capture c = random_capture((test_capture){TBF_OF_NDP, SAMPLES, CHANNELS / 12, STANDS, .gap = 300,
                                                   .voltages = (uint8_t *)p.voltages});
    save_capture(&c, "two.dat");
    assert_has(shell_exits(0, IMAGE "voltages=two.dat image=sky.npy"),
               "0 to 11 from 57.4219 MHz, 12 to 23 from 64.8867 MHz");
    const float *image = load_scratch("sky.npy", "4x24x32x32");
    float *tuning = until_the_end(zeroed(4 * 12 * N * N, sizeof *tuning));
    for (int first = 0; first < CHANNELS; first += 12) {
        lks_sky_image_options *o = &p.options;
        o->df = channel_width(&c), o->f0 = channel_frequency(&c, first) - first * o->df;
        o->first_channel = first, o->channels = 12;
        for (int product = 0; product < 4; product++)
            memcpy(tuning + product * 12 * N * N, image + (product * CHANNELS + first) * N * N,
                   sizeof(float[12][N][N]));
        assert_image_is_right(&p, tuning, 300, NULL);
    }
    if (!sky_fits_open)
        return;
    shell_exits(0, IMAGE "voltages=two.dat first_channel=12 image=sky.fits");
    cr_assert(fits_card(read_whole(scratch_path("sky.fits")), "CRVAL3 ") == channel_frequency(&c, 12));

    /* The table is the file's last block. */
    shell_exits(0, IMAGE "voltages=two.dat accumulate=25 image=sky.fits --part 25");
    assert_has(read_whole(scratch_path("sky.fits")), "CTYPE3  = 'FREQ-TAB'");
    double listed[CHANNELS];
    FILE *file = fopen(scratch_path("sky.fits"), "rb");
    cr_assert(file && fseek(file, -2880, SEEK_END) == 0);
    cr_assert(fread(listed, sizeof listed, 1, file) == 1 && fclose(file) == 0);
    swap_bytes(listed, sizeof *listed, CHANNELS);
    for (int f = 0; f < CHANNELS; f++)
        cr_assert(listed[f] == channel_frequency(&c, f));
}

Test(radio_run, positions_are_taken_by_their_columns_names)
{
    write_scratch("plain.csv", "1.5,20,0\n-12,3,0.5\n9,-14,0\n");
    write_scratch("named.csv", "stand,up,north,east\n1,0,20,1.5\n2,0.5,3,-12\n3,0,-14,9\n");
    save_scratch_array("v.npy", LKS_U8, LKS_SHAPE(4, 1, 3, 2), NULL);
    shell_exits(0, "cd $SCRATCH && for p in plain named; do lockstep run sky-image/reference voltages=v.npy "
                   "f0=74e6 size=16 "
                   "positions=$p.csv image=$p.npy || exit; done && cmp plain.npy named.npy");
}
