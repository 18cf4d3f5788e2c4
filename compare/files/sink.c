/* Writing an array, at once or a part at a time. */
#include "compare/files/codec.h"

#include "common/output_file.h"
#include "common/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const codec *codec;
    lks_type given;
    contents stored;
    char *path;
    output_file file;
    int64_t done;
    /* For a format that is written at once. */
    array collected;
    bool saved;
} writer;

/* No format has bfloat16; float32 holds it exactly. */
static lks_type stored_type(lks_type type)
{
    return type == LKS_BF16 ? LKS_F32 : type;
}

static lks_status collect(writer *w, const array *steps)
{
    int64_t step = step_bytes(steps->type, steps->shape), needed = w->done + steps->shape.extent[0];
    if (!w->collected.data || needed > w->collected.shape.extent[0]) {
        array larger;
        lks_shape shape = w->stored.shape;
        shape.extent[0] = w->stored.open_ended ? 2 * needed : shape.extent[0];
        TRY(array_create(&larger, steps->type, shape));
        if (w->collected.data)
            memcpy(larger.data, w->collected.data, w->done * step);
        array_free(&w->collected);
        w->collected = larger;
    }
    memcpy((char *)w->collected.data + w->done * step, steps->data, array_bytes(steps));
    return success();
}

static lks_status store(writer *w, const array *steps)
{
    if (!w->codec->write) {
        bool whole = fwrite(steps->data, 1, array_bytes(steps), w->file.stream) == array_bytes(steps);
        return whole ? success() : file_failure("write", "it");
    }
    w->saved = !w->stored.open_ended && shapes_equal(&steps->shape, &w->stored.shape);
    return w->saved ? w->codec->write(w->file.stream, steps) : collect(w, steps);
}

static lks_status append(writer *w, const array *steps)
{
    lks_shape expected = w->stored.shape;
    expected.extent[0] = steps->shape.extent[0];
    if (steps->type != w->given || !shapes_equal(&steps->shape, &expected) ||
        (!w->stored.open_ended && steps->shape.extent[0] > w->stored.shape.extent[0] - w->done))
        return failure(LKS_ERROR_FAILED, "a part of %s %s does not fit it", shape_as_text(&steps->shape).text,
                       dtype_of(steps->type)->name);
    if (!steps->shape.extent[0])
        return success();
    array converted = {0};
    bool ready = steps->type == w->stored.type && steps->data;
    if (!ready)
        TRY(array_convert(steps, w->stored.type, &converted));
    lks_status status = store(w, ready ? steps : &converted);
    array_free(&converted);
    w->done += steps->shape.extent[0];
    return status;
}

static lks_status write_steps(array_sink *sink, const array *steps)
{
    writer *w = sink->state;
    return about_file(w->path, append(w, steps));
}

static lks_status finish(writer *w)
{
    if (!w->done)
        return bad_input("there was nothing to write to it");
    if (!w->stored.open_ended && w->done != w->stored.shape.extent[0])
        return failure(LKS_ERROR_FAILED, "only %" PRId64 " of its %" PRId64 " steps were written", w->done,
                       w->stored.shape.extent[0]);
    w->stored.shape.extent[0] = w->done;
    if (w->codec->accepts)
        TRY(w->codec->accepts(&w->stored));
    if (w->codec->finish)
        return w->codec->finish(w->file.stream, &w->stored);
    w->collected.shape = w->stored.shape;
    return w->saved ? success() : w->codec->write(w->file.stream, &w->collected);
}

static lks_status write_and_publish(array_sink *sink, const array *steps)
{
    writer *w = sink->state;
    TRY(write_steps(sink, steps));
    TRY(about_file(w->path, finish(w)));
    return fseeko(w->file.stream, 0, SEEK_END) == 0 ? output_publish(&w->file)
                                                    : file_failure("write", w->path);
}

void sink_publish_each_part(array_sink *sink)
{
    sink->write = write_and_publish;
}

static lks_status close_writer(array_sink *sink, lks_status written)
{
    writer *w = sink->state;
    written = output_close(&w->file, written.code ? written : about_file(w->path, finish(w)));
    array_free(&w->collected);
    free(w->path);
    free(w);
    *sink = (array_sink){0};
    return written;
}

static lks_status open_writer(const char *path, contents c, array_sink *sink)
{
    writer w = {.given = c.type, .stored = c};
    *sink = (array_sink){0};
    w.stored.type = stored_type(c.type);
    w.stored.shape.extent[0] = c.open_ended ? 1 : c.shape.extent[0];
    TRY(about_file(path, choose_writer(path, &w.stored, &w.codec)));
    TRY(output_open(&w.file, path));
    lks_status status = w.codec->begin ? w.codec->begin(w.file.stream, &w.stored) : success();
    if (status.code)
        return output_close(&w.file, about_file(path, status));
    w.path = text_of("%s", path);
    *sink = (array_sink){write_steps, close_writer, memcpy(zeroed(1, sizeof w), &w, sizeof w)};
    return success();
}

lks_status sink_open(const char *path, lks_type type, lks_shape shape, bool open_ended, array_sink *sink)
{
    return open_writer(path, (contents){type, shape, open_ended, .planes = false}, sink);
}

lks_status sink_open_planes(const char *path, lks_type type, lks_shape shape, bool open_ended,
                            array_sink *sink)
{
    return sink_open_volume(path, type, shape, open_ended, (voxel_size){0}, sink);
}

lks_status sink_open_volume(const char *path, lks_type type, lks_shape shape, bool open_ended,
                            voxel_size voxel, array_sink *sink)
{
    return open_writer(path, (contents){type, shape, open_ended, .planes = true, .voxel = voxel}, sink);
}

lks_status array_check_saveable(const char *path, lks_type type, const lks_shape *shape)
{
    const codec *chosen = NULL;
    TRY(about_file(path,
                   choose_writer(path, &(contents){.type = stored_type(type), .shape = *shape}, &chosen)));
    return output_check(path);
}

lks_status array_save(const char *path, const array *a)
{
    array_sink sink;
    lks_status status = sink_open(path, a->type, a->shape, false, &sink);
    return sink.close ? sink.close(&sink, sink.write(&sink, a)) : status;
}
