/* What an image file means to resize: whether it is a stack, its proportions, and whether it has alpha. */
#include "compare/files/adapter.h"

#include "common/text.h"
#include "compare/files/files.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CHANNELS = 4 };

static const char *const sides[] = {"height", "width"}, *const src_sides[] = {"src_height", "src_width"};

static bool word_is(const binding *b, const char *name, const char *text)
{
    return binding_word(b, name) && text_is(binding_word(b, name), text);
}

/* 0 unless the word is one positive number. */
static double size_in(const binding *b, const char *name)
{
    const char *text = binding_word(b, name);
    char *end = NULL;
    double size = strtod(text ? text : "", &end);
    return size >= 1 && isfinite(size) && !*end ? size : 0;
}

static bool has_too_many_axes(const lks_shape *shape)
{
    return shape->rank > (shape->extent[shape->rank - 1] > MOST_CHANNELS ? 3 : 4);
}

/* Such as the [1][1][H][W] of a neural network. On failure the source is closed. */
static lks_status drop_leading_ones(array_source *source)
{
    array a;
    TRY(source_load(source, &a));
    while (a.shape.rank > 2 && a.shape.extent[0] == 1)
        memmove(a.shape.extent, a.shape.extent + 1, --a.shape.rank * sizeof a.shape.extent[0]);
    return source_of_array(&a, source);
}

/* Three axes are [H][W][C] if the last could be channels, and neither the file nor `batch` makes them a
 * stack. A grey stack gains a last axis of 1, and the binding's state says so. */
static lks_status bind_images(binding *b, const char *path, double src_size[2])
{
    array_source source;
    TRY(source_open(text_is(path, "-") ? "/dev/stdin" : path, &source));
    lks_shape *shape = &source.shape;
    if (has_too_many_axes(shape) && shape->extent[0] == 1 && !source.open_ended)
        TRY(drop_leading_ones(&source));
    if (shape->rank == 3 && (shape->extent[2] > MOST_CHANNELS || source.stacked || size_in(b, "batch") > 1)) {
        shape->extent[shape->rank++] = 1;
        binding_set_state(b, zeroed(1, 1));
    }
    binding_add_source(b, "src", source);
    int64_t channels = shape->rank > 2 ? shape->extent[shape->rank - 1] : 1;
    if (has_too_many_axes(shape))
        return bad_input(
            "%.200s is %s, but resize takes one image or one stack: [H][W], [H][W][C], [B][H][W] or "
            "[B][H][W][C], with at most 4 channels",
            path, shape_as_text(shape).text);
    src_size[0] = shape->rank > 1 ? (double)shape->extent[shape->rank == 4] : 1;
    src_size[1] = (double)shape->extent[shape->rank == 4 ? 2 : shape->rank > 1];
    if (channels % 2 == 0 && !binding_word(b, "alpha") && !word_is(b, "method", "nearest"))
        binding_note(
            b, "the last channel is resized like the others, so if it is alpha, hidden colours bleed into "
               "visible ones; alpha=premultiply prevents that");
    return success();
}

static lks_status keep_proportions(binding *b, int side, const double src_size[2])
{
    double other = size_in(b, sides[!side]);
    if (!other)
        return bad_input("%s=auto needs one number for %s", sides[side], sides[!side]);
    if (!src_size[0] || !src_size[1])
        return bad_input("%s=auto needs src=FILE, or one number each for src_width and src_height",
                         sides[side]);
    binding_set_word(b, sides[side], "%.0f", fmax(round(other * src_size[side] / src_size[!side]), 1));
    return success();
}

static lks_status open_inputs(binding *b)
{
    const char *path = binding_word(b, "src");
    double src_size[] = {size_in(b, src_sides[0]), size_in(b, src_sides[1])};
    if (path)
        TRY(bind_images(b, path, src_size));
    for (int side = 0; side < 2; side++)
        if (word_is(b, sides[side], "auto"))
            return keep_proportions(b, side, src_size);
    for (int side = 0; path && side < 2; side++)
        if (!binding_word(b, sides[side]) && binding_word(b, sides[!side]))
            binding_note(b, "%s is left at its default; %s=auto keeps the image's proportions", sides[side],
                         sides[side]);
    return success();
}

static lks_status write_grey(array_sink *sink, const array *steps)
{
    array_sink *file = sink->state;
    array planes = *steps;
    planes.shape.rank--;
    return file->write(file, &planes);
}

static lks_status close_grey(array_sink *sink, lks_status written)
{
    array_sink *file = sink->state;
    written = file->close(file, written);
    free(file);
    *sink = (array_sink){0};
    return written;
}

/* A grey stack is written as it came, without the axis of channels. */
static lks_status open_output(binding *b, const lks_problem *p, const output_request *output,
                              array_sink *sink)
{
    (void)p;
    if (!binding_state(b))
        return success();
    array_sink file;
    lks_shape planes = output->shape;
    planes.rank--;
    TRY(sink_open_planes(output->path, output->type, planes, output->open_ended, &file));
    *sink = (array_sink){write_grey, close_grey, zeroed(1, sizeof file)};
    *(array_sink *)sink->state = file;
    return success();
}

static const file_adapter adapter = {"resize", open_inputs, open_output};
FILE_ADAPTER(adapter);
