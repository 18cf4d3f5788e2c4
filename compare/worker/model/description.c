/* What a case's describe callback may declare: buffers, their properties, and the work. */
#include "compare/worker/model/model.h"

#include "common/text.h"

#include <math.h>

static lks_buffer *add_buffer(lks_problem *p, const char *name, buffer_role role, lks_type type,
                              lks_shape shape)
{
    if (find_buffer(p, name) >= 0 || find_parameter(p->of, name) >= 0)
        misuse("%s: the name '%s' is used twice", p->of->name, name);
    if (p->buffer_count == MAX_BUFFERS || !dtype_find(type) || shape.rank < 1 || shape.rank > 6)
        misuse("%s: there may be %d buffers, each with an lks_type and an LKS_SHAPE", p->of->name,
               MAX_BUFFERS);
    lks_buffer *b = &p->buffers[p->buffer_count++];
    *b = (lks_buffer){.role = role, .type = type, .shape = shape};
    copy_name(b->name, name, "a buffer");
    return b;
}

lks_buffer *lks_input(lks_problem *p, const char *name, lks_type type, lks_shape shape)
{
    return add_buffer(p, name, ROLE_INPUT, type, shape);
}

lks_buffer *lks_output(lks_problem *p, const char *name, lks_type type, lks_shape shape)
{
    return add_buffer(p, name, ROLE_OUTPUT, type, shape);
}

lks_buffer *lks_inout(lks_problem *p, const char *name, lks_type type, lks_shape shape)
{
    return add_buffer(p, name, ROLE_INOUT, type, shape);
}

lks_buffer *lks_scratch(lks_problem *p, const char *name, lks_type type, lks_shape shape)
{
    return add_buffer(p, name, ROLE_SCRATCH, type, shape);
}

static void require(const lks_buffer *b, bool holds, const char *call, const char *what)
{
    if (!holds)
        misuse("%s on '%s': %s", call, b->name, what);
}

void lks_set_range(lks_buffer *b, double lo, double hi)
{
    const dtype *t = dtype_of(b->type);
    require(b, is_read(b) && lo < hi && isfinite(hi - lo), "lks_set_range",
            "it takes an input, and lo below hi");
    b->range = (value_range){fmax(lo, t->lowest), fmin(hi, t->highest)};
}

void lks_set_generator(lks_buffer *b, lks_generator_fn *generator)
{
    require(b, is_read(b), "lks_set_generator", "it takes an input");
    b->generator = generator;
}

void lks_allow_special(lks_buffer *b)
{
    require(b, is_read(b) && dtype_of(b->type)->real, "lks_allow_special", "it takes a floating-point input");
    b->special = true;
}

void lks_set_optional(lks_buffer *b)
{
    require(b, is_read(b) && b->generator, "lks_set_optional", "it takes an input that has a generator");
    b->optional = true;
}

void lks_set_constant(lks_buffer *b)
{
    require(b, b->role == ROLE_INPUT, "lks_set_constant", "it takes an input");
    b->constant = true;
}

void lks_set_unread(lks_buffer *b)
{
    require(b, b->role == ROLE_INPUT, "lks_set_unread", "it takes an input");
    b->unread = true;
}

void lks_allow_pitch(lks_buffer *b, int axis)
{
    require(b, axis >= 0 && axis < b->shape.rank, "lks_allow_pitch", "it has no such axis");
    b->pitched = true;
    b->pitch_axis = axis;
}

void lks_allow_unwritten(lks_buffer *b)
{
    require(b, b->role == ROLE_OUTPUT, "lks_allow_unwritten", "it takes an output");
    b->partly_written = true;
}

void lks_set_tolerance(lks_buffer *b, double absolute, double relative)
{
    require(b, is_written(b) && absolute >= 0 && relative >= 0 && isfinite(absolute + relative),
            "lks_set_tolerance", "it takes an output, and finite tolerances of at least 0");
    b->has_tolerance = true;
    b->absolute = absolute;
    b->relative = relative;
}

void lks_set_work(lks_problem *p, double flops, double bytes)
{
    p->flops = flops;
    p->bytes = bytes;
}

void lks_set_oracle_cost(lks_problem *p, double operations)
{
    p->oracle_cost = operations;
}

void lks_set_rate(lks_problem *p, const char *name, double value)
{
    copy_name(p->rate_name, name, "a rate");
    p->rate = value;
}

void lks_allow_split(lks_problem *p, const char *size, int64_t step)
{
    p->split_size = find_parameter(p->of, size);
    p->split_step = step;
    if (p->split_size < 0 || p->of->parameters[p->split_size].kind != PARAMETER_SIZE || step < 1)
        misuse("lks_allow_split: it takes a size of %s, and a step of at least 1", p->of->name);
}
