/* Seeded properties of every format: what is written reads back, however it is cut into parts; and damage
 * gives a message. */
#include "common/random.h"
#include "tests/files/samples.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const extensions[] = {".npy", ".TIF", ".png", ".PPM"};

static lks_shape random_shape(uint64_t seed)
{
    static const int ranks[] = {1, 2, 2, 3, 3, 4, 5, 6};
    lks_shape shape = {.rank = ranks[random_bits(seed, 6) % 8]};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.extent[axis] = 1 + (int64_t)(random_bits(seed, axis) % 7);
    return shape;
}

static void write_in_parts(array_sink *sink, const array *a, uint64_t seed)
{
    size_t step = array_bytes(a) / a->shape.extent[0];
    array part = *a;
    for (int64_t done = 0; done < a->shape.extent[0]; done += part.shape.extent[0]) {
        part.shape.extent[0] = LESSER(1 + (int64_t)(random_bits(seed, done) % 3), a->shape.extent[0] - done);
        part.data = (char *)a->data + done * step;
        ASSERT_OK(sink->write(sink, &part));
    }
}

static void round_trips(const char *extension, bool pictures)
{
    need_format(extension);
    const char *path = scratch_path(until_the_end(text_of("caf\xC3\xA9 d'\xC3\xA9t\xC3\xA9%s", extension)));
    int tried = 0;
    for (uint64_t seed = 0; seed < (pictures ? 600U : 200U); seed++) {
        lks_type type = pictures ? (seed % 5 < 2 ? LKS_U8 : LKS_U16) : (lks_type)(1 + seed % 14);
        array a = random_array(type, random_shape(seed), seed);
        if (type == LKS_BF16 || array_check_saveable(path, type, &a.shape).code)
            continue;
        array_sink sink;
        bool planes = !pictures && random_bits(seed, 7) % 2, open_ended = random_bits(seed, 8) % 2;
        ASSERT_OK((planes ? sink_open_planes : sink_open)(path, type, a.shape, open_ended, &sink));
        write_in_parts(&sink, &a, seed);
        ASSERT_OK(sink.close(&sink, success()));
        a.shape.rank -= pictures && a.shape.rank == 3 && a.shape.extent[2] == 1;
        assert_reads_as(path, &a);
        remove(path);
        tried++;
    }
    cr_assert(tried > 50);
}

Test(formats_streams, npy_round_trips)
{
    round_trips(".npy", false);
}

Test(formats_streams, tiff_round_trips)
{
    round_trips(".TIF", false);
}

Test(formats_streams, png_round_trips)
{
    round_trips(".png", true);
}

Test(formats_streams, pnm_round_trips)
{
    round_trips(".PPM", true);
}

Test(formats_streams, bfloat16_is_saved_as_float32)
{
    const uint16_t halves[] = {0x3F80, 0xC049};
    float floats[] = {1, -3.140625F};
    ASSERT_OK(array_save(scratch_path("a.npy"), &(array){LKS_BF16, LKS_SHAPE(2), .data = (void *)halves}));
    assert_reads_as(scratch_path("a.npy"), &(array){LKS_F32, LKS_SHAPE(2), .data = floats});
}

Test(formats_streams, a_failed_or_short_sink_leaves_the_earlier_file)
{
    array a = random_array(LKS_U8, LKS_SHAPE(2, 9), 1), other = random_array(LKS_U8, LKS_SHAPE(2, 8), 1);
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        need_format(extensions[i]);
        const char *path = write_scratch(extensions[i], "earlier");
        array_sink sink;
        ASSERT_OK(sink_open(path, LKS_U8, LKS_SHAPE(3, 9), false, &sink));
        ASSERT_OK(sink.write(&sink, &a));
        ASSERT_FAILS(sink.write(&sink, &a), LKS_ERROR_FAILED, "does not fit");
        ASSERT_FAILS(sink.close(&sink, success()), LKS_ERROR_FAILED, "only 2 of its 3 steps");
        ASSERT_OK(sink_open(path, LKS_U8, a.shape, true, &sink));
        ASSERT_FAILS(sink.write(&sink, &other), LKS_ERROR_FAILED, "does not fit");
        ASSERT_FAILS(sink.close(&sink, success()), LKS_ERROR_ARGUMENT, "nothing to write");
        ASSERT_OK(sink_open(path, LKS_U8, a.shape, false, &sink));
        ASSERT_OK(sink.write(&sink, &a));
        ASSERT_FAILS(sink.close(&sink, bad_input("stopped")), LKS_ERROR_ARGUMENT, "stopped");
        cr_assert_str_eq(read_whole(path), "earlier");
    }
    assert_lacks(shell_exits(0, "ls -A \"$SCRATCH\""), ".lockstep-");
}

