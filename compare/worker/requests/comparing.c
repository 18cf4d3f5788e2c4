/* The request behind `compare`: two saved arrays, with nothing known of how they were made. */
#include "compare/worker/requests/worker.h"

#include "compare/files/files.h"
#include "compare/worker/causes/error_map.h"
#include "compare/worker/causes/from_values.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static lks_shape squeezed(const lks_shape *shape)
{
    lks_shape kept = {0};
    for (int axis = 0; axis < shape->rank; axis++)
        if (shape->extent[axis] > 1 || (!kept.rank && axis == shape->rank - 1))
            kept.extent[kept.rank++] = shape->extent[axis];
    return kept;
}

static lks_status match_shapes(const array *expected, array *actual)
{
    lks_shape wanted = squeezed(&expected->shape), got = squeezed(&actual->shape);
    bool reversed = wanted.rank == got.rank;
    for (int axis = 0; axis < wanted.rank && reversed; axis++)
        reversed = wanted.extent[axis] == got.extent[got.rank - 1 - axis];
    if (!shapes_equal(&wanted, &got))
        return bad_input("the shapes differ: %s expected, %s actual%s", shape_as_text(&expected->shape).text,
                         shape_as_text(&actual->shape).text,
                         reversed ? "; the axes are reversed, as between row-major and column-major" : "");
    if (dtype_of(expected->type)->lanes != dtype_of(actual->type)->lanes)
        return bad_input("one array is complex and the other is not: %s expected, %s actual",
                         dtype_of(expected->type)->name, dtype_of(actual->type)->name);
    actual->shape = expected->shape;
    return success();
}

/* The narrower side sets the precision. Half-precision arrays are taken to be computed in float, and rounded
 * once. How many terms an element sums is not known, so there is room for a few thousand. */
static allowance default_allowance(const array *expected, const array *actual)
{
    const double long_sums = 4;
    const dtype *wanted = dtype_of(expected->type), *got = dtype_of(actual->type);
    if (!wanted->real || !got->real)
        return wanted->real == got->real ? (allowance){.basis = BASIS_EXACT}
                                         : (allowance){.absolute = 0.5, .basis = BASIS_ROUNDING};
    int digits = LESSER(wanted->digits, got->digits);
    allowance allowed = rounding_allowance(
        expected, long_sums * (digits > FLT_MANT_DIG ? DBL_EPSILON : FLT_EPSILON) / 2, false);
    allowed.steps = dtype_is_narrow(actual->type);
    allowed.relative += wanted->digits < LESSER(got->digits, FLT_MANT_DIG) ? ldexp(1, 1 - digits) : 0;
    return allowed;
}

static lks_status judge_arrays(const compare_request *request, const array *expected, const array *actual,
                               compare_reply *reply)
{
    const tolerance *user = request->tolerance;
    comparison c = {
        expected, actual,
        user ? (allowance){.absolute = user->absolute, .relative = user->relative, .basis = BASIS_USER}
             : default_allowance(expected, actual)};
    mismatch m = compare_arrays(&c);
    m.truncated = m.truncated && !user;
    reply->error = (error_summary){m.share, m.ulps, m.relative_l2, c.allowed.basis, 0};
    reply->vacuous = m.zeros_pass;
    reply->shape = text_copy(shape_as_text(&expected->shape).text);
    if (m.wrong || m.truncated) {
        reply->finding = finding_of_mismatch("actual", &c, &m);
        diagnose_values(reply->finding, &c, &m, NULL);
    }
    return request->save ? save_error_map(request->save, "actual", &c, &reply->map) : success();
}

static lks_status answer_compare(const compare_request *request, compare_reply *reply)
{
    array expected = {0}, actual = {0};
    lks_status status = array_open(request->expected, &expected);
    if (!status.code)
        status = array_open(request->actual, &actual);
    if (!status.code)
        status = match_shapes(&expected, &actual);
    if (!status.code)
        status = judge_arrays(request, &expected, &actual, reply);
    array_free(&expected);
    array_free(&actual);
    return status;
}
REQUEST(compare, answer_compare);
