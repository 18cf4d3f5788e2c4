/* Against files that libtiff writes and reads directly. */
#include "compare/files/stack.h"
#include "tests/files/samples.h"

#include <string.h>
#include <tiffio.h>
#include <unistd.h>

enum { HEIGHT = 21, WIDTH = 37, TILE = 16 };

typedef struct {
    int channels, bits, compression, colours;
    bool tiled, planar;
} style;

static void start_page(TIFF *tiff, const style *s, uint32_t height, uint32_t width)
{
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, height);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, s->channels);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, s->bits);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, s->compression);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, s->colours);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, s->planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, s->tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP,
                 height == HEIGHT ? TILE : height);
    if (s->tiled)
        TIFFSetField(tiff, TIFFTAG_TILEWIDTH, TILE);
    if (s->compression == COMPRESSION_LZW)
        TIFFSetField(tiff, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
}

static void write_page(TIFF *tiff, const style *s, const char *pixels)
{
    int planes = s->planar ? s->channels : 1, pixel = s->channels * s->bits / 8, part = pixel / planes;
    int wide = s->tiled ? TILE : WIDTH, n = 0;
    start_page(tiff, s, HEIGHT, WIDTH);
    for (int plane = 0; plane < planes; plane++)
        for (int top = 0; top < HEIGHT; top += TILE)
            for (int left = 0; left < WIDTH; left += wide) {
                _Alignas(8) char block[TILE * WIDTH * 6] = "";
                int rows = LESSER(TILE, HEIGHT - top);
                for (int i = 0; i < rows * wide; i++)
                    if (left + i % wide < WIDTH)
                        memcpy(block + i * part,
                               pixels + ((top + i / wide) * WIDTH + left + i % wide) * pixel + plane * part,
                               part);
                cr_assert((s->tiled ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip)(
                              tiff, n++, block, (s->tiled ? TILE : rows) * wide * part) > 0);
            }
    cr_assert(TIFFWriteDirectory(tiff));
}

static const char *write_pages(const char *mode, const style *s, const char *description, const array *a)
{
    const char *path = scratch_path("a.tif");
    TIFF *tiff = TIFFOpen(path, mode);
    if (description)
        TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description);
    for (size_t at = 0; at < array_bytes(a); at += HEIGHT * WIDTH * s->channels * s->bits / 8)
        write_page(tiff, s, (const char *)a->data + at);
    TIFFClose(tiff);
    return path;
}

static const style grey = {1, 16, COMPRESSION_NONE, PHOTOMETRIC_MINISBLACK, false, false};

Test(formats_tiff, tiled_planar_compressed_big_endian_or_bigtiff_gives_the_same)
{
    static const char *const modes[] = {"wl", "wb", "wl8", "wb8"};
    static const int compressions[] = {COMPRESSION_NONE, COMPRESSION_LZW, COMPRESSION_ADOBE_DEFLATE,
                                       COMPRESSION_PACKBITS};
    for (int kind = 0; kind < 256; kind++) {
        bool colour = kind & 16, wide = kind & 32;
        style s = {colour ? 3 : 1,
                   wide ? 16 : 8,
                   compressions[kind / 4 % 4],
                   colour ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK,
                   kind & 64,
                   kind & 128};
        lks_shape shape = kind % 3 ? lks_make_shape(3 + colour, 4, HEIGHT, WIDTH, 3, 1, 1)
                                   : image_shape(HEIGHT, WIDTH, s.channels);
        array a = random_array(wide ? LKS_U16 : LKS_U8, shape, kind);
        assert_reads_as(write_pages(modes[kind % 4], &s, NULL, &a), &a);
    }
}

Test(formats_tiff, white_is_zero_is_inverted_unless_imagej_wrote_it)
{
    style s = grey;
    s.colours = PHOTOMETRIC_MINISWHITE;
    array a = random_array(LKS_U16, LKS_SHAPE(HEIGHT, WIDTH), 1);
    assert_reads_as(write_pages("w", &s, "ImageJ=1.54f\n", &a), &a);
    array inverted = loaded(write_pages("w", &s, NULL, &a));
    for (int i = 0; i < HEIGHT * WIDTH; i++)
        cr_assert(array_at(&inverted, i) == 65535 - array_at(&a, i));
}

