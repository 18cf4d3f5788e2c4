/* Reading TIFF, through libtiff: strips or tiles, interleaved or planar, any compression that it knows. */
#include "compare/files/stack.h"

#include "common/text.h"
#include "compare/files/open_tiff.h"
#include "compare/files/orientation.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef enum {
    AS_STORED,
    INVERTED, /* white is zero */
    RENDERED  /* palette, YCbCr, CMYK or packed bits: libtiff turns it into 8-bit grey or colour */
} decoding;

typedef struct {
    tiff_file file;
    TIFF *tiff;    /* the file's */
    bool sideways; /* `stack` has the pages as they are stored, and this says that their sides are to be
                      swapped */
    char *description;
    stack stack;
    int64_t done; /* pages */
} reader;

static uint16_t short_field(TIFF *tiff, uint32_t tag, uint16_t fallback)
{
    TIFFGetField(tiff, tag, &fallback);
    return fallback;
}

static uint32_t long_field(TIFF *tiff, uint32_t tag, uint32_t fallback)
{
    TIFFGetField(tiff, tag, &fallback);
    return fallback;
}

/* ImageJ keeps a look-up table for display beside the measurements, which are what is wanted. */
static decoding decoding_of(const reader *r)
{
    int bits = short_field(r->tiff, TIFFTAG_BITSPERSAMPLE, 1);
    int colours = short_field(r->tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    if (bits >= 8 && described_by_imagej(r->description))
        return AS_STORED;
    if (bits < 8 || colours > PHOTOMETRIC_RGB)
        return RENDERED;
    bool whole = short_field(r->tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT) == SAMPLEFORMAT_UINT;
    return colours == PHOTOMETRIC_MINISWHITE && whole ? INVERTED : AS_STORED;
}

static lks_status describe_page(const reader *r, stack *page)
{
    int bits = short_field(r->tiff, TIFFTAG_BITSPERSAMPLE, 1);
    int format = short_field(r->tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    *page =
        (stack){1, long_field(r->tiff, TIFFTAG_IMAGELENGTH, 0), long_field(r->tiff, TIFFTAG_IMAGEWIDTH, 0),
                .channels = short_field(r->tiff, TIFFTAG_SAMPLESPERPIXEL, 1)};
    if (decoding_of(r) == RENDERED) {
        if (bits > 8)
            return bad_input("it has %d-bit samples that are neither grey nor RGB", bits);
        page->channels = short_field(r->tiff, TIFFTAG_PHOTOMETRIC, 0) <= PHOTOMETRIC_MINISBLACK ? 1 : 3;
    }
    for (lks_type type = LKS_U8; type <= LKS_F64; type++)
        if (tiff_sample_format(type) == format && dtype_of(type)->size * 8 == GREATER(bits, 8))
            page->type = type;
    if (!page->type)
        return bad_input("its %d-bit samples of format %d are not supported", bits, format);
    lks_shape shape = image_shape(page->height, page->width, page->channels);
    return shape_elements(&shape) < 0 ? bad_input("its size is empty or too large") : success();
}

/* How far a compression can shrink its data. LZW spends 12 bits on at most 4096 bytes, PackBits 2 bytes on
 * 128, and JPEG 2 bits on a block of 64 pixels. The rest can spend next to nothing on a blank page. */
static double best_ratio(int compression)
{
    static const int ratios[][2] = {{COMPRESSION_NONE, 1},
                                    {COMPRESSION_PACKBITS, 64},
                                    {COMPRESSION_LZW, 2731},
                                    {COMPRESSION_JPEG, 1024},
                                    {COMPRESSION_DEFLATE, DEFLATE_BEST_RATIO},
                                    {COMPRESSION_ADOBE_DEFLATE, DEFLATE_BEST_RATIO}};
    for (size_t i = 0; i < COUNT_OF(ratios); i++)
        if (ratios[i][0] == compression)
            return ratios[i][1];
    return 1 << 20;
}

/* Adds the fewest bytes that this page can take in the file. */
static lks_status check_claim(const reader *r, double *least_bytes)
{
    bool tiled = TIFFIsTiled(r->tiff);
    int compression = short_field(r->tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    if (!TIFFIsCODECConfigured(compression))
        return failure(LKS_ERROR_UNAVAILABLE, "this libtiff lacks its compression, number %d", compression);
    uint32_t blocks = tiled ? TIFFNumberOfTiles(r->tiff) : TIFFNumberOfStrips(r->tiff);
    double planes = short_field(r->tiff, TIFFTAG_PLANARCONFIG, 1) == PLANARCONFIG_SEPARATE
                        ? short_field(r->tiff, TIFFTAG_SAMPLESPERPIXEL, 1)
                        : 1;
    double bytes =
        tiled ? (double)TIFFTileSize64(r->tiff) * blocks
              : (double)TIFFScanlineSize64(r->tiff) * long_field(r->tiff, TIFFTAG_IMAGELENGTH, 0) * planes;
    *least_bytes += bytes / best_ratio(compression);
    if (bytes <= 0 || *least_bytes > (double)r->file.length)
        return bad_input("it is truncated: its header claims more pixels than it holds");
    for (uint32_t i = 0; i < blocks; i++) {
        uint64_t at = TIFFGetStrileOffset(r->tiff, i), count = TIFFGetStrileByteCount(r->tiff, i);
        if (!at || at > (uint64_t)r->file.length || count > r->file.length - at)
            return tiff_damaged();
    }
    return success();
}

static int page_orientation(TIFF *tiff)
{
    return short_field(tiff, TIFFTAG_ORIENTATION, UPRIGHT);
}

static lks_status check_like_first(const reader *r, int64_t number)
{
    stack p;
    TRY(describe_page(r, &p));
    if (p.width != r->stack.width || p.height != r->stack.height || p.channels != r->stack.channels ||
        p.type != r->stack.type || swaps_sides(page_orientation(r->tiff)) != r->sideways)
        return bad_input("page %" PRId64 " differs from the first in size or type", number + 1);
    return success();
}

static lks_status survey(reader *r)
{
    double least_bytes = 0;
    TRY(describe_page(r, &r->stack));
    r->stack.pages = 0;
    r->sideways = swaps_sides(page_orientation(r->tiff));
    do {
        TRY(check_like_first(r, r->stack.pages++));
        TRY(check_claim(r, &least_bytes));
    } while (tiff_next_page(&r->file));
    return tiff_rewind(&r->file);
}

static lks_status read_rendered(TIFF *tiff, const stack *p, char *to)
{
    array packed;
    TRY(array_create(&packed, LKS_U32, LKS_SHAPE(p->height, p->width)));
    int as_stored = page_orientation(tiff);
    bool whole = TIFFReadRGBAImageOriented(tiff, p->width, p->height, packed.data, as_stored, 1);
    for (int64_t i = 0, count = whole ? array_scalars(&packed) : 0; i < count; i++)
        for (int c = 0; c < p->channels; c++)
            *to++ = (char)(((const uint32_t *)packed.data)[i] >> 8 * c);
    array_free(&packed);
    return whole ? success() : tiff_damaged();
}

/* A strip is a tile as wide as the page, and a plane is a set of tiles with one channel. */
static lks_status read_blocks(TIFF *tiff, const stack *p, char *to)
{
    bool tiled = TIFFIsTiled(tiff);
    int64_t block_width = tiled ? long_field(tiff, TIFFTAG_TILEWIDTH, 0) : p->width;
    int64_t block_height = long_field(tiff, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, p->height);
    block_height = tiled ? block_height : LESSER(block_height, p->height);
    int64_t planes = short_field(tiff, TIFFTAG_PLANARCONFIG, 1) == PLANARCONFIG_SEPARATE ? p->channels : 1;
    if (block_width < 1 || block_height < 1 || planes < 1)
        return tiff_damaged();
    int64_t pixel = p->channels * dtype_of(p->type)->size, part = pixel / planes;
    array block;
    TRY(array_create(&block, LKS_U8, LKS_SHAPE(block_height, block_width, part)));
    int64_t across = (p->width + block_width - 1) / block_width;
    int64_t down = (p->height + block_height - 1) / block_height, n = 0;
    for (; n < planes * down * across; n++) {
        int64_t left = n % across * block_width, top = n / across % down * block_height;
        int64_t rows = LESSER(block_height, p->height - top), columns = LESSER(block_width, p->width - left);
        int64_t run = planes == 1 ? columns : 1;
        tmsize_t got = (tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff, n, block.data,
                                                                            (tmsize_t)array_bytes(&block));
        if (got < rows * block_width * part)
            break;
        for (int64_t y = 0; y < rows; y++)
            for (int64_t x = 0; x < columns; x += run)
                memcpy(to + ((top + y) * p->width + left + x) * pixel + n / (across * down) * part,
                       (const char *)block.data + (y * block_width + x) * part, run * part);
    }
    array_free(&block);
    return n == planes * down * across ? success() : tiff_damaged();
}

static lks_status turn_page(const reader *r, char *page)
{
    const stack *s = &r->stack;
    array stored;
    if (page_orientation(r->tiff) == UPRIGHT)
        return success();
    TRY(array_create(&stored, LKS_U8, LKS_SHAPE(page_bytes(s))));
    copy_upright(page_orientation(r->tiff), memcpy(stored.data, page, page_bytes(s)), s->height, s->width,
                 s->channels * dtype_of(s->type)->size, page);
    array_free(&stored);
    return success();
}

static lks_status read_pages(reader *r, int64_t count, char *to)
{
    int64_t bytes = page_bytes(&r->stack), size = dtype_of(r->stack.type)->size;
    for (; count > 0; count--, to += bytes) {
        if (r->done && !tiff_next_page(&r->file))
            return tiff_damaged();
        TRY(check_like_first(r, r->done++));
        decoding way = decoding_of(r);
        TRY((way == RENDERED ? read_rendered : read_blocks)(r->tiff, &r->stack, to));
        for (int64_t pixel = 0; way == INVERTED && pixel < bytes; pixel += size * r->stack.channels)
            for (int64_t i = 0; i < size; i++)
                to[pixel + i] = (char)~to[pixel + i];
        TRY(turn_page(r, to));
    }
    return success();
}

static lks_status read_steps(array_source *source, int64_t steps, void *into, int64_t *got)
{
    reader *r = source->state;
    int64_t pages_a_step = r->stack.pages / source->shape.extent[0];
    *got = LESSER(steps, (r->stack.pages - r->done) / pages_a_step);
    return read_pages(r, *got * pages_a_step, into);
}

static void close_reader(array_source *source)
{
    reader *r = source->state;
    tiff_close(&r->file);
    free(r->description);
    free(r);
}

/* Beyond 4 GB, ImageJ writes one directory and lays the other pages after the first; so can tifffile. */
static lks_status open_contiguous(reader *r, FILE *file, array *a)
{
    int64_t pages = described_pages(r->description, &r->stack),
            offset = (int64_t)TIFFGetStrileOffset(r->tiff, 0);
    if (r->stack.pages > 1 || TIFFIsTiled(r->tiff) || decoding_of(r) != AS_STORED ||
        short_field(r->tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE) != COMPRESSION_NONE ||
        (double)pages * (double)page_bytes(&r->stack) > (double)(r->file.length - offset))
        return bad_input("it is truncated: it holds fewer than the %" PRId64 " pages that it describes",
                         pages);
    if (page_orientation(r->tiff) != UPRIGHT)
        return bad_input("its pages share one directory and are to be turned; save it upright");
    r->stack.pages = pages;
    *a = (array){r->stack.type, described_shape(r->description, &r->stack), .offset = offset,
                 .swapped = TIFFIsByteSwapped(r->tiff)};
    return duplicate_file(file, &a->file);
}

static lks_shape upright_shape(const reader *r)
{
    lks_shape shape = described_shape(r->description, &r->stack);
    int64_t *sides = shape.extent + shape.rank - 2;
    sides -= r->stack.channels > 1 || sides[0] != r->stack.height || sides[1] != r->stack.width;
    sides[r->sideways] = r->stack.height;
    sides[!r->sideways] = r->stack.width;
    return shape;
}

/* Leaves the array empty if the pages can be read step by step. */
static lks_status start_reading(reader *r, FILE *file, int64_t length, array_source *source, array *a)
{
    const char *description = "";
    TRY(tiff_open(&r->file, file, length));
    r->tiff = r->file.tiff;
    TIFFGetField(r->tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    r->description = text_of("%s", description);
    TRY(survey(r));
    if (described_pages(r->description, &r->stack) > r->stack.pages)
        return open_contiguous(r, file, a);
    if (shape_elements(&(lks_shape){2, {r->stack.pages, page_bytes(&r->stack)}}) < 0)
        return bad_input("it is too large");
    source->type = r->stack.type;
    source->shape = upright_shape(r);
    source->stacked = r->stack.pages == source->shape.extent[0] && r->stack.channels == 1 &&
                      source->shape.extent[source->shape.rank - 1] > 1;
    if (r->stack.pages > 1)
        return success();
    TRY(array_create(a, source->type, source->shape));
    return read_pages(r, 1, a->data);
}

static lks_status open_stack(FILE *file, int64_t length, array_source *source)
{
    reader *r = zeroed(1, sizeof *r);
    array whole = {0};
    array_source pages = {.read = read_steps, .close = close_reader, .state = r};
    lks_status status = start_reading(r, file, length, &pages, &whole);
    if (!status.code && !whole.type) {
        *source = pages;
        return status;
    }
    close_reader(&pages);
    if (!status.code)
        return source_of_array(&whole, source);
    array_free(&whole);
    return status;
}

const codec tiff_codec = {
    .open = open_stack, .accepts = accepts_stack, .begin = begin_stack, .finish = finish_stack};
