/* Frames from the general formats. Most can only be read from start to end, so for many passes the chosen
 * rows are copied to a temporary file. */
#include "compare/files/tomography/frames.h"

#include "common/output_file.h"
#include "common/text.h"
#include "compare/files/codec.h"
#include "compare/files/folder.h"
#include "compare/files/tomography/strips.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct {
    char *path;
    lks_shape shape;      /* the file's */
    array_source source;  /* open until `held` has all that will be read */
    strip_reader *strips; /* a short cut, while it works */
    array held;           /* some frames, in memory or on disk */
    int64_t first, end;   /* those frames */
    index_range rows;     /* and their rows */
} reader;

bool is_rereadable(const char *path)
{
    struct stat facts;
    return !text_is(path, "-") &&
           (stat(path, &facts) != 0 || S_ISREG(facts.st_mode) || S_ISDIR(facts.st_mode));
}

static void close_source(reader *r)
{
    if (r->source.close)
        r->source.close(&r->source);
    r->source = (array_source){0};
    if (r->strips)
        strips_close(r->strips);
    r->strips = NULL;
}

static lks_status start_again(reader *r)
{
    close_source(r);
    r->first = r->end = 0;
    TRY(source_open(r->path, &r->source));
    return r->source.type == r->held.type && shapes_equal(&r->source.shape, &r->shape)
               ? success()
               : about_file(r->path, bad_input("it changed while it was being read"));
}

/* A step of the source may hold several frames, as in a folder of TIFF stacks. */
static lks_status hold_frame(const frame_stack *stack, int64_t frame, index_range rows)
{
    reader *r = stack->state;
    int64_t got = 0;
    int64_t frames_a_step = array_scalars(&r->held) / (stack->rows * stack->bins);
    array one = {r->held.type, LKS_SHAPE(stack->rows, stack->bins), .data = r->held.data};
    if (r->strips && strips_read(r->strips, frame, rows, &one)) {
        r->first = frame;
        r->end = frame + 1;
        return success();
    }
    if (r->strips || frame < r->first)
        TRY(start_again(r));
    while (frame >= r->end) {
        TRY(r->source.read(&r->source, 1, r->held.data, &got));
        if (!got)
            return about_file(r->path, bad_input("it ends early"));
        r->first = r->end;
        r->end += frames_a_step;
    }
    return success();
}

static int64_t start_of_row(const frame_stack *stack, int64_t frame, int64_t row)
{
    const reader *r = stack->state;
    assert(frame >= r->first && frame < r->end && row >= r->rows.first);
    return ((frame - r->first) * r->rows.count + (row - r->rows.first) / r->rows.step) * stack->bins;
}

static lks_status read_frames(const frame_stack *stack, int64_t first, int64_t frames, index_range rows,
                              float *into)
{
    const reader *r = stack->state;
    for (int64_t frame = first; frame < first + frames; frame++) {
        if (r->source.read)
            TRY(hold_frame(stack, frame, rows));
        for (int64_t i = 0; i < rows.count; i++)
            for (int64_t bin = 0; bin < stack->bins; bin += ARRAY_CHUNK) {
                double values[ARRAY_CHUNK];
                int64_t count = LESSER(ARRAY_CHUNK, stack->bins - bin);
                array_read(&r->held, start_of_row(stack, frame, range_at(rows, i)) + bin, count, values);
                for (int64_t k = 0; k < count; k++)
                    *into++ = (float)values[k];
            }
    }
    return success();
}

static lks_status copy_rows(const frame_stack *stack, index_range rows, FILE *copy)
{
    const reader *r = stack->state;
    size_t size = dtype_of(r->held.type)->size;
    for (int64_t frame = 0; frame < stack->frames && !ferror(copy); frame++) {
        TRY(hold_frame(stack, frame, rows));
        for (int64_t i = 0; i < rows.count; i++)
            fwrite((char *)r->held.data + start_of_row(stack, frame, range_at(rows, i)) * size, size,
                   stack->bins, copy);
    }
    return ferror(copy) || fflush(copy) ? file_failure("copy", "the projections to TMPDIR") : success();
}

static lks_status keep_rows(const frame_stack *stack, index_range rows)
{
    reader *r = stack->state;
    array kept = {.type = r->held.type, .shape = LKS_SHAPE(stack->frames, rows.count, stack->bins)};
    if (!r->source.read)
        return success();
    TRY(temporary_file(&kept.file));
    lks_status status = copy_rows(stack, rows, kept.file);
    close_source(r);
    array_free(&r->held);
    *r = (reader){.path = r->path, .held = kept, .end = stack->frames, .rows = rows};
    return status;
}

static void close_reader(const frame_stack *stack)
{
    reader *r = stack->state;
    close_source(r);
    array_free(&r->held);
    free(r->path);
    free(r);
}

static lks_status start_reading(reader *r, bool one_row, frame_stack *stack)
{
    if (!is_rereadable(r->path))
        return about_file(r->path, bad_input("here it must be a file, which can be read twice"));
    TRY(source_open(r->path, &r->source));
    lks_shape step = r->shape = r->source.shape;
    stack->lone = step.rank < 3;
    stack->bins = step.extent[step.rank - 1];
    stack->rows = step.rank == 1 || (step.rank == 2 && one_row) ? 1 : step.extent[step.rank - 2];
    stack->frames = shape_elements(&step) / stack->rows / stack->bins;
    r->rows = whole_range(stack->rows);
    if (dtype_of(r->source.type)->lanes > 1 || (step.rank > 3 && stack->bins <= 4))
        return about_file(r->path, bad_input("it is %s %s, but a detector's frames are real and grey",
                                             shape_as_text(&step).text, dtype_of(r->source.type)->name));
    stack->remark = r->source.remark ? r->source.remark(&r->source) : NULL;
    r->strips = strips_open && !stack->lone ? strips_open(r->path, stack->frames) : NULL;
    /* Any other single file is either held whole already, or lies on disk as it would in memory. */
    if (stack->lone || (!r->strips && !names_several_files(r->path))) {
        r->end = stack->frames;
        return source_take(&r->source, &r->held);
    }
    step.extent[0] = 1;
    return array_create(&r->held, r->source.type, step);
}

lks_status frames_open(const char *path, bool one_row, frame_stack *stack)
{
    reader *r = zeroed(1, sizeof *r);
    r->path = text_of("%s", path);
    *stack = (frame_stack){.read = read_frames, .keep = keep_rows, .close = close_reader, .state = r};
    lks_status status = start_reading(r, one_row, stack);
    if (status.code) {
        close_reader(stack);
        free(stack->remark);
        *stack = (frame_stack){0};
    }
    return status;
}
