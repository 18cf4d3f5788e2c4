/* What the tests of files share. Arrays and paths last until the test ends. */
#ifndef TESTS_FILES_SAMPLES_H
#define TESTS_FILES_SAMPLES_H

#include "compare/files/files.h"
#include "tests/support/support.h"

/* Random bits, NaNs and all. */
array random_array(lks_type type, lks_shape shape, uint64_t seed);
array loaded(const char *path);
const char *write_bytes(const char *name, const void *bytes, size_t length);
/* A file's bytes, as [length] u8. */
array bytes_of(const char *path);

/* How 2 rows of 3, which count from 0 in reading order, read when turned upright from each orientation. */
extern const char *const upright_order[9];
/* An Exif block, from its TIFF header on. */
enum { EXIF_BYTES = 26 };
const unsigned char *exif_block(int orientation);
/* `stored` is [pages][2][3] or [2][3] u8. */
array turned(const array *stored, int orientation);

void assert_same(const array *expected, const array *actual, const char *what);
/* Reads it whole, and in parts of one, two and three steps. */
void assert_reads_as(const char *path, const array *expected);
void assert_refused(const char *path, const char *words);

/* Skips the test in a build without that format's library. */
void need_format(const char *extension);

#endif
