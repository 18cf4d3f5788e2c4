/* Live input, from a sender of our own on the loopback interface. */
#include "tests/support/captures.h"
#include "tests/support/radio.h"

#include "compare/files/files.h"
#include "compare/files/radio/sky_files.h"

#include <arpa/inet.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* All of it fits a socket's smallest usual buffer, so a busy machine loses none. */
enum { SAMPLES = 20, BLOCKS = 2, CHANNELS = 12 * BLOCKS, BOARDS = 2, STANDS = 16 * BOARDS, N = 16 };

#define IMAGE "sky-image/reference positions=p.npy size=16 resolution=4 average=12 "

typedef struct {
    FILE *output;
    pid_t process;
    int socket; /* connected to its port */
} listener;

/* The system chooses the port, and the program's note names it. */
static listener start(const char *words)
{
    const char *path = shell_exits(0, "printf %%s \"$PATH\"");
    const char *command = until_the_end(text_of(
        "cd '%s'; PATH='%s'; echo $$; exec lockstep run %s voltages=udp://127.0.0.1:0 --timeout 60 2>&1",
        scratch_path("."), path, words));
    signal(SIGINT, SIG_DFL);
    listener l = {popen(command, "r"), 0, socket(AF_INET, SOCK_DGRAM, 0)}; /* NOLINT(cert-env33-c) */
    char line[512];
    const char *port = NULL;
    cr_assert(l.output && fgets(line, sizeof line, l.output));
    l.process = (pid_t)strtol(line, NULL, 10);
    while (!(port = strstr(line, "listening on 127.0.0.1:")))
        cr_assert(fgets(line, sizeof line, l.output), "%s", line);
    struct sockaddr_in to = {AF_INET, htons(strtol(strchr(port, ':') + 1, NULL, 10)),
                             .sin_addr = {htonl(INADDR_LOOPBACK)}};
    cr_assert(connect(l.socket, (struct sockaddr *)&to, sizeof to) == 0);
    return l;
}

static void send_bytes(const listener *l, const void *bytes, size_t length)
{
    cr_assert(send(l->socket, bytes, length, 0) == (ssize_t)length);
}

static void send_frame(const listener *l, const test_capture *c, int frame)
{
    send_bytes(l, c->bytes + frame * c->frame_bytes, c->frame_bytes);
}

static const char *finish(const listener *l, int signal, int expected)
{
    char *text = until_the_end(zeroed(1 << 14, 1));
    cr_assert(!signal || kill(l->process, signal) == 0);
    text[fread(text, 1, (1 << 14) - 1, l->output)] = 0;
    close(l->socket);
    int status = pclose(l->output);
    cr_assert(WIFEXITED(status) && WEXITSTATUS(status) == expected, "status %#x: %s", status, text);
    return text;
}

static sky_problem observe(test_capture *c)
{
    sky_problem p = random_sky((lks_sky_image_options){SKY(SAMPLES, CHANNELS, STANDS, 2, N), .resolution = 4,
                                                       .average = 12, .accumulate = 8},
                               0, 0.7);
    *c = random_capture(
        (test_capture){TBF_OF_ADP, SAMPLES, BLOCKS, STANDS, .voltages = (uint8_t *)p.voltages});
    p.options.f0 = channel_frequency(c, 0);
    save_scratch("p.npy", LKS_F64, LKS_SHAPE(STANDS, 3), p.positions);
    return p;
}

static void await_images(const char *name, int64_t count)
{
    for (int tries = 0;; tries++, usleep(10000)) {
        array a = {0};
        int64_t seen = array_load(scratch_path(name), &a).code ? 0 : a.shape.extent[0];
        array_free(&a);
        if (seen == count)
            return;
        cr_assert(tries < 6000, "%s has %d images", name, (int)seen);
    }
}

Test(radio_live, images_appear_as_they_complete_and_ctrl_c_keeps_the_rest)
{
    test_capture c;
    sky_problem p = observe(&c);
    listener l = start(IMAGE "accumulate=8 image=sky.npy");
    for (int i = 0; i < SAMPLES * BLOCKS; i++)
        if ((i ^ 3) != 11)
            send_frame(&l, &c, i ^ 3);
    memset(c.voltages + 11 * (c.frame_bytes - 24), 0, c.frame_bytes - 24);
    send_frame(&l, &c, 30);
    send_bytes(&l, c.bytes, c.frame_bytes - 1);
    send_bytes(&l, "", 0);
    await_images("sky.npy", 2);
    assert_has(finish(&l, SIGINT, 0), "39 frames received; 1 missing frame read as zeros; 2 damaged frames "
                                      "skipped; 1 repeated or very late frame dropped");
    assert_image_is_right(&p, load_scratch("sky.npy", "3x4x2x16x16"), 500, NULL);
}

