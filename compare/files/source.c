/* Between arrays and sources. */
#include "compare/files/codec.h"

#include "common/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    array whole;
    int64_t done;
} held_array;

static lks_status read_held(array_source *source, int64_t steps, void *into, int64_t *got)
{
    held_array *held = source->state;
    const array *a = &held->whole;
    int64_t step = step_bytes(a->type, a->shape), lanes = dtype_of(a->type)->lanes;
    *got = LESSER(steps, a->shape.extent[0] - held->done);
    int64_t first = held->done * step, bytes = *got * step, scalar = dtype_of(a->type)->size / lanes;
    held->done += *got;
    if (a->data)
        memcpy(into, (const char *)a->data + first, bytes);
    else if (fseeko(a->file, a->offset + first, SEEK_SET) != 0 ||
             (int64_t)fread(into, 1, bytes, a->file) != bytes)
        return bad_input("it changed or failed while it was being read");
    else if (a->swapped)
        swap_bytes(into, (int)scalar, bytes / scalar);
    return success();
}

static void close_held(array_source *source)
{
    array_free(&((held_array *)source->state)->whole);
    free(source->state);
}

lks_status source_of_array(array *a, array_source *source)
{
    held_array *held = zeroed(1, sizeof *held);
    held->whole = *a;
    *source = (array_source){a->type, a->shape, .read = read_held, .close = close_held, .state = held};
    *a = (array){0};
    return success();
}

typedef struct {
    array_source inner;
    char *path;
} named_source;

static lks_status read_named(array_source *source, int64_t steps, void *into, int64_t *got)
{
    named_source *named = source->state;
    return about_file(named->path, named->inner.read(&named->inner, steps, into, got));
}

static void close_named(array_source *source)
{
    named_source *named = source->state;
    named->inner.close(&named->inner);
    free(named->path);
    free(named);
}

void source_name(array_source *source, const char *path)
{
    named_source *named = zeroed(1, sizeof *named);
    *named = (named_source){*source, text_of("%s", path)};
    source->read = read_named;
    source->close = close_named;
    source->state = named;
}

/* The array that the source merely holds, or NULL. */
static array *held_by(const array_source *source)
{
    const array_source *inner = source->read == read_named ? &((named_source *)source->state)->inner : source;
    return inner->read == read_held ? &((held_array *)inner->state)->whole : NULL;
}

array source_facts(const array_source *source)
{
    return (array){source->type, source->shape, .column = held_by(source) && held_by(source)->column};
}

/* An array that the source holds is handed over, not copied. */
static lks_status take(array_source *source, bool on_disk_too, array *a)
{
    named_source *named = source->read == read_named ? source->state : NULL;
    array *whole = held_by(source);
    if (whole && (whole->data || on_disk_too)) {
        *a = *whole;
        *whole = (array){0};
        return success();
    }
    int64_t got = 0;
    lks_status status = array_create(a, source->type, source->shape);
    if (status.code)
        return named ? about_file(named->path, status) : status;
    TRY(source->read(source, a->shape.extent[0], a->data, &got));
    return got == a->shape.extent[0] ? success() : bad_input("an input ended early");
}

static lks_status take_and_close(array_source *source, bool on_disk_too, array *a)
{
    lks_status status = take(source, on_disk_too, a);
    if (status.code)
        array_free(a);
    source->close(source);
    *source = (array_source){0};
    return status;
}

lks_status source_take(array_source *source, array *a)
{
    return take_and_close(source, true, a);
}

lks_status source_load(array_source *source, array *a)
{
    return take_and_close(source, false, a);
}