Test(formats_tiff, a_description_gives_the_axes_if_the_pages_bear_it_out)
{
    array a = random_array(LKS_U16, LKS_SHAPE(2, 3, HEIGHT, WIDTH), 1);
    assert_reads_as(write_pages("wb", &grey, "ImageJ=1.54f\nimages=6\nslices=3\nframes=2\n", &a), &a);
    assert_reads_as(write_pages("w", &grey, "{\"shape\": [2, 3, 21, 37], \"axes\": \"TZYX\"}", &a), &a);
    a.shape = LKS_SHAPE(6, HEIGHT, WIDTH);
    assert_reads_as(write_pages("w", &grey, "{\"shape\": [2, 3, 37, 21]}", &a), &a);
    assert_reads_as(write_pages("w", &grey, "ImageJ=1.54f\nimages=6\nslices=4\nframes=2\n", &a), &a);
    assert_refused(write_pages("w", &grey, "ImageJ=1.54f\nimages=7\n", &a), "fewer than the 7 pages");
    assert_refused(write_pages("w", &grey, "{\"shape\": [8, 21, 37], \"truncated\": true}", &a),
                   "fewer than the 8 pages");
}

Test(formats_tiff, a_thumbnail_is_passed_over_and_another_odd_page_is_refused)
{
    array a = random_array(LKS_U16, LKS_SHAPE(HEIGHT, WIDTH), 1);
    for (int kind = 0; kind <= FILETYPE_REDUCEDIMAGE; kind++) {
        const char *path = write_pages("w", &grey, NULL, &a);
        TIFF *tiff = TIFFOpen(path, "a");
        start_page(tiff, &grey, 2, 2);
        TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, kind);
        TIFFWriteEncodedStrip(tiff, 0, (uint16_t[4]){0}, 8);
        TIFFClose(tiff);
        if (kind)
            assert_reads_as(path, &a);
        else
            assert_refused(path, "page 2 differs");
    }
}

Test(formats_tiff, a_header_that_claims_too_much_is_refused)
{
    static const int compressions[] = {COMPRESSION_NONE, COMPRESSION_LZW, COMPRESSION_ADOBE_DEFLATE};
    for (size_t i = 0; i < COUNT_OF(compressions); i++) {
        style s = grey;
        s.compression = compressions[i];
        TIFF *tiff = TIFFOpen(scratch_path("a.tif"), "w");
        start_page(tiff, &s, 30000, 30000);
        TIFFWriteRawStrip(tiff, 0, (char[64]){0}, 64);
        TIFFClose(tiff);
        assert_refused(scratch_path("a.tif"), "truncated");
    }
}

Test(formats_tiff, a_hyperstack_lies_as_imagej_needs_it)
{
    array a = random_array(LKS_F32, LKS_SHAPE(2, 5, 7, 3), 1);
    array_sink sink;
    ASSERT_OK(sink_open_planes(scratch_path("a.tif"), a.type, a.shape, true, &sink));
    ASSERT_OK(sink.close(&sink, sink.write(&sink, &a)));
    TIFF *tiff = TIFFOpen(scratch_path("a.tif"), "r");
    const char *description = "";
    TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    assert_has(description, "ImageJ=1.11a\nimages=10\nframes=2\nslices=5\nhyperstack=true\n");
    cr_assert(TIFFNumberOfDirectories(tiff) == 10 && !TIFFIsBigTIFF(tiff));
    array file = bytes_of(scratch_path("a.tif"));
    cr_assert(memcmp((char *)file.data + TIFFGetStrileOffset(tiff, 0), a.data, array_bytes(&a)) == 0);
    TIFFClose(tiff);
}

