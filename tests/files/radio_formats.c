/* Captures, station files and the simulator. */
#include "tests/support/captures.h"

#include "common/random.h"
#include "compare/files/radio/capture.h"
#include "compare/files/radio/station.h"
#include "fixtures/radio/simulator.h"

#include <math.h>
#include <string.h>

enum { SAMPLES = 9, BLOCKS = 3, FRAMES = SAMPLES * BLOCKS, STANDS = 5, PAYLOAD = 12 * STANDS * 2 };

static test_capture small_capture(bool tbx)
{
    return random_capture((test_capture){.tbx = tbx, .samples = SAMPLES, .blocks = BLOCKS, .stands = STANDS});
}

/* Reads the file in parts of two samples, compares it with the capture's voltages, and returns the remark. */
static const char *assert_reads_back(const test_capture *c, const char *path, capture_facts *facts)
{
    array_source source;
    ASSERT_OK(voltages_open(path, &source, facts));
    lks_shape shape = LKS_SHAPE(source.open_ended ? 1 : c->samples, 12 * c->blocks, c->stands, 2);
    cr_assert(shapes_equal(&source.shape, &shape), "it is %s", shape_as_text(&source.shape).text);
    int64_t step = (int64_t)12 * c->blocks * c->stands * 2, done = 0;
    uint8_t *voltages = until_the_end(zeroed(c->samples + 2, step));
    for (int64_t got = 2; got == 2 && done <= c->samples; done += got)
        ASSERT_OK(source.read(&source, 2, voltages + done * step, &got));
    cr_assert(done == c->samples);
    cr_assert_arr_eq(voltages, c->voltages, c->samples * step);
    char *remark = source.remark(&source);
    source.close(&source);
    return remark ? until_the_end(remark) : "";
}

static void assert_remark(const test_capture *c, const char *expected)
{
    capture_facts facts;
    cr_assert_str_eq(assert_reads_back(c, save_capture(c, "capture.dat"), &facts), expected);
}

static void lose_frame(test_capture *c, int frame)
{
    memset(c->voltages + (size_t)frame * PAYLOAD, 0, PAYLOAD);
}

static void cut(test_capture *c, size_t at, size_t bytes)
{
    memmove(c->bytes + at, c->bytes + at + bytes, c->length - at - bytes);
    c->length -= bytes;
}

Test(radio_files, frames_in_any_order_are_put_back)
{
    for (int tbx = 0; tbx < 2; tbx++) {
        test_capture c = small_capture(tbx);
        for (int i = 0; i < FRAMES; i++)
            write_frame(&c, i, (i * 10 + 14) % FRAMES, 0);
        capture_facts facts;
        cr_assert_str_empty(assert_reads_back(&c, save_capture(&c, "capture.dat"), &facts));
        cr_assert(facts.f0 == CAPTURE_FIRST_CHANNEL * 25000.0 && facts.df == 25000);
        cr_assert(fabs(facts.start - CAPTURE_START) < 1e-6);
    }
}

Test(radio_files, a_pipe_longer_than_the_survey_and_the_window_is_read_as_it_comes)
{
    test_capture c = random_capture((test_capture){.samples = 4400, .blocks = 2, .stands = 256});
    size_t frame = c.frame_bytes;
    cut(&c, 7 * frame, frame);
    memset(c.voltages + 7 * (frame - 24), 0, frame - 24);
    const char *pipe = scratch_path("pipe");
    shell_exits(0, "mkfifo %s; (timeout 20 cat %s >%s 2>/dev/null) >/dev/null 2>&1 &", pipe,
                save_capture(&c, "long.dat"), pipe);
    capture_facts facts;
    cr_assert_str_eq(assert_reads_back(&c, pipe, &facts), "1 missing frame read as zeros");
}

Test(radio_files, missing_and_repeated_frames_are_counted)
{
    test_capture c = small_capture(true);
    write_frame(&c, 4, 2, 0);
    cut(&c, 12 * c.frame_bytes, BLOCKS * c.frame_bytes);
    for (int frame = 11; frame < 15; frame++)
        lose_frame(&c, frame == 11 ? 4 : frame);
    assert_remark(&c, "4 missing frames read as zeros; 1 repeated or very late frame dropped");
}

Test(radio_files, each_kind_of_damage_costs_one_frame)
{
    /* The sync word, the format, the channel, the stands, and the time. */
    static const int places[] = {1, 4, 12, 13, 15, 17};
    for (int frame = 0; frame < FRAMES; frame += 13)
        for (size_t i = 0; i <= COUNT_OF(places); i++) {
            test_capture c = small_capture(false);
            if (i < COUNT_OF(places))
                c.bytes[frame * c.frame_bytes + places[i]] ^= places[i] == 17 ? 0x08 : 0x04;
            else
                cut(&c, frame * c.frame_bytes + 40, 9);
            lose_frame(&c, frame);
            capture_facts facts;
            const char *remark = assert_reads_back(&c, save_capture(&c, "capture.dat"), &facts);
            cr_assert(strstr(remark, "1 missing frame read as zeros; 1 ") == remark, "%d, %zu: %s", frame, i,
                      remark);
        }
}

