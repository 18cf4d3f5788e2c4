/* Against files that libpng writes directly. */
#include "tests/files/samples.h"

#include <png.h>
#include <zlib.h>

enum { HEIGHT = 11, WIDTH = 13 };

/* Entry i is (i, 2i, 255 - i), with alpha i. Samples below 8 bits are given a byte each. */
static const char *write_png(int colours, int bits, bool interlaced, bool translucent, const array *samples,
                             uint32_t claimed_side)
{
    const char *path = scratch_path("a.png");
    FILE *file = fopen(path, "wbe");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_color palette[256];
    png_byte alpha[256];
    for (int i = 0; i < 256; i++) {
        palette[i] = (png_color){i, (png_byte)(2 * i), 255 - i};
        alpha[i] = i;
    }
    png_init_io(png, file);
    png_set_IHDR(png, info, samples ? WIDTH : claimed_side, samples ? HEIGHT : claimed_side, bits, colours,
                 interlaced, 0, 0);
    if (colours == PNG_COLOR_TYPE_PALETTE)
        png_set_PLTE(png, info, palette, 1 << bits);
    if (translucent)
        png_set_tRNS(png, info, alpha, 1 << bits, NULL);
    png_set_gAMA(png, info, 1);
    png_write_info(png, info);
    png_set_packing(png);
    if (samples) {
        for (int row = 0, rows = png_set_interlace_handling(png) * HEIGHT; row < rows; row++)
            png_write_row(png, (png_bytep)samples->data + row % HEIGHT * (array_bytes(samples) / HEIGHT));
        png_write_end(png, NULL);
    } else {
        png_write_chunk(png, (png_const_bytep) "IDAT", alpha, sizeof alpha);
    }
    png_destroy_write_struct(&png, &info);
    fclose(file);
    return path;
}

Test(formats_png, grey_colour_and_alpha_at_8_and_16_bits_interlaced_or_not)
{
    static const int colours[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                                  PNG_COLOR_TYPE_RGBA};
    for (int kind = 0; kind < 16; kind++) {
        bool wide = kind & 4;
        array a = random_array(wide ? LKS_U16 : LKS_U8, LKS_SHAPE(HEIGHT, WIDTH, 1 + kind % 4), kind);
        const char *path = write_png(colours[kind % 4], wide ? 16 : 8, kind & 8, false, &a, 0);
        const uint8_t *bytes = a.data;
        for (int64_t i = 0; wide && i < array_scalars(&a); i++)
            ((uint16_t *)a.data)[i] = (uint16_t)(bytes[2 * i] << 8 | bytes[2 * i + 1]);
        a.shape.rank -= kind % 4 == 0;
        assert_reads_as(path, &a);
    }
}

Test(formats_png, palettes_and_packed_grey_are_expanded)
{
    for (int bits = 1; bits <= 8; bits *= 2)
        for (int channels = 1; channels <= 4; channels += channels == 1 ? 2 : 1) {
            array stored = random_array(LKS_U8, LKS_SHAPE(HEIGHT, WIDTH), bits);
            array expected =
                random_array(LKS_U8, channels == 1 ? stored.shape : LKS_SHAPE(HEIGHT, WIDTH, channels), 0);
            for (int i = 0; i < HEIGHT * WIDTH; i++) {
                int index = ((uint8_t *)stored.data)[i] &= (1 << bits) - 1;
                const int colour[] = {channels == 1 ? index * 255 / ((1 << bits) - 1) : index, 2 * index,
                                      255 - index, index};
                for (int c = 0; c < channels; c++)
                    ((uint8_t *)expected.data)[i * channels + c] = (uint8_t)colour[c];
            }
            int colours = channels == 1 ? PNG_COLOR_TYPE_GRAY : PNG_COLOR_TYPE_PALETTE;
            assert_reads_as(write_png(colours, bits, bits == 4, channels == 4, &stored, 0), &expected);
        }
}

Test(formats_png, a_header_that_claims_too_much_is_refused)
{
    assert_refused(write_png(PNG_COLOR_TYPE_RGB, 8, false, false, NULL, 900000), "claims more pixels");
}

/* Two rows of three, with a chunk before or after them, and with surplus zeros in their stream. */
static const char *write_chunks(const array *pixels, const char *name, const void *data, size_t length,
                                bool late, size_t surplus)
{
    const char *path = scratch_path("chunks.png");
    FILE *file = fopen(path, "wbe");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_init_io(png, file);
    png_write_sig(png);
    png_write_chunk(png, (png_const_bytep) "IHDR", (png_const_bytep) "\0\0\0\3\0\0\0\2\x08\0\0\0", 13);
    uLongf packed_bytes = compressBound(8 + surplus);
    Bytef *rows = until_the_end(zeroed(8 + surplus, 1)), *packed = until_the_end(zeroed(packed_bytes, 1));
    for (int i = 0; i < 6; i++)
        rows[i + 1 + i / 3] = ((Bytef *)pixels->data)[i];
    compress2(packed, &packed_bytes, rows, 8 + surplus, Z_NO_COMPRESSION);
    for (int turn = 0; turn < 2; turn++)
        if (turn == late)
            png_write_chunk(png, (png_const_bytep)name, data, length);
        else
            png_write_chunk(png, (png_const_bytep) "IDAT", packed, packed_bytes);
    png_write_chunk(png, (png_const_bytep) "IEND", NULL, 0);
    png_destroy_write_struct(&png, NULL);
    fclose(file);
    return path;
}

Test(formats_png, is_turned_as_exif_says)
{
    array stored = random_array(LKS_U8, LKS_SHAPE(2, 3), 1);
    for (int turn = 1; turn <= 8; turn++) {
        array expected = turned(&stored, turn);
        assert_reads_as(write_chunks(&stored, "eXIf", exif_block(turn), EXIF_BYTES, turn % 2, 0), &expected);
    }
}

Test(formats_png, what_is_no_pixel_is_not_inflated)
{
    array stored = random_array(LKS_U8, LKS_SHAPE(2, 3), 1);
    assert_reads_as(write_chunks(&stored, "zTXt", "k\0\0no deflate stream", 20, false, 100), &stored);
    assert_refused(write_chunks(&stored, "tEXt", "k\0v", 3, true, 1 << 20), "far more image data");
}
