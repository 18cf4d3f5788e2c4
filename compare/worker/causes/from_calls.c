#include "compare/worker/causes/from_calls.h"

#include "compare/worker/causes/from_reruns.h"
#include "compare/worker/causes/from_values.h"
#include "compare/worker/judge/canonical.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static const hint place_hints[PLACE_FLUSH + 1] = {
    [PLACE_PADDED] = {"with padded rows", CAUSE_PITCH,
                      "the stride is ignored: step from row to row by lks_pitch", NULL},
    [PLACE_ALIASED] = {"with an output in the memory of an input", CAUSE_ALIASING,
                       "it writes an element of the output before it has read all that it needs of the input",
                       NULL},
    [PLACE_OFFSET] =
        {"with buffers aligned only as promised", CAUSE_ALIGNMENT,
         "it assumes an alignment that was not promised",
         "if it needs that: lks_require_alignment(variant, 16); callers must then never pass less"},
    [PLACE_AT_END] = {"with each buffer ending at an unmapped page", CAUSE_OUT_OF_BOUNDS,
                      "a read or write past the end of a buffer", NULL},
    [PLACE_AT_START] = {"with each buffer starting at an unmapped page", CAUSE_OUT_OF_BOUNDS,
                        "a read or write before the start of a buffer", NULL},
    [PLACE_FLUSH] = {"with each buffer ending at an unmapped page", CAUSE_OUT_OF_BOUNDS,
                     "a read or write past the end of a buffer", NULL},
};

static const hint late_hint = {"when the inputs arrive late on its stream", CAUSE_MISSING_WAIT,
                               "work on another stream does not wait for lks_stream", NULL};

static void apply_hint(finding *f, const hint *s, evidence how, bool overrule)
{
    if (!s || !s->context)
        return;
    text_join(&f->context, ", ", "%s", s->context);
    if (!overrule)
        return;
    finding_set_cause(f, how, s->kind, "%s", s->cause);
    free(f->advice);
    f->advice = text_copy(s->advice);
}

static const hint *call_hint(const call_conditions *conditions)
{
    return conditions->late ? &late_hint : &place_hints[conditions->where];
}

static const char *data_text(pattern kind)
{
    return kind == PATTERN_POSITIVE   ? "on all-positive inputs"
           : kind == PATTERN_NEGATIVE ? "on all-negative inputs"
                                      : hard_traits_of(kind)->text;
}

static void add_trial_circumstances(finding *f, const trial *t)
{
    f->on_hard_data = is_hard(t->inputs);
    apply_hint(f, &(hint){.context = data_text(t->inputs)}, EVIDENCE_SIZE, false);
    apply_hint(f, t->sequel, EVIDENCE_OBSERVED, f->evidence != EVIDENCE_OBSERVED);
}

void add_circumstances(finding *f, const trial *t, const call_conditions *conditions)
{
    if (conditions)
        apply_hint(f, call_hint(conditions), EVIDENCE_OBSERVED, !*or_empty(f->cause));
    if (t)
        add_trial_circumstances(f, t);
}

static const call_record *plain_call(const trial_record *t, int outputs, int guards)
{
    for (const call_record *call = t->calls; call < t->calls + t->count; call++)
        if (is_plain(call) && call->conditions.poisoned.outputs == outputs &&
            call->conditions.poisoned.guards == guards)
            return call;
    return NULL;
}

typedef struct {
    const trial_record *t;
    const call_record *shown;
    const lks_buffer *buffer;
    wrong_samples samples;
    finding *finding;

} call_evidence;

static const array *output_of(const call_evidence *q, const call_record *call)
{
    return &q->t->calls[call->twin].outputs.at[q->shown->seen.buffer];
}

static const char *where_of(const call_evidence *q)
{
    return q->finding->values ? or_empty(q->finding->values->where) : "";
}

