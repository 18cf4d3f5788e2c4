/* From a part's outputs to the user's files. */
#include "compare/worker/run/pipeline.h"

#include "compare/files/files.h"

#include <math.h>
#include <string.h>

static lks_status open_output(pipeline *f, int index, const char *path)
{
    const lks_buffer *b = &f->whole.buffers[index];
    const file_adapter *adapter = f->binding->adapter;
    output_request request = {b->name, path, b->type, b->shape, f->open_ended && f->grows[index]};
    if (adapter && adapter->open_output)
        TRY(adapter->open_output(f->binding, &f->whole, &request, &f->sinks[index]));
    if (!f->sinks[index].write)
        TRY(sink_open(path, b->type, b->shape, request.open_ended, &f->sinks[index]));
    if (!f->split || f->grows[index])
        return success();
    array *sum = &f->sums.at[index];
    TRY(array_create(sum, dtype_of(b->type)->lanes == 2 ? LKS_C128 : LKS_F64, b->shape));
    memset(sum->data, 0, array_bytes(sum));
    return success();
}

lks_status open_outputs(pipeline *f)
{
    const assignments *outputs = &f->binding->outputs;
    const lks_buffer *first = f->whole.buffers;
    while (!is_written(first))
        first++;
    if (!outputs->count)
        return bad_input("no file is named for the result: add %s%s=FILE", first->name,
                         is_read(first) ? ".out" : "");
    for (const assignment *output = outputs->at; output < outputs->at + outputs->count; output++) {
        int index = find_buffer(&f->whole, output->name);
        if (index < 0)
            return bad_input("%s has no output '%s' with these parameters", f->whole.of->name, output->name);
        for (const assignment *other = outputs->at; other < output; other++)
            if (text_is(other->text, output->text))
                return bad_input("%.100s and %.100s are both to be saved as %.250s", other->name,
                                 output->name, output->text);
        TRY(open_output(f, index, output->text));
    }
    return success();
}

static lks_status write_as(array_sink *sink, const array *a, lks_type type)
{
    if (a->type == type)
        return sink->write(sink, a);
    array converted;
    TRY(array_convert(a, type, &converted));
    lks_status status = sink->write(sink, &converted);
    array_free(&converted);
    return status;
}

static void add_to(array *sum, const array *part)
{
    double values[ARRAY_CHUNK], *total = sum->data;
    for (int64_t first = 0, scalars = array_scalars(sum); first < scalars; first += ARRAY_CHUNK) {
        int64_t count = LESSER(ARRAY_CHUNK, scalars - first);
        array_read(part, first, count, values);
        for (int64_t i = 0; i < count; i++)
            total[first + i] += values[i];
    }
}

lks_status save_part(pipeline *f, const slot *s)
{
    EACH_BUFFER (i, &s->problem) {
        array part = host_buffers_view(&s->out, &s->problem, i);
        if (f->sums.at[i].data)
            add_to(&f->sums.at[i], &part);
        else if (f->sinks[i].write)
            TRY(write_as(&f->sinks[i], &part, s->problem.buffers[i].type));
    }
    return success();
}

static lks_status save_sum(pipeline *f, int index)
{
    const lks_buffer *b = &f->whole.buffers[index];
    const dtype *t = dtype_of(b->type);
    const double *total = f->sums.at[index].data;
    for (int64_t i = 0; !t->real && i < array_scalars(&f->sums.at[index]); i++)
        if (total[i] < t->lowest || total[i] > t->highest || fabs(total[i]) >= 0x1p53)
            return bad_input("the input is so long that %s overflows %s", b->name, t->name);
    return write_as(&f->sinks[index], &f->sums.at[index], b->type);
}

lks_status close_outputs(pipeline *f, lks_status status)
{
    EACH_BUFFER (i, &f->whole)
        if (!status.code && f->sums.at[i].data)
            status = save_sum(f, i);
    EACH_BUFFER (i, &f->whole)
        if (f->sinks[i].write)
            status = f->sinks[i].close(&f->sinks[i], status);
    return status;
}
