#include "compare/files/tomography/strips.h"

#include "common/text.h"
#include "compare/files/folder.h"
#include "compare/files/stack.h"

#include <stdlib.h>
#include <tiffio.h>

struct strip_reader {
    file_list files;
    int64_t pages_a_file;
    TIFF *tiff;
    int64_t file, page; /* at which it stands */
};

/* Not mapped, and with only the strips' offsets that are asked for. libtiff cuts an uncompressed page of one
 * strip into many. */
static const char mode[] = "rmO";

static bool is_tiff(const char *path)
{
    return text_ends_with(path, ".tif") || text_ends_with(path, ".tiff");
}

strip_reader *strips_open(const char *path, int64_t frames)
{
    strip_reader *r = zeroed(1, sizeof *r);
    bool usable = false;
    if (names_several_files(path)) {
        usable = !list_files(path, &r->files).code && is_tiff(r->files.paths[0]);
    } else if (is_tiff(path)) {
        r->files = (file_list){.paths = (char **)zeroed(1, sizeof *r->files.paths), .count = 1};
        r->tiff = TIFFOpen(r->files.paths[0] = text_of("%s", path), mode);
        usable = r->tiff && !TIFFLastDirectory(r->tiff);
    }
    if (usable && (r->pages_a_file = frames / r->files.count))
        return r;
    strips_close(r);
    return NULL;
}

static uint32_t long_field(TIFF *tiff, uint32_t tag)
{
    uint32_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

static uint16_t short_field(TIFF *tiff, uint32_t tag)
{
    uint16_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

static bool is_plain(TIFF *tiff, const array *frame)
{
    return !TIFFIsTiled(tiff) && !(long_field(tiff, TIFFTAG_SUBFILETYPE) & ~FILETYPE_PAGE) &&
           long_field(tiff, TIFFTAG_IMAGELENGTH) == frame->shape.extent[0] &&
           long_field(tiff, TIFFTAG_IMAGEWIDTH) == frame->shape.extent[1] &&
           short_field(tiff, TIFFTAG_SAMPLESPERPIXEL) == 1 &&
           short_field(tiff, TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_MINISBLACK &&
           short_field(tiff, TIFFTAG_ORIENTATION) == ORIENTATION_TOPLEFT &&
           short_field(tiff, TIFFTAG_BITSPERSAMPLE) == 8 * dtype_of(frame->type)->size &&
           short_field(tiff, TIFFTAG_SAMPLEFORMAT) == tiff_sample_format(frame->type);
}

static bool turn_to(strip_reader *r, int64_t file, int64_t page, const array *frame)
{
    if (!r->tiff || file != r->file || page < r->page) {
        if (r->tiff)
            TIFFClose(r->tiff);
        r->tiff = file < r->files.count ? TIFFOpen(r->files.paths[file], mode) : NULL;
        r->file = file;
        r->page = 0;
    }
    for (; r->tiff && is_plain(r->tiff, frame); r->page++) {
        if (r->page == page) /* and the file has no more pages than its fellows */
            return page < r->pages_a_file - 1 || TIFFLastDirectory(r->tiff);
        if (!TIFFReadDirectory(r->tiff))
            break;
    }
    return false;
}

bool strips_read(strip_reader *r, int64_t number, index_range rows, const array *frame)
{
    if (!turn_to(r, number / r->pages_a_file, number % r->pages_a_file, frame))
        return false;
    int64_t height = long_field(r->tiff, TIFFTAG_ROWSPERSTRIP), row_bytes = TIFFScanlineSize(r->tiff);
    for (int64_t i = 0, done = 0; height && i < rows.count; i++) {
        int64_t strip = range_at(rows, i) / height, top = strip * height;
        if (top < done)
            continue;
        done = LESSER(top + height, frame->shape.extent[0]);
        tmsize_t bytes = (done - top) * row_bytes;
        if (TIFFReadEncodedStrip(r->tiff, strip, (char *)frame->data + top * row_bytes, bytes) != bytes)
            return false;
    }
    return height > 0;
}

void strips_close(strip_reader *r)
{
    if (r->tiff)
        TIFFClose(r->tiff);
    file_list_free(&r->files);
    free(r);
}
