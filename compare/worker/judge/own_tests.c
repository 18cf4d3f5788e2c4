#include "compare/worker/judge/own_tests.h"

#include <math.h>

/* Two right answers differ in their residuals by chance, as two orders of summation do in their errors. */
static const double residual_multiple = 4;

/* A callback's view: the inputs, and those of the outputs that are no input. */
static lks_problem view_of(const expectation *e, const array_set *outputs)
{
    lks_problem view = e->problem;
    EACH_BUFFER (i, &view)
        if (view.buffers[i].role == ROLE_OUTPUT)
            view.buffers[i].data = outputs->at[i].data;
    return view;
}

static lks_status pass_residual(const expectation *e, int buffer, const array_set *outputs)
{
    const freedom *f = &e->problem.buffers[buffer].free;
    lks_problem own = view_of(e, outputs), theirs = view_of(e, &e->computed);
    double residual = f->residual(&own, outputs->at[buffer].data),
           reference = f->residual(&theirs, e->computed.at[buffer].data);
    return residual <= fmax(f->residual_limit, residual_multiple * reference) && isfinite(residual)
               ? success()
               : failure(LKS_ERROR_FAILED,
                         "its residual is %.3g, where the limit is %.3g and the reference's is %.3g",
                         residual, f->residual_limit, reference);
}

static lks_status pass_finite(const array *expected, const array *actual)
{
    for (int64_t i = 0; i < array_scalars(actual); i++)
        if (!isfinite(array_at(actual, i)) && isfinite(array_at(expected, i)))
            return failure(LKS_ERROR_FAILED, "it holds %Lg", array_at(actual, i));
    return success();
}

static lks_status pass_in_own_types(const expectation *e, int buffer, const array_set *outputs)
{
    const freedom *f = &e->problem.buffers[buffer].free;
    lks_problem view = view_of(e, outputs);
    if (f->seeded_by && !hard_traits_of(e->pattern)->special)
        TRY(pass_finite(&e->computed.at[buffer], &outputs->at[buffer]));
    if (f->residual)
        TRY(pass_residual(e, buffer, outputs));
    if (!f->checker || !f->checker(&view, outputs->at[buffer].data, e->computed.at[buffer].data))
        return success();
    return view.reason.code ? with_code(LKS_ERROR_FAILED, view.reason)
                            : failure(LKS_ERROR_FAILED, "its checker gave no reason");
}

static lks_status pass_copy(const expectation *e, int buffer, const array_set *outputs, bool zeros)
{
    array_set copy = {0};
    lks_status status = success();
    EACH_BUFFER (i, &e->problem)
        if (!status.code && outputs->at[i].data)
            status = array_convert(&outputs->at[i], e->problem.buffers[i].type, &copy.at[i]);
    if (!status.code && zeros && copy.at[buffer].data)
        memset(copy.at[buffer].data, 0, array_bytes(&copy.at[buffer]));
    status = status.code ? status : pass_in_own_types(e, buffer, &copy);
    array_set_free(&copy);
    return status;
}

lks_status pass_own_test(const expectation *e, int buffer, const array_set *outputs)
{
    return pass_copy(e, buffer, outputs, false);
}

bool zeros_pass_own_test(const expectation *e, int buffer, const array_set *outputs)
{
    return !pass_copy(e, buffer, outputs, true).code;
}
