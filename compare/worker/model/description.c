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

void require_of_buffer(const lks_buffer *b, bool holds, const char *call, const char *what)
{
    if (!holds)
        misuse("%s on '%s': %s", call, b->name, what);
}

lks_buffer *lks_structs(lks_problem *p, const char *name, int64_t count, size_t bytes)
{
    return add_buffer(p, name, ROLE_SCRATCH, LKS_U8, LKS_SHAPE(count, (int64_t)bytes));
}

void lks_set_field(lks_buffer *b, const lks_buffer *structs, size_t offset)
{
    int64_t count = structs->shape.extent[0], bytes = dtype_of(b->type)->size;
    for (int axis = 1; axis < b->shape.rank; axis++)
        bytes *= b->shape.extent[axis];
    require_of_buffer(b,
                      structs < b && structs->role == ROLE_SCRATCH && structs->type == LKS_U8 &&
                          structs->shape.rank == 2 && !b->pitched,
                      "lks_set_field",
                      "it takes what lks_structs returned before the field was described, and no pitch");
    require_of_buffer(
        b, b->shape.extent[0] == count && (int64_t)offset + bytes <= structs->shape.extent[1],
        "lks_set_field",
        "its first extent must be the count of structs, and the rest must fit in one from that offset");
    b->field_of = (int)(structs - b);
    b->field_offset = offset;
}

void lks_set_range(lks_buffer *b, double lo, double hi)
{
    const dtype *t = dtype_of(b->type);
    require_of_buffer(b, is_read(b) && (lo <= hi || shape_elements(&b->shape) < 0) && isfinite(hi - lo),
                      "lks_set_range", "it takes an input, and lo no greater than hi");
    b->has_range = true;
    b->range = (value_range){fmax(lo, t->lowest), fmin(hi, t->highest)};
}

void lks_set_generator(lks_buffer *b, lks_generator_fn *generator)
{
    require_of_buffer(b, is_read(b), "lks_set_generator", "it takes an input");
    b->generator = generator;
}

void lks_allow_special(lks_buffer *b)
{
    require_of_buffer(b, is_read(b) && dtype_of(b->type)->real, "lks_allow_special",
                      "it takes a floating-point input");
    b->special = true;
}

void lks_set_optional(lks_buffer *b)
{
    require_of_buffer(b, is_read(b) && b->generator, "lks_set_optional",
                      "it takes an input that has a generator");
    b->optional = true;
}

void lks_set_constant(lks_buffer *b)
{
    require_of_buffer(b, b->role == ROLE_INPUT, "lks_set_constant", "it takes an input");
    b->constant = true;
}

void lks_set_unread(lks_buffer *b)
{
    require_of_buffer(b, is_read(b), "lks_set_unread", "it takes an input or an in-out buffer");
    b->unread = true;
}

void lks_set_zeroed(lks_buffer *b)
{
    require_of_buffer(b, !is_read(b), "lks_set_zeroed", "it takes scratch or an output");
    b->zeroed = true;
}

void lks_allow_alias(lks_buffer *output, const lks_buffer *input)
{
    require_of_buffer(output,
                      output->role == ROLE_OUTPUT && input->role == ROLE_INPUT &&
                          dtype_of(output->type)->size == dtype_of(input->type)->size &&
                          shape_elements(&output->shape) == shape_elements(&input->shape),
                      "lks_allow_alias",
                      "it takes an output, and an input with as many elements of the same size");
    output->aliases |= (uint64_t)1 << (MAX_BUFFERS + (input - output));
}

void lks_allow_pitch(lks_buffer *b, int axis)
{
    require_of_buffer(b, axis >= 0 && axis < b->shape.rank && !b->field_of, "lks_allow_pitch",
                      "it has no such axis, or is a field");
    b->pitched = true;
    b->pitch_axis = axis;
}

void lks_allow_unwritten(lks_buffer *b)
{
    require_of_buffer(b, b->role == ROLE_OUTPUT, "lks_allow_unwritten", "it takes an output");
    b->partly_written = true;
}

void lks_set_tolerance(lks_buffer *b, double absolute, double relative)
{
    require_of_buffer(b, is_written(b) && absolute >= 0 && relative >= 0 && isfinite(absolute + relative),
                      "lks_set_tolerance", "it takes an output, and finite tolerances of at least 0");
    b->has_tolerance = true;
    b->absolute = absolute;
    b->relative = relative;
}

void lks_allow_error(lks_buffer *b, double absolute)
{
    require_of_buffer(b, is_written(b) && absolute >= 0 && isfinite(absolute), "lks_allow_error",
                      "it takes an output, and a finite error of at least 0");
    b->least_allowed = absolute;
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
    if (p->split_size < 0 || p->of->parameters[p->split_size].kind > PARAMETER_INT || step < 1)
        misuse("lks_allow_split: it takes a size or an integer of %s, and a step of at least 1", p->of->name);
}