Test(radio_files, a_part_frame_at_the_end_is_ignored)
{
    for (size_t kept = 2; kept < 100; kept *= 5) {
        test_capture c = small_capture(true);
        c.length -= BLOCKS * c.frame_bytes - kept;
        c.samples--;
        assert_remark(&c, "1 part frame at the end ignored");
    }
}

Test(radio_files, a_long_gap_is_closed)
{
    test_capture c = small_capture(false);
    for (int i = 4 * BLOCKS; i < FRAMES; i++)
        write_frame(&c, i, i, (int64_t)3600 * 196000000);
    assert_remark(&c, "1 gap of over a second closed");
}

Test(radio_files, samples_of_8192_ticks_are_recognised)
{
    test_capture c = small_capture(true);
    for (int i = 0; i < FRAMES; i++)
        write_frame(&c, i, i, i / BLOCKS * (8192 - 7840));
    capture_facts facts;
    assert_reads_back(&c, save_capture(&c, "capture.dat"), &facts);
    cr_assert(facts.df == 196e6 / 8192);
}

Test(radio_files, mangled_captures_are_read_or_refused)
{
    for (uint64_t seed = 0; seed < 60; seed++) {
        test_capture c = small_capture(seed % 2);
        c.length = 1 + random_bits(seed, 0) % c.length;
        for (uint64_t i = 1; i <= seed; i++)
            c.bytes[random_bits(seed, i) % FRAMES * c.frame_bytes + random_bits(~seed, i) % 28] =
                (uint8_t)random_bits(i, seed);
        array_source source;
        capture_facts facts;
        lks_status status = voltages_open(save_capture(&c, "mangled.dat"), &source, &facts);
        if (status.code) {
            assert_has(status.message, "mangled.dat: it has no valid frame");
            continue;
        }
        int64_t got = 0;
        lks_shape one = source.shape;
        one.extent[0] = 1;
        ASSERT_OK(source.read(&source, 1, until_the_end(zeroed(shape_elements(&one), 1)), &got));
        cr_assert(got == 1);
        source.close(&source);
    }
}

Test(radio_files, a_file_with_no_frame_says_so)
{
    array_source source;
    capture_facts facts;
    ASSERT_FAILS(voltages_open(write_scratch("a", ""), &source, &facts), LKS_ERROR_ARGUMENT,
                 "no valid frame");
    ASSERT_FAILS(voltages_open("Makefile", &source, &facts), LKS_ERROR_ARGUMENT, "not a TBF or TBX capture");
    ASSERT_FAILS(voltages_open("tests", &source, &facts), LKS_ERROR_ARGUMENT, "Is a directory");
    test_capture c = small_capture(false);
    c.length = 50;
    ASSERT_FAILS(voltages_open(save_capture(&c, "b"), &source, &facts), LKS_ERROR_ARGUMENT,
                 "ends within its first");
}

Test(radio_files, station_files)
{
    array positions;
    station_site site;
    const char *path =
        write_scratch("ssmif.txt", "\xEF\xBB\xBFGEO_N +34.5 # north\r\nGEO_E\t-106.25\r\nN_STD 3\r\n"
                                   "#STD_LX[1] 9\r\nSTD_LX[1] -1.5\r\n STD_LY[1] +2\r\nSTD_LZ[2] 3#up");
    cr_assert(is_station_file(path) && !is_station_file("Makefile"));
    ASSERT_OK(station_read(path, &positions, &site));
    static const double expected[] = {-1.5, 2, 0, 0, 0, 3, 0, 0, 0};
    cr_assert(array_scalars(&positions) == 9 && site.known && site.latitude == 34.5 &&
              site.longitude == -106.25);
    cr_assert_arr_eq(positions.data, expected, sizeof expected);
    array_free(&positions);

    static const char *const bad[][2] = {{"\nSTD_LX[1] nan", "line 2: STD_LX[1] is 'nan'"},
                                         {"STD_LX[1] 1,5", "not a finite number"},
                                         {"STD_LX[1]", "not a finite number"},
                                         {"STD_LX[0] 1", "names no stand"},
                                         {"N_STD 2\nSTD_LX[3] 1", "N_STD is 2, but its stands go up to 3"},
                                         {"N_STD 2", "gives no stand's position"}};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        ASSERT_FAILS(station_read(write_scratch("bad", bad[i][0]), &positions, &site), LKS_ERROR_ARGUMENT,
                     bad[i][1]);
}

Test(radio_files, simulated_voltages_have_their_spread_however_time_is_cut)
{
    double positions[8 * 3], power = 0;
    uint8_t whole[500][2][8][2], parts[500][2][8][2];
    simulate_station(8, 100, 3, positions);
    simulation sky = {2, 8, 2, 74e6, 25e3, positions, &(point_source){0.1, 0.2, 1}, 1, 5};
    simulate_voltages(&sky, 0, 500, whole[0][0][0]);
    simulate_voltages(&sky, 0, 123, parts[0][0][0]);
    simulate_voltages(&sky, 123, 377, parts[123][0][0]);
    cr_assert_arr_eq(whole, parts, sizeof whole);
    for (size_t i = 0; i < sizeof whole; i++)
        power += pow((((uint8_t *)whole)[i] >> 4 ^ 8) - 8, 2) / sizeof whole;
    cr_assert(fabs(sqrt(power) - 2.5) < 0.1, "%g", sqrt(power));
}
