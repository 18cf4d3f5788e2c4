/* Reading JPEG, through libjpeg. The picture is turned as its Exif orientation says, as viewers do. */
#include "compare/files/codec.h"

#include <jpeglib.h>
#include <setjmp.h>
#include <string.h>

typedef struct {
    struct jpeg_error_mgr manager;
    jmp_buf escape;
    lks_status status;
} errors;

static void on_error(j_common_ptr jpeg)
{
    errors *e = (errors *)jpeg->err;
    char message[JMSG_LENGTH_MAX];
    e->manager.format_message(jpeg, message);
    e->status = bad_input("it is a truncated or damaged JPEG (%s)", message);
    longjmp(e->escape, 1);
}

/* libjpeg only warns of missing data, and makes up grey. */
static void on_message(j_common_ptr jpeg, int level)
{
    if (level < 0)
        on_error(jpeg);
}

static size_t exif_number(const JOCTET *tiff, size_t length, size_t at, size_t bytes)
{
    size_t value = 0;
    for (size_t i = 0; i < bytes && at + bytes <= length; i++)
        value = value << 8 | tiff[at + (tiff[0] == 'M' ? i : bytes - 1 - i)];
    return value;
}

/* 1 to 8, as Exif numbers them. */
static int orientation(jpeg_saved_marker_ptr marker)
{
    for (; marker; marker = marker->next) {
        if (marker->data_length < 14 || memcmp(marker->data, "Exif", 5) != 0)
            continue;
        const JOCTET *tiff = marker->data + 6;
        size_t length = marker->data_length - 6, directory = exif_number(tiff, length, 4, 4);
        for (size_t i = 0, count = exif_number(tiff, length, directory, 2); i < count; i++) {
            size_t entry = directory + 2 + 12 * i, value = exif_number(tiff, length, entry + 8, 2);
            if (exif_number(tiff, length, entry, 2) == 0x0112 && value >= 1 && value <= 8)
                return (int)value;
        }
    }
    return 1;
}

static lks_status decode(struct jpeg_decompress_struct *jpeg, int64_t length, array *a)
{
    jpeg_save_markers(jpeg, JPEG_APP0 + 1, 0xFFFF);
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->out_color_space != JCS_GRAYSCALE && jpeg->out_color_space != JCS_RGB)
        return bad_input("it is a CMYK JPEG; save it as RGB");
    int turn = orientation(jpeg->marker_list);
    bool transposed = turn >= 5, right_to_left = turn == 2 || turn == 3 || turn >= 7;
    bool bottom_up = turn == 3 || turn == 4 || turn == 6 || turn == 7;
    int64_t height = jpeg->image_height, width = jpeg->image_width, channels = jpeg->num_components;
    /* A Huffman code spends at least a bit on each block of 64 pixels. */
    if (!jpeg->arith_code && height * width / 512 > length)
        return bad_input("it is truncated: its header claims more pixels than it can hold");
    TRY(array_create(a, LKS_U8,
                     image_shape(transposed ? width : height, transposed ? height : width, channels)));
    jpeg_start_decompress(jpeg);
    JSAMPARRAY line = jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, width * channels, 1);
    for (int64_t row = 0; row < height; row++) {
        jpeg_read_scanlines(jpeg, line, 1);
        for (int64_t column = 0; column < width; column++) {
            int64_t y = bottom_up ? height - 1 - row : row, x = right_to_left ? width - 1 - column : column;
            memcpy((char *)a->data + (transposed ? x * height + y : y * width + x) * channels,
                   line[0] + column * channels, channels);
        }
    }
    jpeg_finish_decompress(jpeg);
    return success();
}

static void guarded(struct jpeg_decompress_struct *jpeg, errors *e, FILE *file, int64_t length, array *a)
{
    if (setjmp(e->escape))
        return;
    jpeg_create_decompress(jpeg);
    jpeg_stdio_src(jpeg, file);
    e->status = decode(jpeg, length, a);
}

static lks_status read_jpeg(FILE *file, int64_t length, array *a)
{
    errors e = {0};
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&e.manager)};
    e.manager.error_exit = on_error;
    e.manager.emit_message = on_message;
    guarded(&jpeg, &e, file, length, a);
    jpeg_destroy_decompress(&jpeg);
    return e.status;
}

const codec jpeg_codec = {.read = read_jpeg};
