/* Station files, and what they do to a capture. */
#include "tests/support/captures.h"
#include "tests/support/radio.h"

#include "common/random.h"
#include "compare/files/radio/calibration.h"
#include "compare/files/radio/sky_files.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SAMPLES = 6, CHANNELS = 12, STANDS = 10, INPUTS = 2 * STANDS, N = 16 };

#define IMAGE "cd $SCRATCH && lockstep run sky-image positions=ssmif.txt size=16 resolution=4 image=sky.npy "

static lks_status read_station(const char *text, station *s, dipole *dipoles)
{
    ssmif *file = NULL;
    TRY(ssmif_open(write_scratch("ssmif.txt", text), &file));
    lks_status status = station_read(file, s);
    until_the_end(s->stands);
    if (!status.code)
        status = wiring_read(file, s->count, dipoles);
    ssmif_close(file);
    return status;
}

Test(radio_station, reads_a_file_as_people_save_it)
{
    station s;
    dipole dipoles[6];
    ASSERT_OK(read_station("\xEF\xBB\xBFGEO_N +34.5 # north\r\nGEO_E\t-106.25\r\nN_STD 3\r\nN_STDX 9\r\n"
                           "#STD_LX[1] 9\r\nSTD_LX[1] -1.5\r\n STD_LY[1] +2\r\nSTD_LY[3] 1\nSTD_LZ[2] 3#up",
                           &s, dipoles));
    cr_assert(is_station_file(scratch_path("ssmif.txt")) && !is_station_file("Makefile"));
    static const double expected[][3] = {{-1.5, 2, 0}, {0, 0, 3}, {0, 1, 0}};
    cr_assert(s.count == 3 && s.site.known && s.site.latitude == 34.5 && s.site.longitude == -106.25);
    for (int i = 0; i < 3; i++) {
        cr_assert_arr_eq(s.stands[i].position, expected[i], sizeof expected[i]);
        cr_assert(s.stands[i].incomplete == (i > 0) && !s.stands[i].unplaced);
    }
}

Test(radio_station, a_bad_file_is_refused_with_its_cause)
{
    static const char *const bad[][2] = {
        {"\nSTD_LX[1] nan", "line 2: STD_LX[1] is 'nan'"},
        {"STD_LX[1] 1,5", "not a finite number"},
        {"STD_LX[1]", "not a finite number"},
        {"STD_LX[0] 1", "names no stand"},
        {"N_STD 2\nSTD_LX[3] 1", "N_STD is 2, but its stands go up to 3"},
        {"N_STD 2", "gives no stand's position"},
        {"STD_LX[1] 1\nRPD_VF 0", "RPD_VF is 0 for cable 1"},
        {"STD_LX[1] 1\nRPD_ANT[1] 3", "names antenna 3, and the station has 2"},
        {"STD_LX[1] 1\nRPD_ANT 2", "RPD_ANT names antenna 2 twice"},
        {"STD_LX[1] 1\nSNAP_ANT[1][1] 2", "no N_SNAPCH"},
        {"STD_LX[1] 1\nN_SNAPCH 2\nSNAP_ANT[1][3] 2", "line 3: SNAP_ANT[1][3]"},
        {"STD_LX[1] 1\nANT_STD[2] 2", "ANT_STD[2] is 2, which is no stand"},
        {"STD_LX[1] 1\nANT_ORIE[2] 0", "stand 1 two X dipoles"}};
    station s;
    dipole dipoles[6];
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        ASSERT_FAILS(read_station(bad[i][0], &s, dipoles), LKS_ERROR_ARGUMENT, bad[i][1]);
    assert_has(shell_exits(2, "printf '\\12\\0\\0\\0NA\\0\\0' >$SCRATCH/ssmif.txt; " IMAGE),
               "binary station file");
}

Test(radio_station, connectors_name_their_antennas)
{
    station s;
    dipole d[6];
    ASSERT_OK(read_station("STD_LX[3] 1\nRPD_VF 50\nRPD_VF[9] 70\nRPD_ANT[9] 1\nRPD_ANT[2] -2\n"
                           "ANT_ORIE[3] 1\nANT_ORIE[4] 0\nFEE_STAT[1] 2\nFEE_ANT1[1] 5\n"
                           "N_ROACHCH 3\nROACH_ANT[1][3] 6\nROACH_ANT[2][3] 0\n",
                           &s, d));
    static const int inputs[] = {0, 1, 3, -1, 4, 2};
    static const bool flagged[] = {false, true, false, true, true, false};
    for (int i = 0; i < 6; i++)
        cr_assert(d[i].input == inputs[i] && d[i].flagged == flagged[i], "dipole %d", i);
    cr_assert(d[0].cable.velocity == 70 && d[2].cable.velocity == 50);
}

