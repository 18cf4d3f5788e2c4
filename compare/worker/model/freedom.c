/* What describe may declare of an output that has more than one right answer. */
#include "compare/worker/model/model.h"

static bool has_axis(const lks_buffer *b, int axis)
{
    return is_written(b) && axis >= 0 && axis < b->shape.rank;
}

static bool is_integer(const lks_buffer *b)
{
    return !dtype_of(b->type)->real;
}

/* An empty buffer is never compared, so anything divides it. */
static bool divides(int64_t part, const lks_buffer *whole)
{
    return part < 1 || shape_elements(&whole->shape) < 0 || shape_elements(&whole->shape) % part == 0;
}

void lks_allow_any_order(lks_buffer *b, int axis)
{
    require_of_buffer(b, has_axis(b, axis), "lks_allow_any_order", "it takes an output, and one of its axes");
    b->free.any_order = true;
    b->free.order_axis = axis;
}

void lks_order_with(lks_buffer *b, const lks_buffer *leader)
{
    bool alike = leader != b && leader->free.any_order && has_axis(b, leader->free.order_axis);
    for (int axis = 0; alike && axis <= leader->free.order_axis; axis++)
        alike = b->shape.extent[axis] == leader->shape.extent[axis];
    require_of_buffer(
        b, alike, "lks_order_with",
        "it takes an output, and a leader that is in any order and has the same extents up to that axis");
    b->free.ordered_with = (int)(leader - b);
}

void lks_allow_any_tie(lks_buffer *indices, const lks_buffer *values)
{
    int64_t rows = shape_elements(&values->shape) / GREATER(values->shape.extent[values->shape.rank - 1], 1);
    require_of_buffer(
        indices,
        is_written(indices) && is_integer(indices) && values != indices && is_read(values) &&
            dtype_of(values->type)->lanes == 1 && divides(rows, indices),
        "lks_allow_any_tie",
        "it takes an integer output, with as many indices for each row of a real or integer input");
    indices->free.ties_in = (int)(values - indices);
}

void lks_set_valid_count(lks_buffer *b, const lks_buffer *count)
{
    require_of_buffer(b,
                      is_written(b) && count != b && is_written(count) && is_integer(count) &&
                          divides(shape_elements(&count->shape), b),
                      "lks_set_valid_count",
                      "it takes an output, and an integer output with one element, or one for each row");
    b->free.counted_by = (int)(count - b);
}

void lks_allow_any_sign(lks_buffer *b, int axis)
{
    require_of_buffer(b, has_axis(b, axis) && !is_integer(b), "lks_allow_any_sign",
                      "it takes a floating-point output, and one of its axes");
    b->free.any_sign = true;
    b->free.sign_axis = axis;
}

void lks_allow_random(lks_buffer *b, const lks_buffer *seed)
{
    require_of_buffer(b, is_written(b) && seed != b && is_read(seed) && is_integer(seed), "lks_allow_random",
                      "it takes an output, and an integer input");
    b->free.seeded_by = (int)(seed - b);
}

void lks_set_residual(lks_buffer *b, lks_residual_fn *residual, double limit)
{
    require_of_buffer(b, is_written(b) && residual && limit >= 0, "lks_set_residual",
                      "it takes an output, a function, and a limit of at least 0");
    b->free.residual = residual;
    b->free.residual_limit = limit;
}

void lks_set_checker(lks_buffer *b, lks_checker_fn *checker)
{
    require_of_buffer(b, is_written(b) && checker, "lks_set_checker", "it takes an output and a function");
    b->free.checker = checker;
}
