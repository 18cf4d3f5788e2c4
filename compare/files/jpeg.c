/* Reading JPEG, through libjpeg. The picture is turned as its Exif orientation says, as viewers do. */
#include "compare/files/codec.h"

#include "compare/files/orientation.h"

#include <jpeglib.h>

#include <jerror.h>
#include <setjmp.h>
#include <string.h>

/* Encoders write about ten. Each costs a pass over the whole picture, and may take a few bytes of the file.
 */
enum { MOST_SCANS = 100 };

typedef struct {
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    lks_status status;
    int orientation;
    bool ended_early;
} reader;

static void on_error(j_common_ptr jpeg)
{
    reader *r = jpeg->client_data;
    char message[JMSG_LENGTH_MAX];
    r->errors.format_message(jpeg, message);
    r->status = bad_input("it is a truncated or damaged JPEG (%s)", message);
    longjmp(r->escape, 1);
}

/* libjpeg only warns of missing data, and makes up grey. These warnings are of padding, of odd values in
 * headers and of a missing end marker, and leave the pixels whole. */
static void on_message(j_common_ptr jpeg, int level)
{
    static const int harmless[] = {JWRN_EXTRANEOUS_DATA, JWRN_JFIF_MAJOR, JWRN_ADOBE_XFORM,
                                   JWRN_NOT_SEQUENTIAL, JWRN_JPEG_EOF};
    bool whole = level >= 0;
    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        whole = whole || jpeg->err->msg_code == harmless[i];
    if (jpeg->err->msg_code == JWRN_JPEG_EOF)
        ((reader *)jpeg->client_data)->ended_early = true;
    if (!whole)
        on_error(jpeg);
}

static void on_progress(j_common_ptr jpeg)
{
    reader *r = jpeg->client_data;
    if (((j_decompress_ptr)jpeg)->input_scan_number <= MOST_SCANS)
        return;
    r->status = bad_input("it has more than %d scans", MOST_SCANS);
    longjmp(r->escape, 1);
}

static int next_byte(j_decompress_ptr jpeg)
{
    if (!jpeg->src->bytes_in_buffer)
        jpeg->src->fill_input_buffer(jpeg);
    jpeg->src->bytes_in_buffer--;
    return *jpeg->src->next_input_byte++;
}

/* libjpeg could keep these segments, but takes longer over each than over the last. */
static boolean read_exif(j_decompress_ptr jpeg)
{
    reader *r = jpeg->client_data;
    unsigned char segment[0xFFFF];
    int high = next_byte(jpeg), length = (high << 8 | next_byte(jpeg)) - 2;
    for (int i = 0; i < length; i++)
        segment[i] = (unsigned char)next_byte(jpeg);
    if (r->orientation == UPRIGHT && length > 0)
        r->orientation = exif_orientation(segment, length);
    return TRUE;
}

/* A cut within a Huffman scan draws a warning. One between scans does not, nor one in arithmetic code. */
static bool has_every_scan(j_decompress_ptr jpeg)
{
    bool all = !jpeg->arith_code && (jpeg->progressive_mode || !jpeg_has_multiple_scans(jpeg));
    for (int c = 0; jpeg->progressive_mode && c < jpeg->num_components; c++)
        for (int i = 0; i < DCTSIZE2; i++)
            all = all && jpeg->coef_bits[c][i] == 0;
    return all;
}

/* Inks are stored as Photoshop has them, with 255 for none. */
static void store_line(j_decompress_ptr jpeg, const JSAMPLE *line, uint8_t *to)
{
    if (jpeg->out_color_space != JCS_CMYK)
        memcpy(to, line, (size_t)jpeg->output_width * jpeg->output_components);
    for (JDIMENSION x = 0; jpeg->out_color_space == JCS_CMYK && x < jpeg->output_width; x++, line += 4)
        for (int c = 0; c < 3; c++)
            *to++ = (uint8_t)((line[c] * line[3] + 127) / 255);
}

static lks_status decode(j_decompress_ptr jpeg, int64_t length, array *a)
{
    const reader *r = jpeg->client_data;
    jpeg_set_marker_processor(jpeg, JPEG_APP0 + 1, read_exif);
    jpeg_read_header(jpeg, TRUE);
    int64_t height = jpeg->image_height, width = jpeg->image_width;
    int64_t channels = jpeg->out_color_space == JCS_CMYK ? 3 : jpeg->num_components;
    /* A Huffman code spends at least a bit on each block of 64 pixels. */
    if (!jpeg->arith_code && height * width / 512 > length)
        return bad_input("it is truncated: its header claims more pixels than it can hold");
    TRY(array_create(a, LKS_U8, image_shape(height, width, channels)));
    jpeg_start_decompress(jpeg);
    bool whole = has_every_scan(jpeg);
    JSAMPARRAY line =
        jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, width * jpeg->output_components, 1);
    for (int64_t row = 0; row < height && (whole || !r->ended_early); row++) {
        jpeg_read_scanlines(jpeg, line, 1);
        store_line(jpeg, line[0], (uint8_t *)a->data + row * width * channels);
    }
    return whole || !r->ended_early ? turn_upright(r->orientation, a) : bad_input("it is a truncated JPEG");
}

static void guarded(j_decompress_ptr jpeg, reader *r, FILE *file, int64_t length, array *a)
{
    if (setjmp(r->escape))
        return;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &r->progress;
    jpeg_stdio_src(jpeg, file);
    r->status = decode(jpeg, length, a);
}

static lks_status read_jpeg(FILE *file, int64_t length, array *a)
{
    reader r = {.progress.progress_monitor = on_progress, .orientation = UPRIGHT};
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&r.errors), .client_data = &r};
    r.errors.error_exit = on_error;
    r.errors.emit_message = on_message;
    guarded(&jpeg, &r, file, length, a);
    jpeg_destroy_decompress(&jpeg);
    return r.status;
}

const codec jpeg_codec = {.read = read_jpeg};
