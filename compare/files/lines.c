/* A text file as lines of UTF-8. */
#include "compare/files/codec.h"

#include <iconv.h>
#include <string.h>

enum { LARGEST_FILE = 256 << 20 };

static lks_status from_utf16(array *text)
{
    array wide = *text;
    size_t left = wide.shape.extent[0] - 1, room = 2 * left;
    lks_status status = array_create(text, LKS_U8, LKS_SHAPE(room + 1));
    char *from = wide.data, *to = text->data;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    bool opened = (intptr_t)converter != -1;
    if (!status.code && (!opened || iconv(converter, &from, &left, &to, &room) == (size_t)-1))
        status = bad_input("its UTF-16 can't be read; save it as UTF-8");
    if (opened)
        iconv_close(converter);
    text->shape.extent[0] -= (int64_t)room;
    array_free(&wide);
    return status;
}

/* Ends each line with a NUL, drops a byte order mark, and makes typographic spaces and minus signs plain. */
static int64_t split_lines(char *text, const char *end)
{
    static const struct {
        const char *found;
        char put;
    } changes[] = {{"\r\n", '\0'}, {"\r", '\0'},      {"\n", '\0'},
                   {"\x1A", '\0'}, {"\xC2\xA0", ' '}, {"\xE2\x88\x92", '-'}};
    char *to = text;
    for (const char *from = text + (strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0); from < end; to++) {
        size_t i = *from >= ' ' && *from <= '~' ? COUNT_OF(changes) : 0;
        while (i < COUNT_OF(changes) && strncmp(from, changes[i].found, strlen(changes[i].found)) != 0)
            i++;
        *to = (char)(i < COUNT_OF(changes) ? changes[i].put : *from);
        from += i < COUNT_OF(changes) ? strlen(changes[i].found) : 1;
    }
    *to = '\0';
    return to - text;
}

lks_status read_lines(FILE *file, int64_t length, array *text)
{
    if (length > LARGEST_FILE)
        return bad_input("a table of text may take %d MiB at most; use .npy", LARGEST_FILE >> 20);
    TRY(array_create(text, LKS_U8, LKS_SHAPE(length + 1)));
    if ((int64_t)fread(text->data, 1, length, file) != length)
        return bad_input("it changed or failed while it was being read");
    if (length >= 2 && (memcmp(text->data, "\xFF\xFE", 2) == 0 || memcmp(text->data, "\xFE\xFF", 2) == 0))
        TRY(from_utf16(text));
    char *start = text->data, *end = start + text->shape.extent[0] - 1;
    *end = '\0';
    if (start + strlen(start) != end)
        return bad_input("it is not text; save it as CSV in UTF-8");
    text->shape.extent[0] = split_lines(start, end);
    return success();
}