/* A sky in the stands' order with the gains that its cables call for, and the text of its station file. */
static sky_problem wire_station(char **text)
{
    sky_problem p =
        random_sky((lks_sky_image_options){SKY(SAMPLES, CHANNELS, STANDS, 2, N), .resolution = 4}, 0, 0.7);
    p.options.df = 196e6 / 8192, p.options.f0 = CAPTURE_FIRST_CHANNEL * p.options.df;
    float complex *gains = until_the_end(zeroed(CHANNELS * INPUTS, sizeof *gains));
    p.gains = (float *)gains;
    *text =
        text_of("N_STD %d\nN_SNAPCH 4\nRPD_A1 0.001\nRPD_STR 1.02\nANT_STAT[4] 1\nFEE_STAT[7] 2\n", STANDS);
    for (int i = 0; i < 3 * STANDS; i++)
        text_add(text, "STD_L%c[%d] %.17g\n", "XYZ"[i % 3], i / 3 + 1, p.positions[i]);
    for (int d = 0; d < INPUTS; d++) {
        double metres = 50 + 80 * random_unit(1, d), length = 1.02 * metres, c = 299792458;
        text_add(text, "RPD_LENG[%d] %.17g\n", d + 1, metres);
        for (int channel = 0; channel < CHANNELS && d != 3 && d / 2 != 6; channel++) {
            double f = p.options.f0 + channel * p.options.df;
            double delay = length / (0.83 * c) + 2.4e-9 * length / 100 / sqrt(f / 10e6);
            double loss = exp(2 * 0.00428 * length * sqrt(f / 10e6) + 0.001 * length * f / 10e6);
            gains[channel * INPUTS + d] = (float complex)(
                sqrt(loss) * cexp(2 * M_PI * I * f * (delay - p.positions[d / 2 * 3 + 2] / c)));
        }
    }
    return p;
}

/* Saves the station file and a capture in which input i carries that dipole. */
static void record(const sky_problem *p, const char *station_text, int (*dipole_on)(int input))
{
    test_capture c = {TBX, SAMPLES, 1, STANDS, .voltages = until_the_end(zeroed(SAMPLES * CHANNELS, INPUTS))};
    for (int i = 0; i < SAMPLES * CHANNELS * INPUTS; i++)
        c.voltages[i] = p->voltages[i - i % INPUTS + dipole_on(i % INPUTS)];
    c = random_capture(c);
    save_capture(&c, "capture.dat");
    char *text = text_of("%s", station_text);
    for (int i = 0; i < INPUTS; i++)
        text_add(&text, "SNAP_ANT[%d][%d] %d\n", i / 4 + 1, i % 4 + 1, dipole_on(i) + 1);
    write_scratch("ssmif.txt", until_the_end(text));
}

static int in_order(int input)
{
    return input;
}

static int stands_shuffled(int input)
{
    return (input / 2 * 3 + 1) % STANDS * 2 + input % 2;
}

static int dipoles_shuffled(int input)
{
    return (input * 7 + 3) % INPUTS;
}

Test(radio_station, cables_flags_and_input_order_are_applied)
{
    char *text = NULL;
    sky_problem p = wire_station(&text);
    int (*const orders[])(int) = {in_order, stands_shuffled, dipoles_shuffled};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        record(&p, text, orders[i]);
        assert_has(shell_exits(0, IMAGE "voltages=capture.dat"), "zero gain for 3 flagged dipoles");
        assert_image_is_right(&p, load_scratch("sky.npy", "4x12x16x16"), 500, NULL);
    }
    const float *both = load_scratch("sky.npy", "4x12x16x16"), *yy = both + CHANNELS * N * N;
    shell_exits(0, IMAGE "voltages=capture.dat dipole=y");
    const float *alone = load_scratch("sky.npy", "1x12x16x16");
    for (int i = 0; i < CHANNELS * N * N; i++)
        cr_assert(fabsf(alone[i] - yy[i]) < 1e-4 * yy[0], "pixel %d", i);
    free(text);
}

