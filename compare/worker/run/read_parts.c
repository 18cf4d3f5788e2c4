/* From the user's files to a part's inputs. */
#include "compare/worker/run/pipeline.h"

#include "compare/files/files.h"
#include "compare/worker/judge/inputs.h"

#include <inttypes.h>
#include <string.h>

lks_status check_inputs_given(const binding *b, const lks_problem *p)
{
    EACH_BUFFER (i, p) {
        const lks_buffer *input = &p->buffers[i];
        if (is_read(input) && !input->unread && !input->optional && binding_find(b, input->name) < 0)
            return bad_input("%s needs a file for its input %s: add %s=FILE", p->of->name, input->name,
                             input->name);
    }
    return success();
}

/* A file's array is taken over if it has the right type already. */
static lks_status load_input(pipeline *f, int index)
{
    const lks_buffer *b = &f->part.buffers[index];
    array *into = &f->fixed.at[index];
    int file = binding_find(f->binding, b->name);
    if (!is_read(b)) {
        TRY(array_create(into, b->type, b->shape));
        memset(into->data, 0, array_bytes(into));
        return success();
    }
    if (file < 0)
        return generate_input(&f->part, b, PATTERN_SIGNED, 0, into);
    TRY(binding_load_input(f->binding, file));
    array *given = &f->binding->given.arrays[file];
    if (given->type == b->type && given->data)
        into->data = given->data, given->data = NULL;
    else
        TRY(array_convert(given, b->type, into));
    into->type = b->type;
    into->shape = b->shape;
    return success();
}

static lks_status stream_input(pipeline *f, int index)
{
    int file = binding_find(f->binding, f->part.buffers[index].name);
    array_source *source = &f->binding->sources[file];
    array taken = f->binding->given.arrays[file];
    if (source->read)
        return success();
    f->binding->given.arrays[file] = (array){.type = taken.type, .shape = taken.shape};
    return source_of_array(&taken, source);
}

lks_status load_constants(pipeline *f)
{
    EACH_BUFFER (i, &f->part)
        if (f->part.buffers[i].constant && !f->part.buffers[i].unread)
            TRY(load_input(f, i));
    return success();
}

void return_constants(pipeline *f)
{
    EACH_BUFFER (i, &f->part) {
        int file = binding_find(f->binding, f->part.buffers[i].name);
        array *own = &f->fixed.at[i], *given = file < 0 ? NULL : &f->binding->given.arrays[file];
        if (own->data && given && given->type == own->type && !given->data && !given->file)
            given->data = own->data, own->data = NULL;
    }
}

lks_status load_fixed_inputs(pipeline *f)
{
    EACH_BUFFER (i, &f->part) {
        const lks_buffer *b = &f->part.buffers[i];
        if (is_loaded(b) && !b->unread && !b->constant)
            TRY(f->grows[i] && is_read(b) ? stream_input(f, i) : load_input(f, i));
    }
    return success();
}

lks_status upload_fixed_inputs(const pipeline *f, lane *l, bool constant)
{
    EACH_BUFFER (i, &l->problem) {
        const array *input = &f->fixed.at[i];
        array narrow = {0};
        host_buffers one = {0};
        if (!input->data || l->problem.buffers[i].constant != constant)
            continue;
        if (stored_type(l->problem.variant, &l->problem.buffers[i]) != input->type)
            TRY(array_convert(input, stored_type(l->problem.variant, &l->problem.buffers[i]), &narrow));
        one.at[i] = narrow.data ? narrow.data : input->data;
        lks_status status = lane_upload(l, &one), waited = lane_wait(l);
        array_free(&narrow);
        TRY(status.code ? status : waited);
    }
    return success();
}

/* The only place where the reader can be cancelled, since a pipe may keep it here for ever. */
static lks_status read_steps(array_source *source, int64_t steps, void *into, int64_t *got)
{
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
    lks_status status = source->read(source, steps, into, got);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    return status;
}

static lks_status convert_in_place(void *data, lks_type from, lks_type to, lks_shape shape)
{
    array converted;
    if (from == to)
        return success();
    TRY(array_convert(&(array){.type = from, .shape = shape, .data = data}, to, &converted));
    memcpy(data, converted.data, array_bytes(&converted));
    array_free(&converted);
    return success();
}

static lks_status read_input(pipeline *f, int index, void *into, int64_t wanted, int64_t *size)
{
    const lks_buffer *b = &f->part.buffers[index];
    array_source *source = &f->binding->sources[binding_find(f->binding, b->name)];
    double steps_per_unit = (double)b->shape.extent[0] / f->part.values[f->part.split_size];
    int64_t steps = (int64_t)((double)wanted * steps_per_unit + 0.5), got = 0;
    TRY(read_steps(source, steps, into, &got));
    if (got < steps && !source->open_ended)
        return bad_input("%s ends early", b->name);
    *size = LESSER(*size, got == steps ? wanted : (int64_t)((double)got / steps_per_unit));
    lks_shape shape = b->shape;
    shape.extent[0] = got;
    return got ? convert_in_place(into, source->type, b->type, shape) : success();
}

static lks_status inspect(const pipeline *f, int64_t first, const slot *s)
{
    lks_problem view = s->problem;
    EACH_BUFFER (i, &view)
        view.buffers[i].data = s->in.at[i] ? s->in.at[i] : f->fixed.at[i].data;
    int returned = view.of->inspector ? view.of->inspector(&view) : 0;
    if (!returned)
        return success();
    const char *reason = view.reason.code ? view.reason.message : "the case refuses these inputs";
    if (!first)
        return bad_input("%s", reason);
    return bad_input("%.350s (counting from %s %" PRId64 ")", reason,
                     view.of->parameters[view.split_size].name, first);
}

/* The end of a stream may be too short to make a problem. */
static lks_status shorten(const pipeline *f, slot *s, int64_t *size)
{
    lks_status status = part_of_size(f, *size, &s->problem);
    int64_t whole_steps = *size / f->whole.split_step * f->whole.split_step;
    if (!status.code || !f->open_ended)
        return status;
    lks_note(NULL, "the last %" PRId64 " of %s are left out: %.300s", *size - whole_steps,
             f->whole.of->parameters[f->whole.split_size].name, status.message);
    *size = whole_steps;
    return *size ? part_of_size(f, *size, &s->problem) : success();
}

lks_status read_part(pipeline *f, int64_t first, slot *s, int64_t *size)
{
    int64_t full = f->split ? (int64_t)f->part.values[f->part.split_size] : 1;
    int64_t left = f->open_ended ? full
                   : f->split    ? (int64_t)f->whole.values[f->whole.split_size] - first
                                 : 1 - first;
    s->problem = f->part;
    *size = LESSER(full, left);
    EACH_BUFFER (i, &f->part)
        if (s->in.at[i] && *size)
            TRY(read_input(f, i, s->in.at[i], LESSER(full, left), size));
    if (*size && *size < full)
        TRY(shorten(f, s, size));
    if (!*size)
        return first ? success() : bad_input("the input ends before there is anything to compute");
    TRY(inspect(f, first, s));
    EACH_BUFFER (i, &s->problem) {
        const lks_buffer *b = &s->problem.buffers[i];
        if (s->in.at[i])
            TRY(convert_in_place(s->in.at[i], b->type, stored_type(s->problem.variant, b), b->shape));
    }
    return success();
}