Test(formats_streams, a_full_disk_is_reported)
{
    array a = random_array(LKS_U8, LKS_SHAPE(300, 300), 1);
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        need_format(extensions[i]);
        cr_assert(symlink("/dev/full", scratch_path(extensions[i])) == 0);
        ASSERT_FAILS(array_save(scratch_path(extensions[i]), &a), LKS_ERROR_UNAVAILABLE, extensions[i]);
    }
}

Test(formats_streams, what_a_format_can_not_hold_is_refused_at_once)
{
    array_sink sink;
    ASSERT_FAILS(sink_open(scratch_path("a.bmp"), LKS_U8, LKS_SHAPE(2, 2), false, &sink), LKS_ERROR_ARGUMENT,
                 "must end in");
    ASSERT_FAILS(sink_open(scratch_path("a.pgm"), LKS_F32, LKS_SHAPE(2, 2), false, &sink), LKS_ERROR_ARGUMENT,
                 "2x2 f32");
    ASSERT_FAILS(sink_open_planes(scratch_path("a.ppm"), LKS_U8, LKS_SHAPE(2, 2, 3), false, &sink),
                 LKS_ERROR_ARGUMENT, "2x2x3");
    ASSERT_FAILS(sink_open(scratch_path("no/a.npy"), LKS_U8, LKS_SHAPE(2), false, &sink), LKS_ERROR_ARGUMENT,
                 "No such file");
}

Test(formats_streams, what_is_no_array_is_named)
{
    cr_assert(mkfifo(scratch_path("pipe"), 0600) == 0);
    assert_refused(scratch_path("pipe"), "not a regular file");
    assert_refused(scratch_path("missing.npy"), "No such file");
    assert_refused(write_scratch("empty.png", ""), "empty");
    assert_refused(write_scratch("page.png", "<html>Not found</html>"), "it is not a .npy");
}

static lks_status load_piped(const char *command, array *a)
{
    FILE *pipe = popen(command, "re"); /* NOLINT(cert-env33-c): a pipeline, as a user types it */
    cr_assert(pipe);
    array_source source;
    lks_status status = source_open(until_the_end(text_of("/dev/fd/%d", fileno(pipe))), &source);
    status = status.code ? status : source_load(&source, a);
    pclose(pipe);
    return status;
}

Test(formats_streams, every_format_comes_through_a_pipe)
{
    array a = random_array(LKS_U16, LKS_SHAPE(200, 300, 3), 1), back = {0};
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        need_format(extensions[i]);
        const char *path = scratch_path(extensions[i]);
        ASSERT_OK(array_save(path, &a));
        ASSERT_OK(load_piped(until_the_end(text_of("cat '%s'", path)), &back));
        assert_same(&a, &back, path);
        array_free(&back);
        ASSERT_FAILS(load_piped(until_the_end(text_of("head -c 99999 '%s'", path)), &back),
                     LKS_ERROR_ARGUMENT, "truncated");
    }
}

Test(formats_streams, a_cut_file_is_never_misread_and_a_damaged_one_never_crashes)
{
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        need_format(extensions[i]);
        array a = random_array(LKS_U16, i < 2 ? LKS_SHAPE(3, 5, 7) : LKS_SHAPE(5, 7), 1), back;
        ASSERT_OK(array_save(scratch_path(extensions[i]), &a));
        array file = bytes_of(scratch_path(extensions[i]));
        unsigned char *bytes = file.data;
        for (size_t at = 0, length = array_bytes(&file); at < length; at++) {
            if (!array_load(write_bytes("cut", bytes, at), &back).code)
                assert_same(&a, &back, extensions[i]);
            array_free(&back);
            unsigned char flip = (unsigned char)(1 + random_bits(i, at) % 255);
            bytes[at] ^= flip;
            lks_status status = array_load(write_bytes("damaged", bytes, length), &back);
            cr_assert(status.code ? !back.data && !strchr(status.message, '\n')
                                  : array_bytes(&back) < 1 << 20);
            array_free(&back);
            bytes[at] ^= flip;
        }
    }
}
