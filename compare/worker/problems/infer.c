/* Sizes and types follow from the files. A case says only how parameters give shapes, so that is probed and
 * undone. */
#include "compare/worker/problems/binding.h"

#include <math.h>
#include <stdlib.h>

/* The shape with extents of 1 dropped, last first, or put in front, until it has that rank if it can. */
static lks_shape with_rank(lks_shape shape, int rank)
{
    for (int axis = shape.rank - 1; axis >= 0 && shape.rank > rank; axis--) {
        if (shape.extent[axis] != 1)
            continue;
        shape.rank--;
        for (int i = axis; i < shape.rank; i++)
            shape.extent[i] = shape.extent[i + 1];
    }
    for (; shape.rank < rank; shape.rank++) {
        for (int i = shape.rank; i > 0; i--)
            shape.extent[i] = shape.extent[i - 1];
        shape.extent[0] = 1;
    }
    return shape;
}

/* A table's one column has a single axis, but where a buffer has more it still stands upright. */
static lks_shape file_shape(const array *file, int rank)
{
    return with_rank(file->column && rank > 1 ? LKS_SHAPE(file->shape.extent[0], 1) : file->shape, rank);
}

/* Either may leave out axes of length 1 that the other has, but neither may have them elsewhere. */
static bool differ_by_ones(const lks_shape *a, const lks_shape *b)
{
    const lks_shape *shorter = a->rank < b->rank ? a : b, *longer = a->rank < b->rank ? b : a;
    int matched = 0;
    for (int axis = 0; axis < longer->rank; axis++)
        if (matched < shorter->rank && shorter->extent[matched] == longer->extent[axis])
            matched++;
        else if (longer->extent[axis] != 1)
            return false;
    return matched == shorter->rank;
}

static const lks_buffer *buffer_for(const lks_problem *p, int file)
{
    int index = find_buffer(p, p->given->names[file]);
    return index < 0 ? NULL : &p->buffers[index];
}

/* Lower is better: the file's own type, then the narrowest that holds it, then the widest that doesn't. */
static double misfit(lks_problem *p)
{
    double total = 0;
    problem_describe(p);
    for (int file = 0; file < p->given->count; file++) {
        const array *a = &p->given->arrays[file];
        const lks_buffer *b = buffer_for(p, file);
        if (!b || with_rank(a->shape, b->shape.rank).rank != b->shape.rank)
            total += 1e6;
        else if (b->type != a->type)
            total +=
                dtype_holds(b->type, a->type) ? dtype_of(b->type)->size : 1e4 - dtype_of(b->type)->digits;
    }
    return total;
}

static void infer_choice(lks_problem *p, int index)
{
    double best = p->values[index], least = misfit(p);
    for (int value = 0; value < p->of->parameters[index].choices.count; value++) {
        p->values[index] = value;
        double own = misfit(p);
        best = own < least ? value : best;
        least = fmin(least, own);
    }
    p->values[index] = best;
}

/* An axis of a file's buffer when a parameter has this value; 0 if that can't be told. */
static int64_t extent_with(const lks_problem *p, int index, double value, int file, int axis)
{
    lks_problem trial = *p;
    trial.values[index] = value;
    problem_describe(&trial);
    const lks_buffer *b = buffer_for(&trial, file);
    return b && axis < b->shape.rank ? b->shape.extent[axis] : 0;
}

/* A value may be refused for being odd, or even, or for not dividing another, so several are tried. */
static bool moves_axis(const lks_problem *p, int index, int file, int axis, bool *equals)
{
    double value = p->values[index],
           others[] = {value + 1, value + 2, 2 * value, value - 1, floor(value / 2)};
    const parameter *of = &p->of->parameters[index];
    int64_t here = extent_with(p, index, value, file, axis);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        bool legal = of->kind == PARAMETER_SIZE ? others[i] >= 1
                                                : others[i] >= (double)of->lo && others[i] <= (double)of->hi;
        int64_t there = legal ? extent_with(p, index, others[i], file, axis) : 0;
        *equals = (double)there == others[i];
        if (there && there != here)
            return true;
    }
    return false;
}

