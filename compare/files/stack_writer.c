/* Writing TIFF as ImageJ does: the first directory, every page's pixels end to end, then the other
 * directories. ImageJ reads the first alone and finds the rest by its description, which is how its stacks
 * pass 4 GB; it can't read BigTIFF. libtiff puts directories between the pages, so it is not used here. */
#include "compare/files/stack.h"

#include "common/output_file.h"
#include "common/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Where things lie in the space before the pixels. */
enum {
    DIRECTORY_AT = 16,
    BITS_AT = 384,
    FORMATS_AT = 392,
    RESOLUTION_AT = 400,
    TEXT_AT = 408,
    PIXELS_AT = 1024
};
enum { ASCII = 2, SHORT = 3, LONG = 4, RATIONAL = 5, LONG8 = 16, MOST_ENTRIES = 16 };

typedef struct {
    FILE *file;
    stack stack;
    bool big; /* BigTIFF */
    size_t text_bytes;
    uint32_t resolution[2]; /* pixels to a unit, as a fraction */
} layout;

typedef struct {
    int tag, kind;
    uint64_t count, value;
    int list_at; /* where its values lie if they don't fit in the entry */
} entry;

int tiff_sample_format(lks_type type)
{
    const dtype *d = dtype_of(type);
    return d->lanes > 1 || type == LKS_BF16 ? 0 : d->real ? 3 : d->lowest < 0 ? 2 : 1;
}

static int leading_axes(const contents *c)
{
    return c->shape.rank - 2 - (!c->planes && c->shape.rank > 2 && c->shape.extent[c->shape.rank - 1] <= 4);
}

static stack stack_of(const contents *c)
{
    int leading = leading_axes(c);
    const int64_t *page = c->shape.extent + leading;
    stack s = {1, page[0], page[1], leading + 2 < c->shape.rank ? page[2] : 1, c->type};
    for (int axis = 0; axis < leading; axis++)
        s.pages *= c->shape.extent[axis];
    return s;
}

lks_status accepts_stack(const contents *c)
{
    stack s = c->shape.rank >= 2 ? stack_of(c) : (stack){0};
    if (!tiff_sample_format(c->type) || !s.pages || GREATER(s.height, s.width) > UINT32_MAX)
        return bad_input("TIFF can't hold %s %s; use .npy", shape_as_text(&c->shape).text,
                         dtype_of(c->type)->name);
    return success();
}

static bool suits_imagej(const contents *c, const stack *s)
{
    bool known = s->channels == 1
                     ? c->type == LKS_F32 || c->type == LKS_F64 || c->type == LKS_U8 || c->type == LKS_U16 ||
                           c->type == LKS_I16 || c->type == LKS_U32 || c->type == LKS_I32
                     : s->channels == 3 && c->type == LKS_U8;
    return known && leading_axes(c) >= 1 && leading_axes(c) <= 3 && page_bytes(s) <= INT32_MAX;
}

/* Outside this range a TIFF's fraction does not hold the size, and no microscope has such pixels. */
static bool is_calibrated(const contents *c, const stack *s)
{
    return suits_imagej(c, s) && c->voxel.width > 1e-3 && c->voxel.width < 1e3;
}

static char *describe(const contents *c, const stack *s)
{
    static const char *const names[][3] = {
        {"slices"}, {"frames", "slices"}, {"frames", "slices", "channels"}};
    char *extents = NULL, *text = NULL;
    for (int axis = 0; axis < c->shape.rank; axis++)
        text_join(&extents, ", ", "%" PRId64, c->shape.extent[axis]);
    if (suits_imagej(c, s)) {
        int leading = leading_axes(c);
        text = text_of("ImageJ=1.11a\nimages=%" PRId64 "\n", s->pages);
        for (int axis = 0; axis < leading; axis++)
            text_add(&text, "%s=%" PRId64 "\n", names[leading - 1][axis], c->shape.extent[axis]);
        if (is_calibrated(c, s))
            text_add(&text, "unit=micron\n");
        if (is_calibrated(c, s) && c->voxel.depth > 0)
            text_add(&text, "spacing=%.12g\n", c->voxel.depth);
        text_add(&text, "%sshape=[%s]\n", leading > 1 ? "hyperstack=true\n" : "", extents);
    } else {
        text = text_of("{\"shape\": [%s]}", extents);
    }
    free(extents);
    return text;
}

/* In this machine's byte order, which the header names. */
static void put(FILE *file, uint64_t value, int bytes)
{
    fwrite((const char *)&value + (little_endian() ? 0 : 8 - bytes), 1, bytes, file);
}

static void put_entry(const layout *l, const entry *e)
{
    int room = l->big ? 8 : 4, size = e->kind == ASCII ? 1 : e->kind == SHORT ? 2 : e->kind == LONG ? 4 : 8;
    put(l->file, e->tag, 2);
    put(l->file, e->kind, 2);
    put(l->file, e->count, room);
    if (e->count * size > (uint64_t)room)
        put(l->file, e->list_at, room);
    else
        for (int i = 0; i < room / size; i++)
            put(l->file, (uint64_t)i < e->count ? e->value : 0, size);
}