static bool left_unjoined(const call_evidence *q)
{
    bool changed = changed_later(q->t);
    if (changed)
        finding_set_cause(q->finding, EVIDENCE_OBSERVED, CAUSE_UNJOINED,
                          "the output was still changing after the call: work on another %s is never joined",
                          q->t->problem->variant->backend->is_gpu ? "stream" : "thread");
    return changed;
}

/* The plain calls, repeats included. They differ if any two under the same conditions do. */
static repetition plain_calls(const trial_record *t)
{
    repetition all = t->repeats;
    for (const call_record *call = t->calls; call < t->calls + t->count; call++)
        if (is_plain(call)) {
            const poison *with = &call->conditions.poisoned;
            ++*(fails(call) ? &all.failures : &all.passes);
            all.differ = all.differ || call->twin != plain_call(t, with->outputs, with->guards)->twin;
        }
    return all;
}

static void name_race(const call_evidence *q, int passes, int failures)
{
    finding_set_cause(q->finding, EVIDENCE_PATTERN, CAUSE_RACE,
                      "%d of %d calls on the same inputs were right: a race", passes, passes + failures);
}

/* A placement or a late input is to blame only if the failure comes back with it, and stays away without. */
static bool condition_is_innocent(const call_evidence *q)
{
    const repetition *with = &q->t->repeats, *without = &q->t->controls;
    if (with->passes <= with->failures && !without->failures)
        return false;
    if (with->passes || without->passes)
        name_race(q, with->passes + without->passes, 1 + with->failures + without->failures);
    else
        finding_set_cause(q->finding, EVIDENCE_OBSERVED, CAUSE_DRIFT,
                          "calls that passed at first now fail: state builds up from call to call");
    return true;
}

static bool holds_poison(const call_evidence *q, const call_record *call)
{
    return !call || samples_hold(&q->samples, output_of(q, call),
                                 poison_value(output_of(q, call)->type, call->conditions.poisoned.outputs));
}

static bool never_written(const call_evidence *q)
{
    const judgement *v = &q->shown->seen;
    const array *initial = &q->t->judge.expected->inputs.at[v->buffer];
    /* Hard data meets one poison, and what the buffer held may be what a wrong result happens to be. */
    if (is_hard(q->t->trial->inputs) && (initial->data || !dtype_of(q->buffer->type)->real))
        return false;
    if (q->buffer->unread) /* its NaN comes back whether it is read or left alone */
        return false;
    if (initial->data && samples_match(&q->samples, v->comparison.expected, initial) &&
        v->mismatch.wrong > 1) {
        finding_set_cause(q->finding, EVIDENCE_PATTERN, CAUSE_OVERWRITTEN,
                          "it changes what the reference leaves alone: %s", where_of(q));
        return true;
    }
    if (initial->data ? !samples_match(&q->samples, v->comparison.actual, initial)
                      : !holds_poison(q, q->shown) || !holds_poison(q, plain_call(q->t, 1, 1)) ||
                            !holds_poison(q, plain_call(q->t, 0, 0)))
        return false;
    finding_set_cause(q->finding, EVIDENCE_OBSERVED, CAUSE_UNWRITTEN, "never written: %s", where_of(q));
    if (!initial->data && samples_hold(&q->samples, v->comparison.expected, poison_value(q->buffer->type, 1)))
        text_replace(&q->finding->advice,
                     "the reference skips them too; if they are to stay untouched: "
                     "lks_allow_unwritten(lks_output(p, \"%s\", ...));",
                     q->buffer->name);
    return true;
}

/* Where the bits change from call to call anyway, as with atomic additions, only the poison's NaN tells. */
static bool poison_shows(const call_evidence *q, bool noisy, const call_record *nan,
                         const call_record *finite)
{
    if (!nan || !finite)
        return false;
    return noisy ? samples_hold(&q->samples, output_of(q, nan), NAN) &&
                       !samples_hold(&q->samples, output_of(q, finite), NAN)
                 : nan->twin != finite->twin;
}

