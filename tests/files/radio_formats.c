/* Captures, and the simulator. */
#include "tests/support/captures.h"

#include "common/random.h"
#include "compare/files/files.h"
#include "compare/files/radio/capture.h"
#include "fixtures/radio/simulator.h"

#include <math.h>
#include <string.h>

enum { SAMPLES = 9, BLOCKS = 3, FRAMES = SAMPLES * BLOCKS, STANDS = 5, PAYLOAD = 12 * STANDS * 2 };

static test_capture small_capture(frame_kind kind)
{
    return random_capture(
        (test_capture){.kind = kind, .samples = SAMPLES, .blocks = BLOCKS, .stands = STANDS});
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

static void lose_frame(test_capture *c, int which)
{
    memset(c->voltages + (size_t)which * PAYLOAD, 0, PAYLOAD);
}

static void cut(test_capture *c, size_t at, size_t bytes)
{
    memmove(c->bytes + at, c->bytes + at + bytes, c->length - at - bytes);
    c->length -= bytes;
}

Test(radio_files, frames_in_any_order_are_put_back)
{
    for (frame_kind kind = 0; kind < FRAME_KINDS; kind++) {
        test_capture c = small_capture(kind);
        for (int i = 0; i < FRAMES; i++)
            write_frame(&c, i, (i * 10 + 14) % FRAMES, 0);
        capture_facts facts;
        cr_assert_str_empty(assert_reads_back(&c, save_capture(&c, "capture.dat"), &facts));
        cr_assert(facts.f0 == channel_frequency(&c, 0) && facts.df == channel_width(&c));
        cr_assert(fabs(facts.start - CAPTURE_START) < 1e-6);
    }
}

Test(radio_files, a_file_or_pipe_longer_than_the_survey_and_the_window_is_read_in_batches)
{
    test_capture c = random_capture((test_capture){.samples = 4800, .blocks = 2, .stands = 256});
    size_t each = c.frame_bytes;
    cut(&c, 7 * each, each);
    memset(c.voltages + 7 * (each - 24), 0, each - 24);
    const char *pipe = scratch_path("pipe");
    shell_exits(0, "mkfifo %s; (timeout 20 cat %s >%s 2>/dev/null) >/dev/null 2>&1 &", pipe,
                save_capture(&c, "long.dat"), pipe);
    capture_facts facts;
    cr_assert_str_eq(assert_reads_back(&c, pipe, &facts), "1 missing frame read as zeros");

    /* At once, so that threads share the copying. */
    array_source source;
    array whole;
    ASSERT_OK(voltages_open(scratch_path("long.dat"), &source, &facts));
    ASSERT_OK(source_load(&source, &whole));
    cr_assert(whole.shape.extent[0] == c.samples && memcmp(whole.data, c.voltages, array_bytes(&whole)) == 0);
    array_free(&whole);
}

Test(radio_files, missing_and_repeated_frames_are_counted)
{
    test_capture c = small_capture(TBX);
    write_frame(&c, 4, 2, 0);
    cut(&c, 12 * c.frame_bytes, BLOCKS * c.frame_bytes);
    for (int which = 11; which < 15; which++)
        lose_frame(&c, which == 11 ? 4 : which);
    assert_remark(&c, "4 missing frames read as zeros; 1 repeated or very late frame dropped");
}

Test(radio_files, each_kind_of_damage_costs_one_frame)
{
    /* The sync word, the format, the channel, the stands, and the time. */
    static const int places[] = {1, 4, 12, 13, 15, 17};
    for (int which = 0; which < FRAMES; which += 13)
        for (size_t i = 0; i <= COUNT_OF(places); i++) {
            test_capture c = small_capture(TBF_OF_ADP);
            if (i < COUNT_OF(places))
                c.bytes[which * c.frame_bytes + places[i]] ^= places[i] == 17 ? 0x08 : 0x04;
            else
                cut(&c, which * c.frame_bytes + 40, 9);
            lose_frame(&c, which);
            capture_facts facts;
            const char *remark = assert_reads_back(&c, save_capture(&c, "capture.dat"), &facts);
            cr_assert(strstr(remark, "1 missing frame read as zeros; 1 ") == remark, "%d, %zu: %s", which, i,
                      remark);
        }
}

Test(radio_files, a_part_frame_at_the_end_is_ignored)
{
    for (size_t kept = 2; kept < 100; kept *= 5) {
        test_capture c = small_capture(TBX);
        c.length -= BLOCKS * c.frame_bytes - kept;
        c.samples--;
        assert_remark(&c, "1 part frame at the end ignored");
    }
}

Test(radio_files, a_long_gap_is_closed)
{
    test_capture c = small_capture(TBF_OF_ADP);
    for (int i = 4 * BLOCKS; i < FRAMES; i++)
        write_frame(&c, i, i, (int64_t)3600 * 196000000);
    assert_remark(&c, "1 gap of over a second closed");
}

Test(radio_files, the_id_gives_the_channel_width_whatever_the_time_tags_do)
{
    for (frame_kind kind = 0; kind < FRAME_KINDS; kind++)
        for (int samples = 1; samples <= 50; samples += 49) {
            test_capture c = random_capture(
                (test_capture){.kind = kind, .samples = samples, .blocks = 1, .stands = STANDS});
            for (int i = 0; i < samples; i++)
                write_frame(&c, i, i, i * (kind == TBF_OF_ADP ? 8192 - 7840 : 7840 - 8192));
            capture_facts facts;
            cr_assert_str_empty(assert_reads_back(&c, save_capture(&c, "capture.dat"), &facts));
            cr_assert(facts.df == channel_width(&c) && facts.f0 == channel_frequency(&c, 0));
        }
}

Test(radio_files, two_tunings_are_put_side_by_side_even_if_they_overlap)
{
    for (int gap = -5; gap < 1000; gap += 700) {
        test_capture c = random_capture((test_capture){
            .kind = TBF_OF_NDP, .samples = SAMPLES, .blocks = BLOCKS, .stands = STANDS, .gap = gap});
        for (int i = 0; i < FRAMES; i++)
            write_frame(&c, i, FRAMES - 1 - i, 0);
        capture_facts facts;
        cr_assert_str_empty(assert_reads_back(&c, save_capture(&c, "capture.dat"), &facts));
        for (int channel = 0; channel < 12 * BLOCKS; channel++)
            cr_assert(station_channel(&facts.layout, channel) * facts.df == channel_frequency(&c, channel));
    }
}

Test(radio_files, mangled_captures_are_read_or_refused)
{
    for (uint64_t seed = 0; seed < 60; seed++) {
        test_capture c = small_capture(seed % FRAME_KINDS);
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
    test_capture c = small_capture(TBF_OF_ADP);
    c.length = 50;
    ASSERT_FAILS(voltages_open(save_capture(&c, "b"), &source, &facts), LKS_ERROR_ARGUMENT,
                 "ends within its first");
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
