/* Against files that libjpeg writes directly. */
#include "tests/files/samples.h"

#include <jpeglib.h>
#include <stdlib.h>
#include <string.h>

/* 16 high and 24 wide, in flat blocks of 8 that count 0, 40, ... 200 in reading order. */
static const char *write_jpeg(int orientation, bool progressive, bool inks)
{
    const char *path = scratch_path("a.JPG");
    FILE *file = fopen(path, "wbe");
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    JOCTET exif[6 + EXIF_BYTES] = "Exif", line[24 * 4];
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, file);
    jpeg.image_width = 24;
    jpeg.image_height = 16;
    jpeg.input_components = inks ? 4 : 1;
    jpeg.in_color_space = inks ? JCS_CMYK : JCS_GRAYSCALE;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, 100, TRUE);
    if (progressive)
        jpeg_simple_progression(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    memcpy(exif + 6, exif_block(orientation), EXIF_BYTES);
    jpeg_write_marker(&jpeg, JPEG_APP0 + 1, exif, sizeof exif);
    for (int y = 0; y < 16; y++) {
        for (int x = 0; x < 24; x++)
            if (inks)
                memcpy(line + 4 * x, (JOCTET[]){255, 100, 0, 51}, 4);
            else
                line[x] = (JOCTET)(40 * (y / 8 * 3 + x / 8));
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){line}, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    fclose(file);
    return path;
}

Test(formats_jpeg, is_turned_as_exif_says)
{
    for (int turn = 1; turn <= 8; turn++) {
        int width = turn < 5 ? 24 : 16;
        array expected = random_array(LKS_U8, LKS_SHAPE(40 - width, width), 0);
        for (int i = 0; i < 16 * 24; i++)
            ((uint8_t *)expected.data)[i] =
                (uint8_t)(40 * (upright_order[turn][i / width / 8 * (width / 8) + i % width / 8] - '0'));
        assert_reads_as(write_jpeg(turn, turn % 2, false), &expected);
    }
}

Test(formats_jpeg, a_cut_file_or_a_header_that_claims_too_much_is_refused)
{
    array file = bytes_of(write_jpeg(1, false, false));
    assert_refused(write_bytes("cut.jpg", file.data, array_bytes(&file) - 8), "truncated");
    unsigned char *frame = memmem(file.data, array_bytes(&file), "\xFF\xC0", 2);
    cr_assert(frame);
    frame[5] = frame[7] = 0xF0;
    assert_refused(write_bytes("large.jpg", file.data, array_bytes(&file)), "claims more pixels");
}

/* The file with `copies` of a piece put in at `at`. */
static const char *spliced(const array *file, size_t at, const void *piece, size_t length, size_t copies)
{
    size_t total = array_bytes(file) + copies * length;
    char *bytes = memcpy(until_the_end(zeroed(total, 1)), file->data, at);
    for (size_t i = 0; i < copies; i++)
        memcpy(bytes + at + i * length, piece, length);
    memcpy(bytes + at + copies * length, (char *)file->data + at, array_bytes(file) - at);
    return write_bytes("spliced.jpg", bytes, total);
}

Test(formats_jpeg, whatever_leaves_the_pixels_whole_is_read)
{
    for (int progressive = 0; progressive < 2; progressive++) {
        array file = bytes_of(write_jpeg(6, progressive, false)), whole = loaded(scratch_path("a.JPG")), back;
        size_t end = array_bytes(&file) - 2;
        assert_reads_as(spliced(&file, 20, "", 1, 3), &whole);
        assert_reads_as(spliced(&file, end, "", 1, 40), &whole);
        assert_reads_as(spliced(&file, 2, "\xFF\xE1\0\2", 4, 300000), &whole);
        assert_reads_as(write_bytes("open.jpg", file.data, end), &whole);
        for (size_t at = 0; at < end; at++)
            cr_assert(array_load(write_bytes("cut.jpg", file.data, at), &back).code, "cut at %zu of %zu", at,
                      end);
    }
    array colour = loaded(write_jpeg(1, false, true));
    cr_assert(shapes_equal(&colour.shape, &(lks_shape){3, {16, 24, 3}}));
    cr_assert_arr_eq(colour.data, ((uint8_t[]){51, 20, 0}), 3);
}

Test(formats_jpeg, too_many_scans_are_refused)
{
    array file = bytes_of(write_jpeg(1, true, false));
    const char *first = memmem(file.data, array_bytes(&file), "\xFF\xDA", 2);
    const char *next = memmem(first, array_bytes(&file) - (first - (char *)file.data), "\xFF\xC4", 2);
    /* With no shift left to refine, the first scan may come again. */
    ((char *)file.data)[first - (char *)file.data + 9] = 0;
    assert_refused(spliced(&file, first - (char *)file.data, first, next - first, 200),
                   "more than 100 scans");
}
