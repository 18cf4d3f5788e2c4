#include "compare/files/open_tiff.h"

#include "common/text.h"
#include "compare/files/codec.h"

#include <unistd.h>

/* Tags may share their bytes, so a small file can hold any amount of metadata. libtiff's time also grows as
 * the square of a page's tags, of which cameras write a few dozen. */
enum { SHARED_METADATA = 256 << 20, MOST_TAGS = 256 };

static _Thread_local char first_error[200];

__attribute__((format(printf, 2, 0))) static void on_error(const char *module, const char *format,
                                                           va_list arguments)
{
    (void)module;
    if (!*first_error)
        vsnprintf(first_error, sizeof first_error, format, arguments);
}

lks_status tiff_damaged(void)
{
    return bad_input("it is a truncated or damaged TIFF (%s)",
                     *first_error ? text_make_plain(first_error) : "data is missing");
}

static tmsize_t read_bytes(thandle_t handle, void *to, tmsize_t count)
{
    tiff_file *file = handle;
    tmsize_t done = 0;
    for (ssize_t got = 1; done < count && got > 0 && file->allowed >= 0; done += GREATER(got, 0))
        got = pread(fileno(file->stream), (char *)to + done, count - done, file->position + done);
    file->position += done;
    file->allowed -= done;
    return done;
}

static toff_t seek(thandle_t handle, toff_t offset, int from)
{
    tiff_file *file = handle;
    offset += from == SEEK_CUR ? file->position : from == SEEK_END ? file->length : 0;
    file->position = (int64_t)LESSER(offset, (toff_t)file->length);
    return file->position;
}

static toff_t length_of(thandle_t handle)
{
    return ((tiff_file *)handle)->length;
}

static int close_nothing(thandle_t handle)
{
    (void)handle;
    return 0;
}

static lks_status check_limits(const tiff_file *file)
{
    if (file->allowed < 0)
        return bad_input("its tags claim over %d MiB more metadata than it holds", SHARED_METADATA >> 20);
    if (file->tiff && TIFFGetTagListCount(file->tiff) > MOST_TAGS)
        return bad_input("it has a page with more than %d tags", MOST_TAGS);
    return success();
}

lks_status tiff_open(tiff_file *file, FILE *stream, int64_t length)
{
    *first_error = '\0';
    TIFFSetErrorHandler(on_error);
    TIFFSetWarningHandler(NULL);
    *file = (tiff_file){.length = length, .allowed = length + SHARED_METADATA};
    TRY(duplicate_file(stream, &file->stream));
    /* libtiff insists on a way to write, and does not use it. */
    file->tiff = TIFFClientOpen("TIFF", "rm", file, read_bytes, read_bytes, seek, close_nothing, length_of,
                                NULL, NULL);
    TRY(check_limits(file));
    return file->tiff ? success() : tiff_damaged();
}

bool tiff_next_page(tiff_file *file)
{
    uint32_t kind = FILETYPE_MASK;
    while (kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) {
        *first_error = '\0';
        if (!TIFFReadDirectory(file->tiff) || check_limits(file).code)
            return false;
        kind = 0;
        TIFFGetField(file->tiff, TIFFTAG_SUBFILETYPE, &kind);
    }
    return true;
}

lks_status tiff_rewind(tiff_file *file)
{
    TRY(check_limits(file));
    file->allowed = INT64_MAX;
    return *first_error || !TIFFSetDirectory(file->tiff, 0) ? tiff_damaged() : success();
}

void tiff_close(tiff_file *file)
{
    if (file->tiff)
        TIFFClose(file->tiff);
    if (file->stream)
        fclose(file->stream);
}