static int64_t directory_bytes(const layout *l)
{
    return l->big ? 16 + 20 * MOST_ENTRIES : 6 + 12 * MOST_ENTRIES;
}

static void put_directory(const layout *l, int64_t page, int64_t next)
{
    const stack *s = &l->stack;
    uint64_t resolution = 0;
    memcpy(&resolution, l->resolution, sizeof resolution);
    int offset = l->big ? LONG8 : LONG, count = 0;
    const entry entries[MOST_ENTRIES] = {{254, LONG, 1, 0, 0}, /* a full image */
                                         {256, LONG, 1, s->width, 0},
                                         {257, LONG, 1, s->height, 0},
                                         {258, SHORT, s->channels, 8 * dtype_of(s->type)->size, BITS_AT},
                                         {259, SHORT, 1, 1, 0},                        /* no compression */
                                         {262, SHORT, 1, s->channels >= 3 ? 2 : 1, 0}, /* RGB or grey */
                                         {270, ASCII, page ? 0 : l->text_bytes, 0, TEXT_AT},
                                         {273, offset, 1, PIXELS_AT + page * page_bytes(s), 0},
                                         {277, SHORT, 1, s->channels, 0},
                                         {278, LONG, 1, s->height, 0}, /* one strip */
                                         {279, offset, 1, page_bytes(s), 0},
                                         {282, RATIONAL, 1, resolution, RESOLUTION_AT},
                                         {283, RATIONAL, 1, resolution, RESOLUTION_AT},
                                         {296, SHORT, 1, 1, 0}, /* the description has the unit */
                                         {338, SHORT, s->channels % 2 == 0, 2, 0}, /* alpha */
                                         {339, SHORT, s->channels, tiff_sample_format(s->type), FORMATS_AT}};
    for (int i = 0; i < MOST_ENTRIES; i++)
        count += entries[i].count > 0;
    put(l->file, count, l->big ? 8 : 2);
    for (int i = 0; i < MOST_ENTRIES; i++)
        if (entries[i].count)
            put_entry(l, &entries[i]);
    put(l->file, next, l->big ? 8 : 4);
    for (int spare = (MOST_ENTRIES - count) * (l->big ? 20 : 12); spare > 0; spare -= 4)
        put(l->file, 0, 4);
}

static void put_front(const layout *l, const char *text, int64_t second_directory)
{
    fputs(little_endian() ? "II" : "MM", l->file);
    put(l->file, l->big ? 43 : 42, 2);
    if (l->big) {
        put(l->file, 8, 2);
        put(l->file, 0, 2);
    }
    put(l->file, DIRECTORY_AT, l->big ? 8 : 4);
    fseeko(l->file, DIRECTORY_AT, SEEK_SET);
    put_directory(l, 0, second_directory);
    fseeko(l->file, BITS_AT, SEEK_SET);
    for (int i = 0; i < 8; i++)
        put(l->file, i < 4 ? 8 * dtype_of(l->stack.type)->size : tiff_sample_format(l->stack.type), 2);
    fwrite(l->resolution, sizeof l->resolution, 1, l->file);
    fwrite(text, 1, l->text_bytes, l->file);
}

lks_status begin_stack(FILE *file, const contents *c)
{
    (void)c;
    return fseeko(file, PIXELS_AT, SEEK_SET) == 0 ? success()
                                                  : bad_input("TIFF can't go to a pipe; use .npy");
}

lks_status finish_stack(FILE *file, const contents *c)
{
    layout l = {.file = file, .stack = stack_of(c), .resolution = {1, 1}};
    if (is_calibrated(c, &l.stack)) {
        l.resolution[1] = 1000000;
        l.resolution[0] = (uint32_t)lround(l.resolution[1] / c->voxel.width);
    }
    int64_t pixels_end = PIXELS_AT + l.stack.pages * page_bytes(&l.stack), rest = pixels_end + pixels_end % 2;
    bool beyond = rest + (l.stack.pages - 1) * directory_bytes(&l) > UINT32_MAX;
    l.big = beyond && !suits_imagej(c, &l.stack);
    int64_t directories = beyond && !l.big ? 1 : l.stack.pages;
    if (fseeko(file, rest, SEEK_SET) != 0)
        return file_failure("write", "it");
    for (int64_t page = 1; page < directories; page++)
        put_directory(&l, page, page + 1 < directories ? rest + page * directory_bytes(&l) : 0);
    if (fseeko(file, 0, SEEK_SET) != 0)
        return file_failure("write", "it");
    char *text = describe(c, &l.stack);
    l.text_bytes = strlen(text) + 1;
    put_front(&l, text, directories > 1 ? rest : 0);
    free(text);
    return success();
}
