#include "compare/worker/judge/judge.h"

#include "common/random.h"
#include "common/samples.h"
#include "compare/worker/judge/canonical.h"
#include "compare/worker/judge/own_tests.h"
#include "compare/worker/judge/shelf.h"
#include "compare/worker/judge/stages.h"

#include <assert.h>
#include <float.h>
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
    EACH (set, j->rearranged) {
        array_set_free(*set);
        free(*set);
    }
    free(j->rearranged.at);
    *j = (judge){0};
}

void raise_error(error_summary *worst, const error_summary *other)
{
    worst->basis = !worst->basis || other->share > worst->share ? other->basis : worst->basis;
    worst->share = fmax(worst->share, other->share);
    worst->allowance = fmax(worst->allowance, other->allowance);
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

/* Far beyond what rounding does, except at a jump. */
static bool is_gross(const comparison *c, const mismatch *m)
{
    const double gross_share = 10000;
    return dtype_of(c->actual->type)->real
               ? m->share > gross_share
               : m->wrong && fabsl(array_at(c->actual, m->worst) - array_at(c->expected, m->worst)) > 1;
}

/* A stage holds doubles for every scalar, which for a huge output is gigabytes and minutes. Jumps are rare.
 */
static bool is_huge_and_plainly_wrong(const comparison *c, const mismatch *m)
{
    enum { HUGE_SCALARS = 1 << 27, RARE = 1000 };
    int64_t scalars = array_scalars(c->expected);
    return scalars > HUGE_SCALARS && m->wrong > scalars / RARE && is_gross(c, m);
}

/* An allowance only grows, so stopping as soon as it is enough can't change a verdict. The last stages look
 * for rare jumps, and are spared an output that is wrong throughout and that the one before did not help. */
static bool is_worth_widening(const judge *j, int buffer, const mismatch *m, double share,
                              int64_t wrong_before)
{
    enum { FEW = 16 };
    const double margin = 0.5; /* so that a pass is not reported as a near miss of the crudest allowance */
    int stage = j->stages[buffer];
    const expected_output *s = &j->expected->outputs[buffer];
    if (!s->measured || stage == STAGES || j->expected->outside_domain)
        return false;
    if (share <= 1)
        return !stage && share > margin && s->allowed.basis == BASIS_MEASURED && s->allowed.steps == 0;
    return stage < 2 || m->wrong <= FEW || m->wrong < wrong_before * 0.9;
}

/* The median of the allowance, over a typical element's size. */
static double relative_allowance(const comparison *c)
{
    enum { SAMPLE = 63 };
    double allowed[SAMPLE], size = typical_magnitude(c->expected);
    int64_t scalars = array_scalars(c->expected), count = LESSER(scalars, SAMPLE);
    for (int64_t i = 0; i < count; i++) {
        int64_t at = scalars <= SAMPLE ? i : (int64_t)(random_bits(0, i) % scalars);
        allowed[i] = fmin(allowed_error(c, at, (double)array_at(c->expected, at)), DBL_MAX);
    }
    return size > 0 ? fmin(quantile(allowed, (int)count, 0.5) / size, 1e9) : 0;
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

/* In relative L2, beyond anything that could be called agreement. */
static const double far_off = 0.1;

static lks_status judge_output(judge *j, int buffer, const array *actual, judgement *seen)
{
    const expected_output *s = &j->expected->outputs[buffer];
    comparison c;
    mismatch whole, sample = {0};
    for (int64_t wrong_before = 0;; wrong_before = whole.wrong) {
        c = whole_comparison(j, buffer, actual);
        whole = compare_arrays(&c);
        if (s->sampled.data)
            TRY(compare_sample(s, allowance_so_far(j, buffer), actual, &sample));
        if (is_huge_and_plainly_wrong(&c, &whole) ||
            !is_worth_widening(j, buffer, &whole, fmax(whole.share, sample.share), wrong_before))
            break;
        lks_status status =
            j->stages[buffer] == j->expected->stages ? add_stage(j->expected, j->reference) : success();
        if (status.code == LKS_ERROR_MEMORY && (fmax(whole.share, sample.share) <= 1 || is_gross(&c, &whole)))
            break; /* the verdict is plain without it, and skipping the problem would lose that */
        TRY(status);
        j->stages[buffer]++;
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
    raise_error(&seen->error,
                &(error_summary){fmax(whole.share, sample.share), nearest->ulps, nearest->relative_l2,
                                 c.allowed.basis, relative_allowance(&c)});
    if (whole.zeros_pass && j->stages[buffer] && whole.relative_l2 > far_off &&
        peak_magnitude(c.expected) > 0)
        seen->drowned = buffer;
    seen->zeros_pass = seen->zeros_pass && whole.zeros_pass;
    return success();
}

/* A test that the reference's own answer fails says nothing of the variant. */
static lks_status judge_by_own_test(judge *j, int buffer, const array_set *outputs, judgement *seen)
{
    expectation *e = j->expected;
    lks_status objection = pass_own_test(e, buffer, outputs),
               theirs = objection.code ? pass_own_test(e, buffer, &e->computed) : success();
    if (objection.code == LKS_ERROR_MEMORY)
        return objection;
    if (theirs.code && !is_hard(e->pattern))
        return failure(theirs.code, "the reference's own %.90s is rejected: %.380s",
                       e->problem.buffers[buffer].name, theirs.message);
    e->outside_domain = e->outside_domain || theirs.code;
    if (objection.code && seen->buffer < 0) {
        seen->buffer = buffer;
        seen->objection = objection;
        seen->comparison =
            (comparison){&e->computed.at[buffer], &outputs->at[buffer], {.basis = BASIS_CHECKER}};
    }
    raise_error(&seen->error, &(error_summary){.basis = BASIS_CHECKER});
    seen->zeros_pass = seen->zeros_pass && !objection.code && zeros_pass_own_test(e, buffer, outputs);
    return success();
}

/* Points *outputs to a copy in canonical form, if any of them has one. */
static lks_status rearrange(judge *j, const array_set **outputs)
{
    const expectation *e = j->expected;
    bool any = false;
    EACH_BUFFER (i, &e->problem)
        any = any || has_canonical_form(&e->problem.buffers[i]);
    if (!any)
        return success();
    array_set *copy = zeroed(1, sizeof *copy);
    LIST_ADD(j->rearranged, copy);
    TRY(array_set_copy(*outputs, copy));
    make_canonical(&e->problem, &e->inputs, &e->computed, copy);
    *outputs = copy;
    return success();
}

lks_status judge_outputs(judge *j, const array_set *outputs, judgement *seen)
{
    return judge_outputs_after(j, outputs, -1, seen);
}

lks_status judge_outputs_after(judge *j, const array_set *outputs, int buffer, judgement *seen)
{
    const lks_problem *p = &j->expected->problem;
    const array_set *raw = outputs;
    assert(j->expected->complete);
    *seen = (judgement){.buffer = -1, .drowned = -1, .zeros_pass = true};
    EACH_BUFFER (i, p)
        if (is_written(&p->buffers[i]) && !outputs->at[i].data)
            return failure(LKS_ERROR_FAILED, "nothing came back for %s", p->buffers[i].name);
    if (j->expected->outside_domain)
        return success();
    TRY(rearrange(j, &outputs));
    EACH_BUFFER (i, p)
        if (i > buffer && is_written(&p->buffers[i]))
            TRY(has_own_test(&p->buffers[i]) ? judge_by_own_test(j, i, outputs, seen)
                                             : judge_output(j, i, &outputs->at[i], seen));
    if (outputs != raw && seen->buffer < 0)
        array_set_free((array_set *)outputs);
    return success();
}
