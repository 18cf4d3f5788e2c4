/* PNG, through libpng. Palettes and depths below 8 bits are expanded; gamma is left alone. */
#include "compare/files/codec.h"

#include "compare/files/orientation.h"

#include <png.h>

/* No encoder spends this much more on a row than twice its bytes. libpng would inflate any surplus to its
 * end. */
enum { SPARE_BYTES = 1 << 18 };

typedef struct {
    FILE *file;
    int64_t allowed;
} input;

static void on_error(png_structp png, png_const_charp message)
{
    lks_status *status = png_get_error_ptr(png);
    *status = failure(status->code, "%.200s (%.200s)", status->message, message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static void read_bytes(png_structp png, png_bytep to, size_t count)
{
    input *from = png_get_io_ptr(png);
    if ((from->allowed -= (int64_t)count) < 0)
        png_error(png, "it has far more image data than pixels");
    if (fread(to, 1, count, from->file) != count)
        png_error(png, "it ends early");
}

static int orientation_of(png_structp png, png_infop info)
{
    png_bytep exif = NULL;
    png_uint_32 length = 0;
    return png_get_eXIf_1(png, info, &length, &exif) ? exif_orientation(exif, length) : UPRIGHT;
}

static lks_status decode(png_structp png, png_infop info, FILE *file, int64_t length, array *a)
{
    input from = {file, INT64_MAX};
    png_set_read_fn(png, &from, read_bytes);
    /* Text and colour profiles are passed over uninflated. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, (png_const_bytep) "eXIf", 1);
    png_read_info(png, info);
    int64_t height = png_get_image_height(png, info), width = png_get_image_width(png, info);
    if ((double)height * (double)png_get_rowbytes(png, info) > (double)length * DEFLATE_BEST_RATIO)
        return bad_input("it is truncated: its header claims more pixels than it can hold");
    png_set_expand(png);
    if (little_endian())
        png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    TRY(array_create(a, png_get_bit_depth(png, info) == 16 ? LKS_U16 : LKS_U8,
                     image_shape(height, width, png_get_channels(png, info))));
    for (int64_t row = 0; row < passes * height; row++) {
        from.allowed = 2 * (int64_t)png_get_rowbytes(png, info) + SPARE_BYTES;
        png_read_row(png, (png_bytep)a->data + row % height * png_get_rowbytes(png, info), NULL);
    }
    from.allowed = INT64_MAX;
    png_read_end(png, info);
    return turn_upright(orientation_of(png, info), a);
}

static void encode(png_structp png, png_infop info, const array *a)
{
    static const int colours[] = {0, PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                                  PNG_COLOR_TYPE_RGBA};
    int64_t height = a->shape.extent[0];
    png_set_IHDR(png, info, a->shape.extent[1], height, a->type == LKS_U8 ? 8 : 16,
                 colours[image_channels(&a->shape)], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_set_compression_level(png, 3); /* several times as fast as the default, for a tenth more bytes */
    png_write_info(png, info);
    if (little_endian())
        png_set_swap(png);
    for (int64_t row = 0; row < height; row++)
        png_write_row(png, (png_const_bytep)a->data + row * (array_bytes(a) / height));
    png_write_end(png, NULL);
}

/* An error leaves through longjmp, so *status holds its message in advance. */
static void guarded(png_structp png, png_infop info, FILE *file, int64_t length, array *to, const array *from,
                    lks_status *status)
{
    if (!info) {
        *status = out_of_memory("libpng");
        return;
    }
    if (setjmp(png_jmpbuf(png)))
        return;
    png_init_io(png, file);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    if (from)
        encode(png, info, from);
    *status = to ? decode(png, info, file, length, to) : success();
}

static lks_status read_png(FILE *file, int64_t length, array *a)
{
    lks_status status = bad_input("it is a truncated or damaged PNG");
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &status, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    guarded(png, info, file, length, a, NULL, &status);
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}

static lks_status accepts_png(const contents *c)
{
    if ((c->type != LKS_U8 && c->type != LKS_U16) || !picture_channels(c) ||
        GREATER(c->shape.extent[0], c->shape.extent[1]) > PNG_UINT_31_MAX)
        return bad_input("PNG holds u8 or u16 in 1 to 4 channels, and this is %s %s; use .npy or .tif",
                         shape_as_text(&c->shape).text, dtype_of(c->type)->name);
    return success();
}

static lks_status write_png(FILE *file, const array *a)
{
    lks_status status = failure(LKS_ERROR_UNAVAILABLE, "it could not be written");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, &status, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    guarded(png, info, file, 0, NULL, a, &status);
    png_destroy_write_struct(&png, &info);
    return status;
}

const codec png_codec = {.read = read_png, .accepts = accepts_png, .write = write_png};