static bool relies_on_zeros(const call_evidence *q)
{
    const lks_buffer *guilty = q->t->zeroed_mends ? &q->t->problem->buffers[q->t->zeroed_mends - 1] : NULL;
    if (!guilty)
        return false;
    if (is_written(guilty))
        finding_set_cause(q->finding, EVIDENCE_OBSERVED, CAUSE_UNCLEARED,
                          "it is right only if %s starts as zeros: it is added to without clearing",
                          guilty->name);
    else
        finding_set_cause(q->finding, EVIDENCE_OBSERVED, CAUSE_UNCLEARED,
                          "it is right only if the scratch buffer %s starts as zeros: some of it is read "
                          "before it is written",
                          guilty->name);
    text_replace(&q->finding->advice,
                 "if every caller clears it before each call: lks_set_zeroed(lks_%s(p, \"%s\", ...)); a "
                 "missing clear is then never seen",
                 is_written(guilty) ? "output" : "scratch", guilty->name);
    return true;
}

static bool reads_poison(const call_evidence *q, bool noisy)
{
    if (poison_shows(q, noisy, plain_call(q->t, 0, 0), plain_call(q->t, 0, 1))) {
        finding_set_cause(q->finding, EVIDENCE_OBSERVED, CAUSE_OUT_OF_BOUNDS,
                          "the result depends on what lies next to a buffer: a read out of bounds");
        return true;
    }
    if (relies_on_zeros(q))
        return true;
    if (!poison_shows(q, noisy, plain_call(q->t, 0, 1), plain_call(q->t, 1, 1)))
        return false;
    finding_set_cause(q->finding, EVIDENCE_OBSERVED, CAUSE_UNCLEARED,
                      "the result depends on what an output or scratch buffer held before the call");
    return true;
}

static bool reads_unread(const call_evidence *q)
{
    EACH_BUFFER (i, q->t->problem)
        if (q->t->problem->buffers[i].unread &&
            samples_hold(&q->samples, q->shown->seen.comparison.actual, NAN)) {
            finding_set_cause(q->finding, EVIDENCE_OBSERVED, CAUSE_UNREAD,
                              "it reads %s, which holds NaN because it must not be read here",
                              q->t->problem->buffers[i].name);
            return true;
        }
    return false;
}

static bool repeats_an_old_answer(const call_evidence *q)
{
    const array *actual = q->shown->seen.comparison.actual;
    bool same = !is_hard(q->t->trial->inputs) && array_bytes(actual) >= 4 * ENOUGH_SAMPLES &&
                typical_magnitude(actual) > 0 &&
                arrays_identical(actual, &q->t->previous->at[q->shown->seen.buffer]);
    if (same)
        finding_set_cause(q->finding, EVIDENCE_OBSERVED, CAUSE_STALE,
                          "it gave the previous inputs' answer again: something is cached between calls");
    return same;
}

/* What the plain calls show by being right at some times and wrong at others. */
static bool comes_and_goes(const call_evidence *q, repetition plain)
{
    if (!plain.differ || !plain.passes)
        return false;
    if (plain.passes == 1 && !fails(q->t->calls) && plain.failures >= 4)
        finding_set_cause(q->finding, EVIDENCE_OBSERVED, CAUSE_FIRST_CALL_ONLY,
                          "right the first time only: state is kept from one call to the next");
    else if (q->t->repeats.passes || !reads_poison(q, true))
        name_race(q, plain.passes, plain.failures);
    return true;
}

/* Every wrong value is zero or the least normal, where the reference's lies on the other side. */
static bool starts_from_zero(const call_evidence *q, double side)
{
    const comparison *c = &q->shown->seen.comparison;
    bool holds = q->samples.count > 0;
    for (int i = 0; i < q->samples.count; i++)
        holds = holds && fabsl(array_at(c->actual, q->samples.at[i])) <= FLT_MIN &&
                side * array_at(c->expected, q->samples.at[i]) > 0;
    return holds;
}

