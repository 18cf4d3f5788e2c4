#include "tests/files/samples.h"

#include "common/random.h"

#include <string.h>
#include <sys/stat.h>

array random_array(lks_type type, lks_shape shape, uint64_t seed)
{
    array a;
    ASSERT_OK(array_create(&a, type, shape));
    unsigned char *bytes = until_the_end(a.data);
    for (size_t i = 0, count = array_bytes(&a); i < count; i++)
        bytes[i] = (unsigned char)random_bits(seed, i);
    return a;
}

array loaded(const char *path)
{
    array a;
    ASSERT_OK(array_load(path, &a));
    until_the_end(a.data);
    return a;
}

const char *write_bytes(const char *name, const void *bytes, size_t length)
{
    const char *path = scratch_path(name);
    remove(path); /* writing over a file makes ext4 wait for the disk */
    FILE *file = fopen(path, "wbe");
    cr_assert(file && fwrite(bytes, 1, length, file) == length && fclose(file) == 0, "can't write %s", path);
    return path;
}

array bytes_of(const char *path)
{
    struct stat facts = {0};
    cr_assert(stat(path, &facts) == 0, "%s is missing", path);
    array a = random_array(LKS_U8, LKS_SHAPE(facts.st_size), 0);
    FILE *file = fopen(path, "rbe");
    cr_assert(file && fread(a.data, 1, facts.st_size, file) == (size_t)facts.st_size && fclose(file) == 0);
    return a;
}

const char *const upright_order[9] = {NULL,     "012345", "210543", "543210", "345012",
                                      "031425", "304152", "524130", "251403"};

const unsigned char *exif_block(int orientation)
{
    unsigned char *block = until_the_end(zeroed(EXIF_BYTES, 1));
    static const unsigned char start[] = {'M', 'M', 0, 42, 0, 0, 0, 8, 0, 1, 1, 18, 0, 3, 0, 0, 0, 1, 0};
    memcpy(block, start, sizeof start);
    block[sizeof start] = (unsigned char)orientation;
    return block;
}

array turned(const array *stored, int orientation)
{
    array a = random_array(LKS_U8, stored->shape, 0);
    a.shape.extent[a.shape.rank - 2] = orientation < 5 ? 2 : 3;
    a.shape.extent[a.shape.rank - 1] = orientation < 5 ? 3 : 2;
    for (int64_t i = 0; i < array_scalars(&a); i++)
        ((char *)a.data)[i] = ((char *)stored->data)[i / 6 * 6 + upright_order[orientation][i % 6] - '0'];
    return a;
}

void assert_same(const array *expected, const array *actual, const char *what)
{
    cr_assert(arrays_identical(expected, actual), "%s: %s %s differs from the %s %s expected", what,
              shape_as_text(&actual->shape).text, dtype_of(actual->type)->name,
              shape_as_text(&expected->shape).text, dtype_of(expected->type)->name);
}

void assert_reads_as(const char *path, const array *expected)
{
    array whole = loaded(path);
    assert_same(expected, &whole, path);
    array_source source;
    ASSERT_OK(source_open(path, &source));
    size_t step = array_bytes(&whole) / whole.shape.extent[0];
    memset(whole.data, 0x55, array_bytes(&whole));
    int64_t done = 0;
    for (int64_t steps = 1, got = 1; got; steps = steps % 3 + 1, done += got) {
        ASSERT_OK(source.read(&source, steps, (char *)whole.data + done * step, &got));
        cr_assert(got == LESSER(steps, whole.shape.extent[0] - done));
    }
    source.close(&source);
    assert_same(expected, &whole, path);
}

void assert_refused(const char *path, const char *words)
{
    array a;
    lks_status status = array_load(path, &a);
    cr_assert(status.code == LKS_ERROR_ARGUMENT, "code %d where '%s' was expected: %s", status.code, words,
              status.message);
    assert_has(status.message, path);
    assert_has(status.message, words);
    cr_assert(!a.data && !a.file);
}

void need_format(const char *extension)
{
    lks_shape shape = LKS_SHAPE(1, 1);
    lks_status status = array_check_saveable(scratch_path(extension), LKS_U8, &shape);
    if (status.code == LKS_ERROR_UNAVAILABLE)
        cr_skip_test("%s", status.message);
}