/* The least value at which the axis reaches `wanted`, given that it grows with the parameter. */
static double search(const lks_problem *p, int index, int file, int axis, int64_t wanted)
{
    double lo = p->of->parameters[index].kind == PARAMETER_SIZE ? 1 : (double)p->of->parameters[index].lo,
           hi = fmax(lo, 1);
    while (hi < 0x1p40 && extent_with(p, index, hi, file, axis) < wanted)
        hi *= 2;
    while (lo < hi) {
        double middle = floor((lo + hi) / 2);
        if (extent_with(p, index, middle, file, axis) < wanted)
            lo = middle + 1;
        else
            hi = middle;
    }
    return lo;
}

/* `probe` stays at values that make a problem, while `p` takes on the files' one by one. */
static void solve_axis(lks_problem *p, const lks_problem *probe, bool *settled, int file, int axis,
                       bool plain)
{
    int64_t wanted = file_shape(&p->given->arrays[file], buffer_for(probe, file)->shape.rank).extent[axis];
    EACH_PARAMETER (i, p->of) {
        const parameter *of = &p->of->parameters[i];
        bool equals = false;
        if (settled[i] || of->kind > PARAMETER_INT || !moves_axis(probe, i, file, axis, &equals) ||
            (plain && !equals))
            continue;
        if (!plain && extent_with(p, i, p->values[i], file, axis) == wanted)
            return;
        double value = plain ? (double)wanted : search(p, i, file, axis, wanted);
        if ((!plain && extent_with(p, i, value, file, axis) != wanted) ||
            (of->kind == PARAMETER_INT && (value < (double)of->lo || value > (double)of->hi)))
            continue;
        p->values[i] = value;
        settled[i] = true;
        return;
    }
}

lks_status binding_infer(binding *b, lks_problem *p, const bool *named)
{
    bool settled[MAX_PARAMETERS];
    lks_problem probe = *p;
    if (b->given.count && problem_describe(&probe).code)
        EACH_PARAMETER (i, p->of)
            probe.values[i] =
                p->of->parameters[i].kind <= PARAMETER_INT ? parameter_default(p->of, i) : p->values[i];
    EACH_PARAMETER (i, p->of) {
        settled[i] = named[i];
        if (b->given.count && !named[i] && p->of->parameters[i].kind == PARAMETER_CHOICE) {
            infer_choice(&probe, i);
            p->values[i] = probe.values[i];
        }
    }
    problem_describe(&probe);
    /* Axes that are a parameter outright come first, and then those that are worked out from several. */
    for (int plain = 1; plain >= 0; plain--)
        for (int file = 0; file < b->given.count; file++) {
            const lks_buffer *buffer = buffer_for(&probe, file);
            for (int axis = b->sources[file].open_ended; buffer && axis < buffer->shape.rank; axis++)
                solve_axis(p, &probe, settled, file, axis, plain);
        }
    EACH_PARAMETER (i, p->of) {
        const parameter *of = &p->of->parameters[i];
        if (of->follows && !settled[i] && (settled[of->leader] || follows_always(of)))
            p->values[i] = followed_value(p, i);
    }
    TRY(problem_describe(p));
    return binding_fit(b, p);
}

lks_status binding_fit(const binding *b, const lks_problem *p)
{
    for (int file = 0; file < b->given.count; file++) {
        const char *name = b->given.names[file];
        const array *a = &b->given.arrays[file];
        const lks_buffer *buffer = buffer_for(p, file);
        if (!buffer || !is_read(buffer))
            return bad_input("%s takes no input '%s' with these parameters", p->of->name, name);
        lks_shape shape = a->shape;
        if (b->sources[file].open_ended)
            shape.extent[0] = buffer->shape.extent[0];
        if (with_rank(shape, 1).rank > buffer->shape.rank)
            return bad_input("%s is %s, which has more axes than %s takes", name, shape_as_text(&shape).text,
                             p->of->name);
        if (!differ_by_ones(&shape, &buffer->shape))
            return bad_input("%s is %s, but the other files and the parameters need it to be %s", name,
                             shape_as_text(&shape).text, shape_as_text(&buffer->shape).text);
        if (dtype_of(a->type)->lanes > dtype_of(buffer->type)->lanes)
            return bad_input("%s is complex, and %s takes it as %s", name, p->of->name,
                             dtype_of(buffer->type)->name);
        if (buffer->unread)
            lks_note(NULL, "%s is not read with these parameters", name);
        else if (!dtype_holds(buffer->type, a->type))
            lks_note(NULL, "%s is narrowed from %s to %s", name, dtype_of(a->type)->name,
                     dtype_of(buffer->type)->name);
    }
    return success();
}