/* Every wrong value is a whole number of a half's least steps, which is zero for the smallest. */
static bool has_faded(const call_evidence *q)
{
    const comparison *c = &q->shown->seen.comparison;
    bool holds = q->samples.count >= ENOUGH_SAMPLES;
    for (int i = 0; i < q->samples.count; i++) {
        long double steps = array_at(c->actual, q->samples.at[i]) * 0x1p24L;
        holds = holds && steps == rintl(steps) && fabsl(array_at(c->expected, q->samples.at[i])) < 0x1p-10L;
    }
    return holds;
}

/* Ordinary signed data has passed, so what is new in this trial's is at fault. */
static bool blame_data(const call_evidence *q)
{
    pattern kind = q->t->trial->inputs;
    const hard_traits *traits = hard_traits_of(kind);
    bool non_finite = q->shown->seen.mismatch.non_finite;
    if ((kind == PATTERN_NEGATIVE && starts_from_zero(q, -1)) ||
        (kind == PATTERN_POSITIVE && starts_from_zero(q, 1)))
        finding_set_cause(q->finding, EVIDENCE_PATTERN, CAUSE_SIGN,
                          "signed inputs pass, and here it gives 0: does a %s start from 0?",
                          kind == PATTERN_NEGATIVE ? "maximum" : "minimum");
    else if (kind == PATTERN_SUBNORMAL && samples_hold(&q->samples, q->shown->seen.comparison.actual, 0))
        finding_set_cause(q->finding, EVIDENCE_PATTERN, CAUSE_UNDERFLOW, "subnormals are flushed to zero");
    else if (traits->special && kind != PATTERN_SUBNORMAL)
        finding_set_cause(q->finding, EVIDENCE_PATTERN, CAUSE_SPECIAL,
                          "NaN or Inf is handled differently from the reference");
    else if (traits->scale > 0 && non_finite && kind != PATTERN_OFFSET)
        finding_set_cause(q->finding, EVIDENCE_PATTERN, CAUSE_OVERFLOW,
                          "inputs near 1 pass, and here it gives NaN or Inf: an intermediate overflows, or "
                          "underflows to 0");
    else if (traits->scale < 0 && has_faded(q))
        finding_set_cause(q->finding, EVIDENCE_PATTERN, CAUSE_UNDERFLOW,
                          "inputs near 1 pass, and here its results move in steps of 6e-8 or vanish: an "
                          "intermediate underflows, or is added to something near 1");
    else if (is_hard(kind))
        finding_set_cause(q->finding, EVIDENCE_SIZE, CAUSE_DATA,
                          "not found; uniform random inputs of the same sizes pass%s",
                          non_finite ? ", and here it gives NaN or Inf" : "");
    else
        return false;
    return true;
}

static void name_cause(const call_evidence *q)
{
    const judgement *seen = &q->shown->seen;
    repetition plain = plain_calls(q->t);
    if (comes_and_goes(q, plain) || seen->in_sample || seen->objection.code || never_written(q) ||
        reads_poison(q, plain.differ) || reads_unread(q) || repeats_an_old_answer(q) || blame_data(q))
        return;
    diagnose_values(q->finding, &seen->comparison, &seen->mismatch, q->t->problem);
    if (q->finding->evidence > EVIDENCE_SIZE || diagnose_by_reruns(q->finding, q->t, &q->samples))
        return;
    if (plain.differ && seen->mismatch.relative_l2 > 1e-3) /* atomic additions change the last bits alone */
        finding_set_cause(
            q->finding, EVIDENCE_PATTERN, CAUSE_RACE,
            "the result changes from call to call on the same inputs: a race, or memory that was never set");
    else if (q->t->unsteady && dtype_of(seen->comparison.actual->type)->real)
        finding_set_cause(q->finding, EVIDENCE_SIZE, CAUSE_CANCELLATION,
                          "the errors change at random when the inputs move slightly, so they come from "
                          "rounding: something is held in less precision, or terms cancel");
}

