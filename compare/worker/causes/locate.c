#include "compare/worker/causes/locate.h"

#include <inttypes.h>
#include <math.h>

/* That errors scattered at random would all lie as near to an edge as these do. */
static double chance_of_border(const lks_shape *shape, const mismatch *m)
{
    double interior = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        if (shape->extent[axis] > 4)
            interior *= 1 - 2 * (double)(m->depth + 1) / (double)shape->extent[axis];
    return pow(1 - interior, (double)m->wrong);
}

error_region locate_errors(const lks_shape *shape, const mismatch *m)
{
    int64_t elements = shape_elements(shape), shortest = INT64_MAX, run = m->last - m->first + 1;
    if (m->wrong == elements)
        return (error_region){.kind = REGION_EVERYWHERE};
    for (int axis = 0; axis < shape->rank; axis++) { /* do they nearly fill a band at one end? */
        int64_t extent = shape->extent[axis], band = m->high[axis] - m->low[axis] + 1;
        bool last = m->high[axis] == extent - 1;
        if (band < extent && (last || !m->low[axis]) && m->wrong * 4 >= elements / extent * band * 3)
            return (error_region){REGION_BAND, axis, last, band};
        shortest = extent > 4 ? LESSER(shortest, extent) : shortest;
    }
    if (m->wrong == run && (m->first == 0 || m->last == elements - 1))
        return (error_region){REGION_BAND, -1, m->first != 0, run};
    if (m->wrong == 1)
        return (error_region){.kind = REGION_ONE};
    if (m->depth < 8 && (m->depth + 1) * 4 < shortest && chance_of_border(shape, m) < 0.01)
        return (error_region){.kind = REGION_BORDER, .count = m->depth + 1};
    return (error_region){.kind = m->wrong == run ? REGION_RUN : REGION_SCATTERED};
}

static char *band_text(int rank, error_region band)
{
    const char *end = band.at_end ? "last" : "first", *noun = rank == 1 || band.axis < 0 ? "element"
                                                              : band.axis                ? "column"
                                                                                         : "row";
    return rank > 2 && band.axis >= 0
               ? text_of("the %s %" PRId64 " along axis %d", end, band.count, band.axis)
           : band.count == 1 ? text_of("the %s %s", end, noun)
                             : text_of("the %s %" PRId64 " %ss", end, band.count, noun);
}

static char *region_text(const lks_shape *shape, const mismatch *m)
{
    error_region region = locate_errors(shape, m);
    switch (region.kind) {
    case REGION_EVERYWHERE:
        return text_of("every element");
    case REGION_BAND:
        return band_text(shape->rank, region);
    case REGION_ONE:
        return text_of("only %s", index_as_text(shape, m->first).text);
    case REGION_BORDER:
        return text_of("the border only, %" PRId64 " deep", region.count);
    default:
        return text_of("%s from %s to %s", region.kind == REGION_RUN ? "all" : "scattered",
                       index_as_text(shape, m->first).text, index_as_text(shape, m->last).text);
    }
}

static int digits_shown(const array *a)
{
    const dtype *t = dtype_of(a->type);
    return !t->real ? 20 : t->digits > 24 ? 17 : 9;
}

finding *finding_of_mismatch(const char *buffer, const comparison *c, const mismatch *m)
{
    const lks_shape *shape = &c->expected->shape;
    int lanes = dtype_of(c->expected->type)->lanes;
    int64_t element = m->worst / lanes, index[6] = {0};
    long double expected = array_at(c->expected, m->worst), actual = array_at(c->actual, m->worst);
    finding *f = finding_new("%s%s%s is %.*Lg, expected %.*Lg", buffer, index_as_text(shape, element).text,
                             lanes == 1     ? ""
                             : m->worst % 2 ? ".im"
                                            : ".re",
                             digits_shown(c->actual), actual, digits_shown(c->expected), expected);
    wrong_values values = {.buffer = text_copy(buffer),
                           .expected = (double)expected,
                           .actual = (double)actual,
                           .allowed = allowed_error(c, m->worst, (double)expected),
                           .wrong = m->wrong,
                           .elements = shape_elements(shape),
                           .where = m->wrong ? region_text(shape, m) : NULL};
    shape_unravel(shape, element, index);
    for (int axis = 0; axis < shape->rank; axis++)
        LIST_ADD(values.index, index[axis]);
    f->values = BOXED(values);
    return f;
}
