/* A problem as the engine sees it: its defaults, and the buffers that its case describes. */
#include "compare/worker/model/model.h"

#include "common/text.h"

#include <math.h>

void problem_init(lks_problem *p, const lks_case *c, const given_files *given)
{
    *p = (lks_problem){.of = c, .given = given};
    EACH_PARAMETER (i, c)
        p->values[i] = parameter_default(c, i);
}

double followed_value(const lks_problem *p, int index)
{
    const parameter *of = &p->of->parameters[index];
    double value = of->scale * p->values[of->leader] + of->offset;
    return of->kind == PARAMETER_SIZE ? fmax(ceil(value), 1) : value;
}

static bool has_size_zero(const lks_problem *p)
{
    bool found = false;
    EACH_PARAMETER (i, p->of)
        found = found || (p->of->parameters[i].kind == PARAMETER_SIZE && p->values[i] == 0);
    return found;
}

/* Nothing is then made for it or compared in it, and any access to it is out of bounds. */
static void stand_in_if_empty(lks_buffer *b)
{
    lks_buffer empty = {
        .role = ROLE_SCRATCH, .type = b->type, .shape = b->shape, .pitch_axis = b->pitch_axis};
    for (int axis = 0; axis < b->shape.rank; axis++) {
        empty.empty = empty.empty || !b->shape.extent[axis];
        empty.shape.extent[axis] += !b->shape.extent[axis];
    }
    memcpy(empty.name, b->name, sizeof empty.name);
    *b = empty.empty ? empty : *b;
}

bool has_empty_buffer(const lks_problem *p)
{
    bool found = false;
    EACH_BUFFER (i, p)
        found = found || p->buffers[i].empty;
    return found;
}

lks_status problem_describe(lks_problem *p)
{
    p->buffer_count = 0;
    p->flops = p->bytes = p->oracle_cost = p->rate = 0;
    p->split_step = 0;
    p->reason = success();
    p->of->describe(p);
    if (p->reason.code)
        return bad_input("%s: %.400s", p->of->name, p->reason.message);
    double bytes = 0;
    bool writes = false;
    EACH_BUFFER (i, p) {
        lks_buffer *b = &p->buffers[i];
        writes = writes || is_written(b);
        if (has_size_zero(p))
            stand_in_if_empty(b);
        if (shape_elements(&b->shape) < 0)
            return bad_input("%s: the size of %s, %s, is empty or overflows", p->of->name, b->name,
                             shape_as_text(&b->shape).text);
        bytes += (double)shape_elements(&b->shape) * dtype_of(b->type)->size *
                 ((is_read(b) && !b->unread) + is_written(b));
    }
    if (!writes)
        misuse("%s describes no output", p->of->name);
    p->bytes = p->bytes > 0 ? p->bytes : bytes;
    return success();
}

int64_t problem_elements(const lks_problem *p)
{
    int64_t total = 0;
    EACH_BUFFER (i, p)
        total += shape_elements(&p->buffers[i].shape);
    return total;
}

int find_buffer(const lks_problem *p, const char *name)
{
    EACH_BUFFER (i, p)
        if (text_is(p->buffers[i].name, name))
            return i;
    return -1;
}

const array *given_array(const given_files *given, const char *name)
{
    for (int i = 0; given && i < given->count; i++)
        if (text_is(given->names[i], name))
            return &given->arrays[i];
    return NULL;
}

bool is_costly(const lks_problem *p)
{
    bool beyond = false;
    EACH_PARAMETER (i, p->of)
        beyond = beyond || (p->of->parameters[i].kind == PARAMETER_SIZE &&
                            p->values[i] > (double)p->of->parameters[i].hi);
    return p->flops > 0 ? p->flops > 0x1p31 : beyond;
}
