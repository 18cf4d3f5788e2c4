/* Against files that libjpeg writes directly. */
#include "tests/files/samples.h"

#include <jpeglib.h>
#include <stdlib.h>
#include <string.h>

/* 16 high and 24 wide, in flat blocks of 8 that count 0, 40, ... 200 in reading order. */
static const char *write_jpeg(int orientation, bool progressive)
{
    const char *path = scratch_path("a.JPG");
    FILE *file = fopen(path, "wbe");
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    JOCTET exif[] = "Exif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0?\0\0\0\0\0", line[24];
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, file);
    jpeg.image_width = 24;
    jpeg.image_height = 16;
    jpeg.input_components = 1;
    jpeg.in_color_space = JCS_GRAYSCALE;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, 100, TRUE);
    if (progressive)
        jpeg_simple_progression(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    exif[25] = (JOCTET)orientation;
    jpeg_write_marker(&jpeg, JPEG_APP0 + 1, exif, sizeof exif);
    for (int y = 0; y < 16; y++) {
        for (int x = 0; x < 24; x++)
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
    static const char *const blocks[] = {"012345", "210543", "543210", "345012",
                                         "031425", "304152", "524130", "251403"};
    for (int turn = 1; turn <= 8; turn++) {
        int width = turn < 5 ? 24 : 16;
        array expected = random_array(LKS_U8, LKS_SHAPE(40 - width, width), 0);
        for (int i = 0; i < 16 * 24; i++)
            ((uint8_t *)expected.data)[i] =
                (uint8_t)(40 * (blocks[turn - 1][i / width / 8 * (width / 8) + i % width / 8] - '0'));
        assert_reads_as(write_jpeg(turn, turn % 2), &expected);
    }
}

Test(formats_jpeg, a_cut_file_or_a_header_that_claims_too_much_is_refused)
{
    array file = bytes_of(write_jpeg(1, false));
    assert_refused(write_bytes("cut.jpg", file.data, array_bytes(&file) - 8), "truncated");
    unsigned char *frame = memmem(file.data, array_bytes(&file), "\xFF\xC0", 2);
    cr_assert(frame);
    frame[5] = frame[7] = 0xF0;
    assert_refused(write_bytes("large.jpg", file.data, array_bytes(&file)), "claims more pixels");
}
