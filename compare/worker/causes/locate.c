/* Saying where the errors are. */
#include "compare/worker/causes/from_values.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static json_t *run_at_an_end(bool last, int64_t count, const char *noun)
{
    const char *end = last ? "last" : "first";
    return count == 1 ? json_text("the %s %s", end, noun)
                      : json_text("the %s %" PRId64 " %ss", end, count, noun);
}

/* The errors nearly fill a band at one end of one axis. */
static json_t *band_at_an_end(const lks_shape *shape, const mismatch *m)
{
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t extent = shape->extent[axis], band = m->high[axis] - m->low[axis] + 1;
        bool last = m->high[axis] == extent - 1;
        if (band == extent || (!last && m->low[axis]) ||
            m->wrong * 4 < shape_elements(shape) / extent * band * 3)
            continue;
        if (shape->rank <= 2)
            return run_at_an_end(last, band, shape->rank == 1 ? "element" : axis ? "column" : "row");
        return json_text("the %s %" PRId64 " along axis %d", last ? "last" : "first", band, axis);
    }
    return NULL;
}

static json_t *place_of(const lks_shape *shape, const mismatch *m)
{
    int64_t elements = shape_elements(shape), shortest = INT64_MAX, run = m->last - m->first + 1;
    if (m->wrong == elements)
        return json_string("every element");
    json_t *band = band_at_an_end(shape, m);
    if (band)
        return band;
    if (m->wrong == run && (m->first == 0 || m->last == elements - 1))
        return run_at_an_end(m->first != 0, run, "element");
    if (m->wrong == 1)
        return json_text("only %s", index_as_text(shape, m->first).text);
    for (int axis = 0; axis < shape->rank; axis++)
        shortest = shape->extent[axis] > 4 ? LESSER(shortest, shape->extent[axis]) : shortest;
    if (m->depth < 8 && (m->depth + 1) * 4 < shortest)
        return json_text("the border only, %" PRId64 " deep", m->depth + 1);
    return json_text("%s from %s to %s", m->wrong == run ? "all" : "scattered",
                     index_as_text(shape, m->first).text, index_as_text(shape, m->last).text);
}

static json_t *shown_value(const array *a, int64_t position)
{
    const dtype *t = dtype_of(a->type);
    return json_text("%.*Lg", !t->real ? 20 : t->digits > 24 ? 17 : 9, array_at(a, position));
}

json_t *finding_of_mismatch(const char *buffer, const comparison *c, const mismatch *m)
{
    const lks_shape *shape = &c->expected->shape;
    int lanes = dtype_of(c->expected->type)->lanes;
    int64_t element = m->worst / lanes, index[6] = {0};
    double expected = (double)array_at(c->expected, m->worst), allowed = allowed_error(c, m->worst, expected);
    json_t *wanted = shown_value(c->expected, m->worst), *got = shown_value(c->actual, m->worst);
    json_t *finding =
        json_finding_new(json_text("%s%s%s is %s, expected %s", buffer, index_as_text(shape, element).text,
                              lanes == 1     ? ""
                              : m->worst % 2 ? ".im"
                                             : ".re",
                              json_string_value(got), json_string_value(wanted)));
    json_decref(wanted);
    json_decref(got);
    put(finding, "buffer", json_text("%s", buffer));
    shape_unravel(shape, element, index);
    for (int axis = 0; axis < shape->rank; axis++)
        push(list_at(finding, "index"), json_integer(index[axis]));
    put(finding, "expected", json_figure(expected));
    put(finding, "actual", json_figure((double)array_at(c->actual, m->worst)));
    put(finding, "allowed", json_figure(allowed));
    put(finding, "wrong", json_integer(m->wrong));
    put(finding, "elements", json_integer(shape_elements(shape)));
    if (m->wrong)
        put(finding, "where", place_of(shape, m));
    return finding;
}
