/* NumPy's .npy, versions 1 to 3, in either byte order and either axis order. */
#include "compare/files/codec.h"

#include "common/output_file.h"
#include "common/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_HEADER = 65535 };

static const struct {
    const char *code;
    lks_type type;
} codes[] = {{"u1", LKS_U8},  {"i1", LKS_I8},  {"u2", LKS_U16}, {"i2", LKS_I16},  {"u4", LKS_U32},
             {"i4", LKS_I32}, {"u8", LKS_U64}, {"i8", LKS_I64}, {"f2", LKS_F16},  {"f4", LKS_F32},
             {"f8", LKS_F64}, {"c8", LKS_C64}, {"b1", LKS_U8},  {"c16", LKS_C128}};

/* What follows 'key': in the header's dictionary, or "". */
static const char *value_of(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": \t") : "";
}

static lks_status parse_type(const char *header, array *a)
{
    const char *value = value_of(header, "descr"), *code = value + (*value && strchr("<>|=", *value));
    size_t length = strcspn(code, "'\"");
    a->swapped = *value == (little_endian() ? '>' : '<');
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        if (strlen(codes[i].code) == length && strncmp(code, codes[i].code, length) == 0) {
            a->type = codes[i].type;
            return success();
        }
    return bad_input("its type, '%.*s', is not a plain number", (int)LESSER(strcspn(value, "'\""), 20),
                     value);
}

static lks_status parse_shape(const char *header, lks_shape *shape)
{
    const char *at = value_of(header, "shape");
    if (*at++ != '(')
        return bad_input("its header has no shape");
    for (at += strspn(at, " "); *at != ')'; at += strspn(at, "L, ")) {
        char *end = NULL;
        if (shape->rank == 6)
            return bad_input("it has more than six axes");
        errno = 0;
        shape->extent[shape->rank++] = strtoll(at, &end, 10);
        if (end == at || errno)
            return bad_input("its header's shape is damaged");
        at = end;
    }
    if (!shape->rank)
        *shape = LKS_SHAPE(1);
    if (shape_elements(shape) < 0)
        return bad_input("its shape, %s, is empty or too large", shape_as_text(shape).text);
    return success();
}

/* What follows the signature. */
static lks_status read_header(FILE *file, const signature *start, array *a, bool *column_major)
{
    unsigned char size[4] = {0};
    char header[LONGEST_HEADER + 1] = "";
    size_t version = start->bytes[6], size_bytes = version > 1 ? 4 : 2;
    if (fread(size, 1, size_bytes, file) != size_bytes)
        return bad_input("it is truncated in its header");
    if (version < 1 || version > 3)
        return bad_input("it is .npy version %zu; 1 to 3 are known", version);
    size_t length = size[0] | size[1] << 8;
    if (size[2] || size[3] || fread(header, 1, length, file) != length)
        return bad_input("it is truncated or damaged in its header");
    text_make_plain(header);
    TRY(parse_type(header, a));
    TRY(parse_shape(header, &a->shape));
    const char *order = value_of(header, "fortran_order");
    if (strncmp(order, "True", 4) != 0 && strncmp(order, "False", 5) != 0)
        return bad_input("its header does not give the order of its axes");
    *column_major = *order == 'T' && a->shape.rank > 1;
    return success();
}

static lks_status check_held(const array *a, int64_t held)
{
    if ((int64_t)array_bytes(a) > held)
        return bad_input("it is truncated: %s %s takes %zu bytes, and it holds %" PRId64,
                         shape_as_text(&a->shape).text, dtype_of(a->type)->name, array_bytes(a), held);
    return success();
}

static lks_status read_npy(FILE *file, int64_t length, array *a)
{
    signature start = {0};
    bool column_major = false;
    start.length = fread(start.bytes, 1, sizeof start.bytes, file);
    TRY(read_header(file, &start, a, &column_major));
    a->offset = ftello(file);
    TRY(check_held(a, length - a->offset));
    TRY(duplicate_file(file, &a->file));
    return column_major ? reorder_column_major(a) : success();
}

typedef struct {
    array facts;
    int64_t done;
} piped_array;

static lks_status read_piped(array_source *source, int64_t steps, void *into, int64_t *got)
{
    piped_array *p = source->state;
    int64_t step = step_bytes(source->type, source->shape);
    int scalar = dtype_of(source->type)->size / dtype_of(source->type)->lanes;
    *got = LESSER(steps, source->shape.extent[0] - p->done);
    int64_t bytes = (int64_t)fread(into, 1, *got * step, p->facts.file);
    if (bytes < *got * step)
        return check_held(&p->facts, p->done * step + bytes);
    p->done += *got;
    if (p->facts.swapped)
        swap_bytes(into, scalar, bytes / scalar);
    return success();
}

static void close_piped(array_source *source)
{
    array_free(&((piped_array *)source->state)->facts);
    free(source->state);
}

/* Column-major order has no first step until the last byte has come. */
static lks_status spool_column_major(FILE *pipe, array *a)
{
    int64_t length = 0;
    TRY(spool(pipe, &(signature){0}, &a->file, &length));
    TRY(check_held(a, length));
    return reorder_column_major(a);
}

lks_status open_npy_pipe(FILE *pipe, const signature *start, array_source *source)
{
    array a = {0};
    bool column_major = false;
    TRY(read_header(pipe, start, &a, &column_major));
    lks_status status = column_major ? spool_column_major(pipe, &a) : duplicate_file(pipe, &a.file);
    if (status.code) {
        array_free(&a);
        return status;
    }
    if (column_major)
        return source_of_array(&a, source);
    piped_array *p = zeroed(1, sizeof *p);
    p->facts = a;
    *source = (array_source){a.type, a.shape, .read = read_piped, .close = close_piped, .state = p};
    return success();
}

/* Its length leaves room for any first extent, so that it can be written again in place. */
static void write_header(FILE *file, const contents *c)
{
    size_t code = 0;
    while (codes[code].type != c->type)
        code++;
    char order = "><|"[dtype_of(c->type)->size == 1 ? 2 : little_endian()];
    char *header = text_of("{'descr': '%c%s', 'fortran_order': False, 'shape': (", order, codes[code].code);
    for (int axis = 0; axis < c->shape.rank; axis++)
        text_add(&header, "%s%" PRId64, axis ? ", " : "", c->shape.extent[axis]);
    text_add(&header, "%s), }", c->shape.rank == 1 ? "," : "");
    int longest = (int)strlen(header) + 21 - snprintf(NULL, 0, "%" PRId64, c->shape.extent[0]);
    int padded = (longest + 10 + 64) / 64 * 64 - 10;
    fprintf(file, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, padded % 256, padded / 256, padded - 1, header);
    free(header);
}

static lks_status begin_npy(FILE *file, const contents *c)
{
    if (c->open_ended && ftello(file) < 0)
        return bad_input(".npy starts with its length, which is not known yet, so it can't go to a pipe");
    write_header(file, c);
    return success();
}

static lks_status finish_npy(FILE *file, const contents *c)
{
    if (!c->open_ended)
        return success();
    if (fseeko(file, 0, SEEK_SET) != 0)
        return file_failure("write", "it");
    write_header(file, c);
    return success();
}

const codec npy_codec = {.read = read_npy, .begin = begin_npy, .finish = finish_npy};