static finding *explain_sample(const call_evidence *q)
{
    const judgement *v = &q->shown->seen;
    const expected_output *s = &q->t->judge.expected->outputs[v->buffer];
    int64_t position = ((const int64_t *)s->sampled.data)[v->mismatch.worst];
    finding *f =
        finding_new("%s%s is %.9Lg, and the oracle has %.9Lg", q->buffer->name,
                    index_as_text(&q->buffer->shape, position / dtype_of(q->buffer->type)->lanes).text,
                    array_at(v->comparison.actual, position), array_at(&s->truth, v->mismatch.worst));
    if (v->mismatch.truncated)
        finding_set_cause(f, EVIDENCE_PATTERN, CAUSE_TRUNCATED,
                          "truncation where rounding was meant: the mean signed error is %+.2f of a step",
                          v->mismatch.mean_step);
    else
        finding_set_cause(f, EVIDENCE_SIZE, CAUSE_WRONG,
                          "%" PRId64 " of the oracle's %" PRId64
                          " samples are off, by up to %.3g times the allowance",
                          v->mismatch.wrong, s->truth.shape.extent[0], v->mismatch.share);
    return f;
}

static call_evidence gather_evidence(const trial_record *t)
{
    const judgement *v = &t->shown->seen;
    call_evidence q = {.t = t, .shown = t->shown, .buffer = &t->problem->buffers[v->buffer]};
    if (v->objection.code) {
        q.finding = finding_new("%s is rejected: %s", q.buffer->name, v->objection.message);
        finding_set_cause(q.finding, EVIDENCE_SIZE, CAUSE_REJECTED, "%s", "");
    } else {
        q.finding = v->in_sample ? explain_sample(&q)
                                 : finding_of_mismatch(q.buffer->name, &v->comparison, &v->mismatch);
    }
    if (!v->objection.code && !v->in_sample && q.buffer->free.ties_in &&
        is_repeated_index(v->comparison.actual, v->mismatch.worst))
        text_replace(&q.finding->what, "%s%s repeats an earlier index", q.buffer->name,
                     index_as_text(&q.buffer->shape, v->mismatch.worst).text);
    return q;
}

finding *describe_trial(const trial_record *t)
{
    return gather_evidence(t).finding;
}

char *describe_loss(const trial_record *t)
{
    const judgement *seen = &t->shown->seen;
    const mismatch *m = &seen->mismatch;
    char *text =
        text_of("%s, %s: ", data_text(t->trial->inputs),
                t->judge.expected->black_box ? "either it or the reference loses to cancellation"
                                             : "it loses to cancellation where the reference does not");
    const char *name = t->problem->buffers[seen->buffer].name;
    if (dtype_of(seen->comparison.actual->type)->real)
        text_add(&text, "%s has %.6Lg for %.6Lg, %.2g times the error that is allowed", name,
                 array_at(seen->comparison.actual, m->worst), array_at(seen->comparison.expected, m->worst),
                 m->share);
    else
        text_add(&text, "%" PRId64 " of the %" PRId64 " elements of %s change", m->wrong,
                 shape_elements(&seen->comparison.actual->shape), name);
    return text;
}

finding *explain_trial(const trial_record *t)
{
    const judgement *v = &t->shown->seen;
    call_evidence q = gather_evidence(t);
    if (!v->in_sample && !v->objection.code)
        q.samples = sample_wrong(&v->comparison, &v->mismatch);
    bool excused = left_unjoined(&q) || (!is_plain(q.shown) && condition_is_innocent(&q));
    if (!excused && is_plain(q.shown))
        name_cause(&q);
    if (q.finding->kind != CAUSE_RACE)
        add_circumstances(q.finding, t->trial, excused ? NULL : &q.shown->conditions);

    return q.finding;
}