Test(radio_station, the_users_gains_replace_the_files_unless_both_are_asked_for)
{
    char *text = NULL;
    sky_problem p = wire_station(&text), plain = p;
    float complex own[CHANNELS][INPUTS], *gains = (float complex *)p.gains;
    for (int i = 0; i < CHANNELS * INPUTS; i++)
        own[i / INPUTS][i % INPUTS] = (float complex)(1 + I * random_unit(3, i));
    save_scratch("own.npy", LKS_C64, LKS_SHAPE(CHANNELS, STANDS, 2), own);
    record(&p, until_the_end(text), in_order);
    assert_has(shell_exits(0, IMAGE "voltages=capture.dat gains=own.npy"), "calibrate=yes applies them");
    plain.gains = (float *)own;
    assert_image_is_right(&plain, load_scratch("sky.npy", "4x12x16x16"), 500, NULL);
    shell_exits(0, IMAGE "voltages=capture.dat calibrate=no");
    plain.gains = NULL;
    assert_image_is_right(&plain, load_scratch("sky.npy", "4x12x16x16"), 500, NULL);

    record(&p, text, dipoles_shuffled);
    for (int i = 0; i < CHANNELS * INPUTS; i++)
        gains[i - i % INPUTS + dipoles_shuffled(i % INPUTS)] *= own[i / INPUTS][i % INPUTS];
    shell_exits(0, IMAGE "voltages=capture.dat gains=own.npy calibrate=yes");
    assert_image_is_right(&p, load_scratch("sky.npy", "4x12x16x16"), 500, NULL);
}

Test(radio_station, an_outrigger_is_found_on_whichever_input_it_is)
{
    char *text = NULL;
    sky_problem p = wire_station(&text);
    text_add(&text, "STD_LX[2] 500\n");
    for (int f = 0; f < CHANNELS; f++)
        memset((float *)p.gains + 2 * (f * INPUTS + 2), 0, 4 * sizeof(float));
    record(&p, until_the_end(text), stands_shuffled);
    assert_has(shell_exits(0, IMAGE "voltages=capture.dat"), "far from the rest: stand 2");
    assert_image_is_right(&p, load_scratch("sky.npy", "4x12x16x16"), 500, NULL);
}

Test(radio_station, a_file_that_is_cut_short_is_noticed)
{
    char *text = NULL;
    sky_problem p = wire_station(&text);
    *strstr(until_the_end(text), "RPD_LENG[19]") = 0;
    record(&p, text, in_order);
    assert_has(shell_exits(0, IMAGE "voltages=capture.dat"), "2 of 20 dipoles have no cable length");
    *strstr(text, "STD_LY[7]") = 0;
    record(&p, text, in_order);
    const char *output = shell_exits(0, IMAGE "voltages=capture.dat");
    assert_has(output, "zero gain for 3 stands with no position");
    assert_has(output, "lacks STD_LX or STD_LY");
}

/* One sample from LWA-NA, at 2024-06-27 17:32:27 UTC, from LSL's test files. */
Test(radio_station, a_real_capture_shows_the_sun_where_its_header_puts_it)
{
    const char *folder = "../shared/data";
    if (access("../shared/data/tbx-test.dat", R_OK) != 0)
        cr_skip_test("LSL's tbx-test.dat is not in %s", folder);
    if (!sky_fits_open)
        cr_skip_test("this build has no CFITSIO");
    for (int fits = 0; fits < 2; fits++)
        shell_exits(0,
                    "lockstep run sky-image voltages=%s/tbx-test.dat positions=%s/lwana-ssmif.txt size=64 "
                    "resolution=1.8 autos=remove average=312 image=$SCRATCH/sky.%s",
                    folder, folder, fits ? "fits" : "npy");
    const float *image = load_scratch("sky.npy", "4x1x64x64");
    int peak = 0;
    for (int i = 0; i < 64 * 64; i++)
        peak = image[i] + image[64 * 64 + i] > image[peak] + image[64 * 64 + peak] ? i : peak;

    const char *header = read_whole(scratch_path("sky.fits"));
    const double radians = M_PI / 180, sun_ra = 97.128 * radians,
                 sun_dec = 23.274 * radians; /* Astropy's, of date */
    double east = sun_ra - fits_card(header, "CRVAL1 ") * radians,
           dec = fits_card(header, "CRVAL2 ") * radians;
    double l = cos(sun_dec) * sin(east), m = sin(sun_dec) * cos(dec) - cos(sun_dec) * sin(dec) * cos(east);
    double column = fits_card(header, "CRPIX1 ") - 1 + l / radians / fits_card(header, "CDELT1 ");
    double row = fits_card(header, "CRPIX2 ") - 1 + m / radians / fits_card(header, "CDELT2 ");
    int peak_row = peak / 64, peak_column = peak % 64;
    cr_assert(hypot(peak_column - column, peak_row - row) < 1, "the peak is at %d, %d, and the Sun at %g, %g",
              peak_column, peak_row, column, row);
}