/* All but the last page is a hole in the file, which takes no disk. */
Test(formats_tiff, beyond_4_gb_it_is_imagejs_layout_or_else_bigtiff)
{
    for (int imagej = 0; imagej < 2; imagej++) {
        const contents c = {imagej ? LKS_F64 : LKS_I64, LKS_SHAPE(3, 200, 1000, 1000), .planes = true};
        const char *path = scratch_path("a.tif");
        array last = random_array(c.type, LKS_SHAPE(1000, 1000), 1),
              back = random_array(c.type, last.shape, 2);
        FILE *file = fopen(path, "wbe");
        ASSERT_OK(begin_stack(file, &c));
        fseeko(file, 599 * (int64_t)array_bytes(&last), SEEK_CUR);
        fwrite(last.data, 1, array_bytes(&last), file);
        ASSERT_OK(finish_stack(file, &c));
        fclose(file);
        array_source source;
        ASSERT_OK(source_open(path, &source));
        cr_assert(shapes_equal(&source.shape, &c.shape));
        source.close(&source);
        TIFF *tiff = TIFFOpen(path, "rmc");
        cr_assert(TIFFIsBigTIFF(tiff) == !imagej && TIFFNumberOfDirectories(tiff) == (imagej ? 1 : 600));
        if (imagej) {
            array whole;
            ASSERT_OK(array_open(path, &whole));
            cr_assert(pread(fileno(whole.file), back.data, 8000000, whole.offset + 599 * (int64_t)8000000) ==
                      8000000);
            array_free(&whole);
        } else {
            cr_assert(TIFFSetDirectory(tiff, 599) && TIFFReadEncodedStrip(tiff, 0, back.data, -1) == 8000000);
        }
        TIFFClose(tiff);
        assert_same(&last, &back, "the last page");
    }
}

Test(formats_tiff, is_turned_as_its_tag_says)
{
    array stored = random_array(LKS_U8, LKS_SHAPE(2, 2, 2, 3), 1);
    uint16_t greys[256];
    for (int i = 0; i < 256; i++)
        greys[i] = (uint16_t)(257 * i);
    for (int kind = 0; kind < 16; kind++) {
        bool palette = kind >= 8;
        style s = {1,     8,    COMPRESSION_NONE, palette ? PHOTOMETRIC_PALETTE : PHOTOMETRIC_MINISBLACK,
                   false, false};
        TIFF *tiff = TIFFOpen(scratch_path("a.tif"), "w");
        TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, "{\"shape\": [2, 2, 2, 3]}");
        for (int page = 0; page < 4; page++) {
            start_page(tiff, &s, 2, 3);
            TIFFSetField(tiff, TIFFTAG_ORIENTATION, 1 + kind % 8);
            if (palette)
                TIFFSetField(tiff, TIFFTAG_COLORMAP, greys, greys, greys);
            TIFFWriteEncodedStrip(tiff, 0, (char *)stored.data + 6 * page, 6);
            TIFFWriteDirectory(tiff);
        }
        TIFFClose(tiff);
        array expected = turned(&stored, 1 + kind % 8), colour = loaded(scratch_path("a.tif"));
        if (!palette)
            assert_reads_as(scratch_path("a.tif"), &expected);
        for (int i = 0; palette && i < 24; i++)
            cr_assert_eq(array_at(&colour, 3 * i), array_at(&expected, i));
    }
}

/* Pages of one pixel, whose private tags all point to the same bytes. */
static const char *write_tagged(int pages, int tags, uint32_t shared_bytes)
{
    static const uint16_t usual[][2] = {{256, 1}, {257, 1}, {258, 8}, {262, 1}, {273, 8}, {279, 1}};
    const char *path = scratch_path("tagged.tif");
    FILE *file = fopen(path, "wbe");
    uint16_t count = COUNT_OF(usual) + tags;
    uint32_t next = 8 + shared_bytes;
    fputs(little_endian() ? "II" : "MM", file);
    fwrite(&(uint16_t){42}, 2, 1, file);
    fwrite(&next, 4, 1, file);
    fseek(file, next, SEEK_SET);
    for (int page = 0; page < pages; page++) {
        fwrite(&count, 2, 1, file);
        for (size_t i = 0; i < count; i++) {
            bool own = i >= COUNT_OF(usual);
            fwrite((uint16_t[]){own ? 60000 + i : usual[i][0], own ? TIFF_BYTE : TIFF_LONG}, 2, 2, file);
            fwrite((uint32_t[]){own ? shared_bytes : 1, own ? 8 : usual[i][1]}, 4, 2, file);
        }
        next = page + 1 < pages ? next + 6 + 12 * count : 0;
        fwrite(&next, 4, 1, file);
    }
    fclose(file);
    return path;
}

Test(formats_tiff, metadata_past_the_limits_is_refused)
{
    cr_assert_eq(loaded(write_tagged(20, 50, 100)).shape.extent[0], 20);
    assert_refused(write_tagged(2, 300, 100), "more than 256 tags");
    assert_refused(write_tagged(5000, 1, 1 << 20), "MiB more metadata");
}
