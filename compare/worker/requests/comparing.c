/* The request behind `compare`: two saved arrays, with nothing known of how they were made. */
#include "compare/worker/requests/worker.h"

#include "compare/files/files.h"
#include "compare/worker/causes/from_values.h"
#include "compare/worker/check/error_map.h"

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
        return wanted->real == got->real ? (allowance){.basis = "exact"}
                                         : (allowance){.absolute = 0.5, .basis = "rounding"};
    int digits = LESSER(wanted->digits, got->digits);
    allowance allowed =
        rounding_allowance(expected, long_sums * (digits > FLT_MANT_DIG ? DBL_EPSILON : FLT_EPSILON) / 2);
    allowed.steps = got->digits < FLT_MANT_DIG;
    allowed.relative += wanted->digits < LESSER(got->digits, FLT_MANT_DIG) ? ldexp(1, 1 - digits) : 0;
    return allowed;
}

static lks_status judge_arrays(const json_t *request, const array *expected, const array *actual,
                               json_t *reply)
{
    check_options options = check_options_of(request);
    comparison c = {
        expected, actual, {.absolute = options.absolute, .relative = options.relative, .basis = "user"}};
    c.allowed = options.has_tolerance ? c.allowed : default_allowance(expected, actual);
    mismatch m = compare_arrays(&c);
    m.truncated = m.truncated && !options.has_tolerance;
    json_object_update_new(reply, json_pack("{so so so ss sb so}", "share", json_figure(m.share), "ulps",
                                            json_figure(m.ulps), "relative_l2", json_figure(m.relative_l2),
                                            "basis", c.allowed.basis, "vacuous", m.zeros_pass, "shape",
                                            json_text("%s", shape_as_text(&expected->shape).text)));
    if (m.wrong || m.truncated) {
        put(reply, "finding", finding_of_mismatch("actual", &c, &m));
        diagnose_values(json_object_get(reply, "finding"), &c, &m);
    }
    char *save = json_bytes_of(json_object_get(request, "save"));
    lks_status status = *save ? save_error_map(save, "actual", &c) : success();
    free(save);
    return status;
}

static lks_status open_named(const json_t *request, size_t index, array *a)
{
    char *path = json_bytes_of(json_array_get(json_object_get(request, "files"), index));
    lks_status status = array_open(path, a);
    free(path);
    return status;
}

static lks_status answer_compare(const json_t *request, json_t *reply)
{
    array expected = {0}, actual = {0};
    lks_status status = open_named(request, 0, &expected);
    if (!status.code)
        status = open_named(request, 1, &actual);
    if (!status.code)
        status = match_shapes(&expected, &actual);
    if (!status.code)
        status = judge_arrays(request, &expected, &actual, reply);
    array_free(&expected);
    array_free(&actual);
    return status;
}
REQUEST("compare", answer_compare);
