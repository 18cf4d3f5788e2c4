/* A libFuzzer target for the parsers that are ours. The first byte picks one. */
#include "common/text.h"
#include "compare/files/stack.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void require(bool holds)
{
    if (!holds)
        abort();
}

/* An array never takes much more than its file, and a refusal is one line. */
static void read_with(const codec *reader, const char *start, const uint8_t *data, size_t size)
{
    FILE *file = must_have(fdopen(memfd_create("input", 0), "w+b"));
    fputs(start, file);
    fwrite(data, 1, size, file);
    rewind(file);
    array a = {0}, copy = {0};
    int64_t length = (int64_t)(strlen(start) + size);
    lks_status status = reader->read ? reader->read(file, length, &a)
                                     : reader->read_columns(file, length, size % 2 ? "east|x,y" : NULL, &a);
    require(status.code ? *status.message && !strchr(status.message, '\n') : array_bytes(&a) <= 8 * size);
    require(status.code || !array_convert(&a, a.type, &copy).code);
    array_free(&copy);
    array_free(&a);
    fclose(file);
}

static void describe_stack(const uint8_t *data, size_t size)
{
    const stack s = {.pages = 6, .height = 4, .width = 5, .channels = 1 + size % 3, .type = LKS_U8};
    char *description = text_of("%.*s", (int)size, (const char *)data);
    lks_shape shape = described_shape(description, &s);
    require(shape_elements(&shape) == s.pages * page_bytes(&s) && described_pages(description, &s) >= 0);
    free(description);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2)
        return 0;
    if (data[0] == 'n')
        read_with(&npy_codec, "\x93NUMPY", data + 1, size - 1);
    else if (data[0] == 'P' && data[1] && strchr("2356", data[1]))
        read_with(&pnm_codec, "", data, size);
    else if (data[0] == 'c')
        read_with(&csv_codec, "", data + 1, size - 1);
    else if (data[0] == 't')
        describe_stack(data + 1, size - 1);
    return 0;
}