/* Board 1 of sample 5 is lost. */
static void send_packets(const listener *l, const test_capture *c, int64_t first_sequence)
{
    for (int i = 0; i < SAMPLES * BLOCKS * BOARDS; i++) {
        int sample = i / (BLOCKS * BOARDS), block = i % BLOCKS, board = BOARDS - 1 - i / BLOCKS % BOARDS;
        uint8_t packet[16 + 12 * 32] = {board + 1, 1, 12, BLOCKS, block, BOARDS};
        put_big_endian(packet + 6, 2, CAPTURE_FIRST_CHANNEL + 12 * block);
        put_big_endian(packet + 8, 8, first_sequence + sample);
        bool lost = sample == 5 && board == 1;
        for (int f = 0; f < 12; f++) {
            uint8_t *row = c->voltages + ((sample * CHANNELS + 12 * block + f) * BOARDS + board) * 32;
            memcpy(packet + 16 + 32 * f, lost ? memset(row, 0, 32) : row, 32);
        }
        if (!lost)
            send_bytes(l, packet, sizeof packet);
    }
}

Test(radio_live, boards_packets_are_put_side_by_side)
{
    test_capture c;
    observe(&c);
    listener l = start("correlate/reference visibilities=v.npy");
    send_packets(&l, &c, 77);
    const char *output = finish(&l, SIGTERM, 0);
    assert_has(output, "78 frames received; 2 missing frames");
    assert_has(output, "the date is this machine's");
    lks_correlate_options o = {sizeof o, SAMPLES, CHANNELS, STANDS, 2};
    const int32_t *v = load_scratch("v.npy", "24x64x64x2");
    for (int i = 0; i < 24 * 64 * 64 * 2; i += 89)
        cr_assert(v[i] == correlate_oracle(&o, c.voltages, i));
}

Test(radio_live, a_numbered_name_gives_a_file_for_each_image)
{
    test_capture c;
    sky_problem p = observe(&c);
    listener l = start(IMAGE "accumulate=8 image=100%-%03d.npy");
    send_packets(&l, &c, (int64_t)CAPTURE_START * 25000);
    await_images("100%-001.npy", 4);
    finish(&l, SIGINT, 0);
    float film[3][4 * 2 * N * N];
    for (int i = 0; i < 3; i++)
        memcpy(film[i], load_scratch(until_the_end(text_of("100%%-00%d.npy", i)), "4x2x16x16"),
               sizeof film[i]);
    assert_image_is_right(&p, film[0], 500, NULL);
}

Test(radio_live, a_fits_file_grows_into_what_a_recording_would_give)
{
    if (!sky_fits_open)
        cr_skip_test("this build has no CFITSIO");
    test_capture c;
    observe(&c);
    listener l = start(IMAGE "accumulate=8 image=live.fits");
    for (int i = 0; i < SAMPLES * BLOCKS; i++)
        send_frame(&l, &c, i);
    shell_exits(
        0, "timeout 60 sh -c 'until grep -qs \"NAXIS5  = *2 \" $SCRATCH/live.fits; do sleep 0.05; done'");
    assert_has(finish(&l, SIGINT, 0), "40 frames received, and none lost");
    save_capture(&c, "capture.dat");
    shell_exits(0, "cd $SCRATCH && lockstep run " IMAGE "voltages=capture.dat accumulate=8 image=file.fits "
                   "--part 8 && cmp file.fits live.fits");
}

Test(radio_live, a_retuned_sender_is_not_called_damaged)
{
    test_capture c;
    observe(&c);
    listener l = start(IMAGE "accumulate=8 image=sky.npy");
    for (int i = 0; i < SAMPLES * BLOCKS; i++)
        send_frame(&l, &c, i);
    await_images("sky.npy", 2);
    c.bytes[12] ^= 1; /* the first channel's high byte */
    send_frame(&l, &c, 0);
    const char *output = finish(&l, SIGINT, 0);
    assert_has(output, "1 frame skipped for having other channels");
    assert_lacks(output, "damaged");
}

Test(radio_live, a_duration_ends_the_run)
{
    test_capture c;
    sky_problem p = observe(&c);
    listener l = start(IMAGE "duration=3 image=sky.npy");
    for (int i = 0; i < SAMPLES * BLOCKS; i++)
        send_frame(&l, &c, i);
    finish(&l, 0, 0);
    p.options.accumulate = SAMPLES;
    assert_image_is_right(&p, load_scratch("sky.npy", "4x2x16x16"), 500, NULL);
}

Test(radio_live, with_nothing_to_hear_there_is_a_message_and_no_file)
{
    static const char *const bad[][2] = {{"udp://127.0.0.1:0 duration=0.05", "no packet came"},
                                         {"udp://127.0.0.1", "it must be udp://ADDRESS:PORT"},
                                         {"udp://127.0.0.1:65536", "a port from 0 to 65535"},
                                         {"udp://127.0.0.1:0 duration=soon", "duration must be one number"},
                                         {"capture.dat duration=1", "and not to a file"}};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_has(
            shell_exits(2, "cd $SCRATCH && lockstep run correlate voltages=%s visibilities=v.npy", bad[i][0]),
            bad[i][1]);
    assert_has(shell_exits(2, "lockstep check correlate voltages=udp://127.0.0.1:0"), "only lockstep run");
    listener l = start("correlate visibilities=v.npy");
    send_bytes(&l, "hello", 5);
    assert_has(finish(&l, SIGINT, 2), "packets came, but none was");
    cr_assert(access(scratch_path("v.npy"), F_OK) != 0);
}
