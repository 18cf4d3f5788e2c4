#include "tests/files/samples.h"

#include <stdlib.h>
#include <string.h>

static const char *write_npy(int version, const char *header, const void *data, size_t bytes)
{
    const char *path = scratch_path("a.npy");
    FILE *file = fopen(path, "wbe");
    cr_assert(file);
    fprintf(file, "\x93NUMPY%c%c%c%c", version, 0, (int)strlen(header) + 1, 0);
    fwrite("\0\0", 1, version > 1 ? 2 : 0, file);
    fprintf(file, "%s\n", header);
    fwrite(data, 1, bytes, file);
    fclose(file);
    return path;
}

static void assert_piped_as(const char *path, const array *expected)
{
    array_source source;
    array a;
    const char *pipe = scratch_path("pipe");
    shell_exits(0, "rm -f '%s'; mkfifo '%s'; exec >/dev/null 2>&1; cat '%s' >'%s' &", pipe, pipe, path, pipe);
    ASSERT_OK(source_open(pipe, &source));
    ASSERT_OK(source_load(&source, &a));
    assert_same(expected, &a, "from a pipe");
    array_free(&a);
}

Test(formats_npy, every_version_byte_order_and_axis_order_gives_the_same)
{
    uint16_t values[] = {1, 2, 3, 4, 5, 0x106};
    const array expected = {LKS_U16, LKS_SHAPE(2, 3), .data = values};
    static const char *const stored[] = {"\1\0\2\0\3\0\4\0\5\0\6\1", "\0\1\0\2\0\3\0\4\0\5\1\6",
                                         "\1\0\4\0\2\0\5\0\3\0\6\1", "\0\1\0\4\0\2\0\5\0\3\1\6"};
    for (int version = 1; version <= 3; version++)
        for (int kind = 0; kind < 4; kind++) {
            char *header = text_of("{'descr': '%cu2', 'fortran_order': %s, 'shape': (2, 3), }",
                                   "<>"[kind % 2], kind / 2 ? "True" : "False");
            const char *path = write_npy(version, until_the_end(header), stored[kind], 12);
            assert_reads_as(path, &expected);
            assert_piped_as(path, &expected);
        }
    assert_reads_as(
        write_npy(1, "{\"shape\":(2L,3L),\"fortran_order\":False,\"descr\":\"<u2\"}", stored[0], 12),
        &expected);
}

Test(formats_npy, a_big_endian_complex_number_swaps_each_half)
{
    float value[] = {1, -2};
    assert_reads_as(
        write_npy(1, "{'descr': '>c8', 'fortran_order': False, 'shape': ()}", "\x3F\x80\0\0\xC0\0\0\0", 8),
        &(array){LKS_C64, LKS_SHAPE(1), .data = value});
}

Test(formats_npy, fortran_order_larger_than_the_reordering_buffer)
{
    enum { Z = 131, Y = 157, X = 211 };
    array expected = random_array(LKS_U32, LKS_SHAPE(Z, Y, X), 1);
    uint32_t *stored = until_the_end(malloc(array_bytes(&expected)));
    for (int i = 0; i < Z * Y * X; i++)
        stored[(i % X * Y + i / X % Y) * Z + i / X / Y] = ((const uint32_t *)expected.data)[i];
    array back = loaded(write_npy(1, "{'descr': '=u4', 'fortran_order': True, 'shape': (131, 157, 211)}",
                                  stored, array_bytes(&expected)));
    assert_same(&expected, &back, "Fortran order");
}

Test(formats_npy, writes_the_header_that_numpy_writes)
{
    array a = random_array(LKS_F32, LKS_SHAPE(5), 1);
    ASSERT_OK(array_save(scratch_path("a.npy"), &a));
    array file = bytes_of(scratch_path("a.npy"));
    const char start[] = "\x93NUMPY\1\0v\0{'descr': '<f4', 'fortran_order': False, 'shape': (5,), }  ";
    cr_assert(file.shape.extent[0] == 128 + 20 && memcmp(file.data, start, sizeof start - 1) == 0);
    cr_assert(((const char *)file.data)[127] == '\n');
}

Test(formats_npy, a_file_larger_than_memory_stays_on_disk)
{
    const char *path =
        write_npy(1, "{'descr': '<f8', 'fortran_order': False, 'shape': (1000000, 100000)}", "", 0);
    shell_exits(0, "truncate -s +800000000000 '%s'", path);
    array a;
    ASSERT_OK(array_open(path, &a));
    cr_assert(!a.data && array_at(&a, 99999999999) == 0);
    array_free(&a);
    ASSERT_FAILS(array_load(path, &a), LKS_ERROR_MEMORY,
                 "a.npy: out of memory for an array of 1000000x100000");
}

Test(formats_npy, bad_headers_are_named)
{
    static const char *const cases[][3] = {
        {"'<f8'", "(1000000, 1000000)",
         "truncated: 1000000x1000000 f64 takes 8000000000000 bytes, and it holds 8"},
        {"'<f8'", "(4294967296, 4294967296)", "too large"},
        {"'<f8'", "(99999999999999999999,)", "damaged"},
        {"'<f8'", "(0, 3)", "empty"},
        {"'<f8'", "(-1, -1)", "empty"},
        {"'<f8'", "(1, 1, 1, 1, 1, 1, 1)", "more than six axes"},
        {"'|O'", "(1,)", "'|O', is not a plain number"},
        {"[('x', '<f4')]", "(1,)", "not a plain number"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *header =
            text_of("{'descr': %s, 'fortran_order': False, 'shape': %s}", cases[i][0], cases[i][1]);
        assert_refused(write_npy(1, until_the_end(header), "12345678", 8), cases[i][2]);
    }
    assert_refused(write_npy(4, "{}", "", 0), "version 4");
    assert_refused(write_bytes("a.npz", "PK\3\4 and so on", 14), "an archive");
}
