#include "compare/worker/causes/from_calls.h"

#include "compare/worker/causes/from_values.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define RANGE_ADVICE "if such inputs never occur: lks_set_range(buffer, lo, hi);"
#define SCALE_ADVICE RANGE_ADVICE " or lks_add_flags(variant, LKS_UNIT_SCALE);"

static const hint input_hints[PATTERN_SMOOTH + 1] = {
    [PATTERN_POSITIVE] = {"on all-positive inputs", CAUSE_SIGN,
                          "signed inputs pass: does a minimum start from 0?", RANGE_ADVICE},
    [PATTERN_NEGATIVE] = {"on all-negative inputs", CAUSE_SIGN,
                          "signed inputs pass: does a maximum start from 0?", RANGE_ADVICE},
    [PATTERN_LARGE] =
        {"on large inputs", CAUSE_OVERFLOW,
         "inputs near 1 pass: an intermediate overflows (half precision stops at 65504), or terms cancel",
         SCALE_ADVICE},
    [PATTERN_SMALL] =
        {"on small inputs", CAUSE_UNDERFLOW,
         "inputs near 1 pass: an intermediate underflows (half precision fades below 6e-5), or terms cancel",
         SCALE_ADVICE},
    [PATTERN_SPECIAL] = {"on inputs with NaN and Inf", CAUSE_SPECIAL,
                         "NaN or Inf is handled differently from the reference", NULL},
};

static const hint place_hints[PLACE_FLUSH + 1] = {
    [PLACE_PADDED] = {"with padded rows", CAUSE_PITCH,
                      "the stride is ignored: step from row to row by lks_pitch", NULL},
    [PLACE_OFFSET] = {"with buffers aligned only as promised", CAUSE_ALIGNMENT,
                      "it assumes an alignment that was not promised",
                      "if it needs that: lks_require_alignment(variant, 16);"},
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

/* Earlier trials passed, so what is new in this one is the likeliest cause. Small errors on one-signed inputs
 * are the exception: those are cancellation. */
static void add_trial_circumstances(finding *f, const trial *t)
{
    bool open = f->evidence != EVIDENCE_OBSERVED;
    bool one_signed = t->inputs == PATTERN_POSITIVE || t->inputs == PATTERN_NEGATIVE;
    if (one_signed && f->kind == CAUSE_PRECISION)
        finding_set_cause(f, EVIDENCE_SIZE, CAUSE_CANCELLATION,
                          "signed inputs pass, and the errors are small: cancellation");
    bool specific =
        f->kind == CAUSE_CANCELLATION || (f->evidence == EVIDENCE_PATTERN && f->kind != CAUSE_ZERO);
    apply_hint(f, &input_hints[t->inputs], EVIDENCE_PATTERN,
               open && !(one_signed && specific) &&
                   !(t->inputs == PATTERN_LARGE && f->kind == CAUSE_CANCELLATION));
    apply_hint(f, t->sequel, EVIDENCE_OBSERVED, open);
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
    lks_precision precision; /* that the errors suggest */
} call_evidence;

static const array *output_of(const call_evidence *q, const call_record *call)
{
    return &q->t->calls[call->twin].outputs.at[q->shown->seen.buffer];
}

static const char *where_of(const call_evidence *q)
{
    return or_empty(q->finding->values->where);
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

static bool reads_poison(const call_evidence *q, bool noisy)
{
    if (poison_shows(q, noisy, plain_call(q->t, 0, 0), plain_call(q->t, 0, 1))) {
        finding_set_cause(q->finding, EVIDENCE_OBSERVED, CAUSE_OUT_OF_BOUNDS,
                          "the result depends on what lies next to a buffer: a read out of bounds");
        return true;
    }
    if (!poison_shows(q, noisy, plain_call(q->t, 0, 1), plain_call(q->t, 1, 1)))
        return false;
    finding_set_cause(
        q->finding, EVIDENCE_OBSERVED, CAUSE_UNCLEARED,
        "the result depends on what the output or scratch held before: it is added to without clearing");
    text_replace(&q->finding->advice, "if it is meant to accumulate: lks_inout(p, \"%s\", ...);",
                 q->buffer->name);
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
    bool same = array_bytes(actual) >= 4 && typical_magnitude(actual) > 0 &&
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

static void name_cause(call_evidence *q)
{
    repetition plain = plain_calls(q->t);
    if (comes_and_goes(q, plain) || q->shown->seen.in_sample || never_written(q) ||
        reads_poison(q, plain.differ) || reads_unread(q) || repeats_an_old_answer(q))
        return;
    q->precision = diagnose_values(q->finding, &q->shown->seen.comparison, &q->shown->seen.mismatch);
    if (plain.differ && q->finding->evidence == EVIDENCE_SIZE && q->finding->kind != CAUSE_PRECISION)
        finding_set_cause(
            q->finding, EVIDENCE_PATTERN, CAUSE_RACE,
            "the result changes from call to call on the same inputs: a race, or memory that was never set");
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

static void advise(const call_evidence *q)
{

    if (q->finding->kind == CAUSE_PRECISION)
        text_replace(&q->finding->advice, "if that is meant: lks_set_precision(variant, LKS_PRECISION_%s);",
                     q->precision == LKS_PRECISION_BF16   ? "BF16"
                     : q->precision == LKS_PRECISION_TF32 ? "TF32"
                                                          : "F32");
    if (q->finding->kind == CAUSE_OFF_BY_ONE)
        text_replace(&q->finding->advice,
                     "if either rounding will do: lks_set_tolerance(lks_output(p, \"%s\", ...), 1, 0);",
                     q->buffer->name);
}

static call_evidence gather_evidence(const trial_record *t)
{
    const judgement *v = &t->shown->seen;
    call_evidence q = {.t = t, .shown = t->shown, .buffer = &t->problem->buffers[v->buffer]};
    q.finding =
        v->in_sample ? explain_sample(&q) : finding_of_mismatch(q.buffer->name, &v->comparison, &v->mismatch);
    return q;
}

finding *describe_trial(const trial_record *t)
{
    return gather_evidence(t).finding;
}

finding *explain_trial(const trial_record *t)
{
    const judgement *v = &t->shown->seen;
    call_evidence q = gather_evidence(t);
    if (!v->in_sample)
        q.samples = sample_wrong(&v->comparison, &v->mismatch);
    bool excused = left_unjoined(&q) || (!is_plain(q.shown) && condition_is_innocent(&q));
    if (!excused && is_plain(q.shown))
        name_cause(&q);
    if (q.finding->kind != CAUSE_RACE)
        add_circumstances(q.finding, t->trial, excused ? NULL : &q.shown->conditions);
    advise(&q);
    return q.finding;
}
