/* PGM and PPM, binary or plain. Values are kept as stored, whatever the file's maximum. */
#include "compare/files/codec.h"

#include <ctype.h>
#include <inttypes.h>
#include <unistd.h>

static int next_outside_comments(FILE *file)
{
    int c = getc(file);
    if (c == '#')
        while (c != EOF && c != '\n' && c != '\r')
            c = getc(file);
    return c;
}

/* Also takes the one space after it. -1 if there is no number, or it is absurd. */
static int64_t next_number(FILE *file)
{
    int c = next_outside_comments(file);
    while (isspace(c))
        c = next_outside_comments(file);
    int64_t value = isdigit(c) ? 0 : -1;
    for (; isdigit(c) && value <= INT32_MAX; c = next_outside_comments(file))
        value = value * 10 + (c - '0');
    return value <= INT32_MAX && (isspace(c) || c == EOF) ? value : -1;
}

static lks_status read_plain(FILE *file, int64_t maximum, array *a)
{
    for (int64_t i = 0, count = array_scalars(a); i < count; i++) {
        double value = (double)next_number(file);
        if (value < 0 || value > (double)maximum)
            return bad_input("it is truncated or damaged at value %" PRId64 " of %" PRId64, i + 1, count);
        array_write(a, i, 1, &value);
    }
    return success();
}

/* The format allows one space after the header. A second is a pixel, unless the file has one byte to spare.
 */
static void skip_windows_line_end(FILE *file, int64_t spare)
{
    char end[2] = "";
    if (spare == 1 && pread(fileno(file), end, 2, ftello(file) - 1) == 2 && end[0] == '\r' && end[1] == '\n')
        getc(file);
}

static lks_status read_pnm(FILE *file, int64_t length, array *a)
{
    getc(file);
    int kind = getc(file);
    bool plain = kind == '2' || kind == '3';
    int64_t width = next_number(file), height = next_number(file), maximum = next_number(file);
    lks_shape shape = image_shape(height, width, kind == '3' || kind == '6' ? 3 : 1);
    if (shape_elements(&shape) < 0 || maximum < 1 || maximum > 65535)
        return bad_input("its header is damaged or truncated");
    int size = maximum > 255 ? 2 : 1;
    if (shape_elements(&shape) * (plain ? 1 : size) > length - ftello(file))
        return bad_input("it is truncated: it is too short for %" PRId64 "x%" PRId64 " pixels", width,
                         height);
    TRY(array_create(a, size == 2 ? LKS_U16 : LKS_U8, shape));
    if (plain)
        return read_plain(file, maximum, a);
    skip_windows_line_end(file, length - ftello(file) - (int64_t)array_bytes(a));
    if (fread(a->data, 1, array_bytes(a), file) != array_bytes(a))
        return bad_input("it is truncated");
    if (getc(file) == 'P')
        return bad_input("it holds more than one image; save a stack as TIFF");
    if (little_endian())
        swap_bytes(a->data, size, array_scalars(a));
    return success();
}

static lks_status accepts_pnm(const contents *c)
{
    int channels = picture_channels(c);
    if ((c->type != LKS_U8 && c->type != LKS_U16) || (channels != 1 && channels != 3))
        return bad_input("PGM and PPM hold u8 or u16 in 1 or 3 channels, and this is %s %s; use .npy or .tif",
                         shape_as_text(&c->shape).text, dtype_of(c->type)->name);
    return success();
}

static lks_status write_pnm(FILE *file, const array *a)
{
    fprintf(file, "P%d\n%" PRId64 " %" PRId64 "\n%d\n", image_channels(&a->shape) == 1 ? 5 : 6,
            a->shape.extent[1], a->shape.extent[0], a->type == LKS_U8 ? 255 : 65535);
    if (a->type == LKS_U8)
        fwrite(a->data, 1, array_bytes(a), file);
    for (int64_t i = 0, count = a->type == LKS_U16 ? array_scalars(a) : 0; i < count; i++) {
        putc_unlocked(((const uint16_t *)a->data)[i] >> 8, file);
        putc_unlocked(((const uint16_t *)a->data)[i] & 255, file);
    }
    return success();
}

const codec pnm_codec = {.read = read_pnm, .accepts = accepts_pnm, .write = write_pnm};
