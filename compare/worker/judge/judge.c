#include "compare/worker/judge/judge.h"

#include "compare/worker/judge/shelf.h"

#include <assert.h>
#include <math.h>

lks_status judge_open(judge *j, const lks_problem *p, variant_buffers *reference, data_choice data,
                      const tolerance *user)
{
    *j = (judge){.reference = reference};
    return shelf_take(p, data, user, &j->expected, &j->place);
}

lks_status judge_prepare(judge *j)
{
    return j->expected->complete ? success() : expectation_complete(j->expected, j->reference);
}

void judge_close(judge *j)
{
    if (j->expected)
        shelf_give_back(j->expected, j->place);
    j->expected = NULL;
}

void raise_error(error_summary *worst, const error_summary *other)
{
    worst->basis = !worst->basis || other->share > worst->share ? other->basis : worst->basis;
    worst->share = fmax(worst->share, other->share);
    worst->ulps = fmax(worst->ulps, other->ulps);
    worst->relative_l2 = fmax(worst->relative_l2, other->relative_l2);
}

static allowance allowance_so_far(const judge *j, int buffer)
{
    const expected_output *s = &j->expected->outputs[buffer];
    allowance allowed = s->allowed;
    if (j->stages[buffer]) {
        allowed.each = s->stages.at[j->stages[buffer] - 1].data;
        allowed.scale = 1;
        allowed.basis = BASIS_MEASURED;
    }
    return allowed;
}

/* An allowance only grows, so stopping as soon as it is enough can't change a verdict. */
static lks_status widen(judge *j, int buffer, bool *widened)
{
    *widened = j->stages[buffer] < stages_possible(j->expected, buffer);
    if (*widened && j->stages[buffer] == j->expected->outputs[buffer].stages.count)
        TRY(expectation_measure(j->expected, j->reference, buffer));
    j->stages[buffer] += *widened;
    return success();
}

/* The sample as arrays of its own, so positions in the mismatch count within the sample. */
static lks_status compare_sample(const expected_output *s, allowance allowed, const array *actual,
                                 mismatch *m)
{
    const int64_t *positions = s->sampled.data;
    array picked = {0}, each = {0};
    lks_type scalar = actual->type == LKS_C64 ? LKS_F32 : actual->type == LKS_C128 ? LKS_F64 : actual->type;
    lks_status status = array_create(&picked, scalar, s->truth.shape);
    if (!status.code)
        status = array_create(&each, LKS_F64, s->truth.shape);
    for (int64_t i = 0; !status.code && i < s->truth.shape.extent[0]; i++) {
        array_write(&picked, i, 1, &(double){(double)array_at(actual, positions[i])});
        ((double *)each.data)[i] = allowed.each ? allowed.each[positions[i]] : 0;
    }
    comparison c = {&s->truth, &picked, allowed};
    c.allowed.each = each.data;
    if (!status.code)
        *m = compare_arrays(&c);
    array_free(&picked);
    array_free(&each);
    return status;
}

/* A bound holds each side to the truth, so two sides may be twice as far from each other. */
static comparison whole_comparison(const judge *j, int buffer, const array *actual)
{
    const expected_output *s = &j->expected->outputs[buffer];
    comparison c = {expected_array(j->expected, buffer), actual, allowance_so_far(j, buffer)};
    bool bound = c.allowed.basis == BASIS_MODEL || (c.allowed.basis == BASIS_DECLARED && s->truth.data);
    if (bound && c.expected != &s->truth) {
        c.allowed.absolute *= 2;
        c.allowed.relative *= 2;
        c.allowed.scale *= 2;
    }
    return c;
}

static lks_status judge_output(judge *j, int buffer, const array *actual, judgement *seen)
{
    const expected_output *s = &j->expected->outputs[buffer];
    comparison c;
    mismatch whole, sample = {0};
    for (bool widened = true; widened;) {
        c = whole_comparison(j, buffer, actual);
        whole = compare_arrays(&c);
        if (s->sampled.data)
            TRY(compare_sample(s, allowance_so_far(j, buffer), actual, &sample));
        widened = false;
        if (fmax(whole.share, sample.share) > (dtype_of(actual->type)->real && !c.allowed.steps ? 0.5 : 1))
            TRY(widen(j, buffer, &widened));
    }
    bool user_rules = c.allowed.basis == BASIS_USER || c.allowed.basis == BASIS_OTHER_MODEL;
    whole.truncated = whole.truncated && !user_rules;
    sample.truncated = sample.truncated && !user_rules;
    bool whole_fails = whole.wrong || whole.truncated;
    if (seen->buffer < 0 && (whole_fails || sample.wrong || sample.truncated)) {
        seen->buffer = buffer;
        seen->in_sample = !whole_fails;
        seen->comparison = c;
        seen->mismatch = whole_fails ? whole : sample;
    }
    const mismatch *nearest = s->sampled.data ? &sample : &whole; /* to the truth */
    raise_error(&seen->error, &(error_summary){fmax(whole.share, sample.share), nearest->ulps,
                                               nearest->relative_l2, c.allowed.basis});
    seen->zeros_pass = seen->zeros_pass && whole.zeros_pass;
    return success();
}

lks_status judge_outputs(judge *j, const array_set *outputs, judgement *seen)
{
    const lks_problem *p = &j->expected->problem;
    assert(j->expected->complete);
    *seen = (judgement){.buffer = -1, .zeros_pass = true};
    EACH_BUFFER (i, p) {
        if (!is_written(&p->buffers[i]))
            continue;
        if (!outputs->at[i].data)
            return failure(LKS_ERROR_FAILED, "nothing came back for %s", p->buffers[i].name);
        TRY(judge_output(j, i, &outputs->at[i], seen));
    }
    return success();
}
