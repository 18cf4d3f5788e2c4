/* Naming a cause from which of a trial's calls went wrong, before the pattern of the errors is consulted. */
#include "compare/worker/causes/from_values.h"
#include "compare/worker/check/trial.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define RANGE_ADVICE "if such inputs never occur: lks_set_range(buffer, lo, hi);"
#define SCALE_ADVICE RANGE_ADVICE " or lks_add_flags(variant, LKS_UNIT_SCALE);"

static const suspicion input_suspicions[PATTERN_SMOOTH + 1] = {
    [PATTERN_POSITIVE] = {"on all-positive inputs", "sign",
                          "signed inputs pass: does a minimum start from 0?", RANGE_ADVICE},
    [PATTERN_NEGATIVE] = {"on all-negative inputs", "sign",
                          "signed inputs pass: does a maximum start from 0?", RANGE_ADVICE},
    [PATTERN_LARGE] =
        {"on large inputs", "overflow",
         "inputs near 1 pass: an intermediate overflows (half precision stops at 65504), or terms cancel",
         SCALE_ADVICE},
    [PATTERN_SMALL] =
        {"on small inputs", "underflow",
         "inputs near 1 pass: an intermediate underflows (half precision fades below 6e-5), or terms cancel",
         SCALE_ADVICE},
    [PATTERN_SPECIAL] = {"on inputs with NaN and Inf", "special",
                         "NaN or Inf is handled differently from the reference", NULL},
};

static const suspicion place_suspicions[PLACE_FLUSH + 1] = {
    [PLACE_PADDED] = {"with padded rows", "pitch", "the stride is ignored: step from row to row by lks_pitch",
                      NULL},
    [PLACE_OFFSET] = {"with buffers aligned only as promised", "alignment",
                      "it assumes an alignment that was not promised",
                      "if it needs that: lks_require_alignment(variant, 16);"},
    [PLACE_AT_END] = {"with each buffer ending at an unmapped page", "out-of-bounds",
                      "a read or write past the end of a buffer", NULL},
    [PLACE_AT_START] = {"with each buffer starting at an unmapped page", "out-of-bounds",
                        "a read or write before the start of a buffer", NULL},
    [PLACE_FLUSH] = {"with each buffer ending at an unmapped page", "out-of-bounds",
                     "a read or write past the end of a buffer", NULL},
};

static const suspicion late_suspicion = {"when the inputs arrive late on its stream", "missing-wait",
                                         "work on another stream does not wait for lks_stream", NULL};

static void suspect(json_t *finding, const suspicion *s, evidence how, bool overrule)
{
    if (!s || !s->context)
        return;
    const char *context = get_text(finding, "context");
    put(finding, "context", json_text("%s%s%s", context, *context ? ", " : "", s->context));
    if (!overrule)
        return;
    json_finding_set_cause(finding, how, s->kind, "%s", s->cause);
    json_object_del(finding, "advice");
    if (s->advice)
        put(finding, "advice", json_string(s->advice));
}

static const suspicion *call_suspicion(const call_conditions *conditions)
{
    return conditions->late ? &late_suspicion : &place_suspicions[conditions->where];
}

/* Earlier trials passed, so what is new in this one is the likeliest cause. Small errors on one-signed inputs
 * are the exception: those are cancellation. */
static void add_trial_circumstances(json_t *finding, const trial *t)
{
    bool open = json_finding_evidence(finding) != EVIDENCE_OBSERVED;
    bool one_signed = t->inputs == PATTERN_POSITIVE || t->inputs == PATTERN_NEGATIVE;
    if (one_signed && field_is(finding, "kind", "precision"))
        json_finding_set_cause(finding, EVIDENCE_SIZE, "cancellation",
                          "signed inputs pass, and the errors are small: cancellation");
    bool specific = field_is(finding, "kind", "cancellation") ||
                    (json_finding_evidence(finding) == EVIDENCE_PATTERN && !field_is(finding, "kind", "zero"));
    suspect(finding, &input_suspicions[t->inputs], EVIDENCE_PATTERN,
            open && !(one_signed && specific) &&
                !(t->inputs == PATTERN_LARGE && field_is(finding, "kind", "cancellation")));
    suspect(finding, t->sequel, EVIDENCE_OBSERVED, open);
}

void add_circumstances(json_t *finding, const trial *t, const call_conditions *conditions)
{
    if (conditions)
        suspect(finding, call_suspicion(conditions), EVIDENCE_OBSERVED, !*get_text(finding, "cause"));
    if (t)
        add_trial_circumstances(finding, t);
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
    const problem_check *e;
    const trial_record *t;
    const call_record *shown;
    const lks_buffer *buffer;
    suspects suspects;
    json_t *finding;
} call_evidence;

static const array *output_of(const call_evidence *q, const call_record *call)
{
    return &q->t->calls[call->twin].outputs.at[q->shown->verdict.buffer];
}

static bool left_unjoined(const call_evidence *q)
{
    bool changed = changed_later(q->t);
    if (changed)
        json_finding_set_cause(q->finding, EVIDENCE_OBSERVED, "unjoined",
                          "the output was still changing after the call: work on another %s is never joined",
                          q->e->subject.device->queued ? "stream" : "thread");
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
    json_finding_set_cause(q->finding, EVIDENCE_PATTERN, "race",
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
        json_finding_set_cause(q->finding, EVIDENCE_OBSERVED, "drift",
                          "calls that passed at first now fail: state builds up from call to call");
    return true;
}

static bool holds_poison(const call_evidence *q, const call_record *call)
{
    return !call || samples_hold(&q->suspects, output_of(q, call),
                                 poison_value(output_of(q, call)->type, call->conditions.poisoned.outputs));
}

static bool never_written(const call_evidence *q)
{
    const judgement *v = &q->shown->verdict;
    const array *initial = &q->t->inputs.at[v->buffer];
    if (initial->data && samples_match(&q->suspects, v->comparison.expected, initial) &&
        v->mismatch.wrong > 1) {
        json_finding_set_cause(q->finding, EVIDENCE_PATTERN, "overwritten",
                          "it changes what the reference leaves alone: %s", get_text(q->finding, "where"));
        return true;
    }
    if (initial->data ? !samples_match(&q->suspects, v->comparison.actual, initial)
                      : !holds_poison(q, q->shown) || !holds_poison(q, plain_call(q->t, 1, 1)) ||
                            !holds_poison(q, plain_call(q->t, 0, 0)))
        return false;
    json_finding_set_cause(q->finding, EVIDENCE_OBSERVED, "unwritten", "never written: %s",
                      get_text(q->finding, "where"));
    if (!initial->data &&
        samples_hold(&q->suspects, v->comparison.expected, poison_value(q->buffer->type, 1)))
        put(q->finding, "advice",
            json_text("the reference skips them too; if they are to stay untouched: "
                      "lks_allow_unwritten(lks_output(p, \"%s\", ...));",
                      q->buffer->name));
    return true;
}

/* Where the bits change from call to call anyway, as with atomic additions, only the poison's NaN tells. */
static bool poison_shows(const call_evidence *q, bool noisy, const call_record *nan,
                         const call_record *finite)
{
    if (!nan || !finite)
        return false;
    return noisy ? samples_hold(&q->suspects, output_of(q, nan), NAN) &&
                       !samples_hold(&q->suspects, output_of(q, finite), NAN)
                 : nan->twin != finite->twin;
}

static bool reads_poison(const call_evidence *q, bool noisy)
{
    if (poison_shows(q, noisy, plain_call(q->t, 0, 0), plain_call(q->t, 0, 1))) {
        json_finding_set_cause(q->finding, EVIDENCE_OBSERVED, "out-of-bounds",
                          "the result depends on what lies next to a buffer: a read out of bounds");
        return true;
    }
    if (!poison_shows(q, noisy, plain_call(q->t, 0, 1), plain_call(q->t, 1, 1)))
        return false;
    json_finding_set_cause(
        q->finding, EVIDENCE_OBSERVED, "uncleared",
        "the result depends on what the output or scratch held before: it is added to without clearing");
    put(q->finding, "advice",
        json_text("if it is meant to accumulate: lks_inout(p, \"%s\", ...);", q->buffer->name));
    return true;
}

static bool reads_unread(const call_evidence *q)
{
    EACH_BUFFER (i, &q->e->problem)
        if (q->e->problem.buffers[i].unread &&
            samples_hold(&q->suspects, q->shown->verdict.comparison.actual, NAN)) {
            json_finding_set_cause(q->finding, EVIDENCE_OBSERVED, "unread",
                              "it reads %s, which holds NaN because it must not be read here",
                              q->e->problem.buffers[i].name);
            return true;
        }
    return false;
}

static bool repeats_an_old_answer(const call_evidence *q)
{
    const array *actual = q->shown->verdict.comparison.actual;
    bool same = array_bytes(actual) >= 4 && typical_magnitude(actual) > 0 &&
                arrays_identical(actual, &q->e->previous.at[q->shown->verdict.buffer]);
    if (same)
        json_finding_set_cause(q->finding, EVIDENCE_OBSERVED, "stale",
                          "it gave the previous inputs' answer again: something is cached between calls");
    return same;
}

/* What the plain calls show by being right at some times and wrong at others. */
static bool comes_and_goes(const call_evidence *q, repetition plain)
{
    if (!plain.differ || !plain.passes)
        return false;
    if (plain.passes == 1 && !fails(q->t->calls) && plain.failures >= 4)
        json_finding_set_cause(q->finding, EVIDENCE_OBSERVED, "first-call-only",
                          "right the first time only: state is kept from one call to the next");
    else if (q->t->repeats.passes || !reads_poison(q, true))
        name_race(q, plain.passes, plain.failures);
    return true;
}

static void name_cause(const call_evidence *q)
{
    repetition plain = plain_calls(q->t);
    if (comes_and_goes(q, plain) || q->shown->verdict.in_sample || never_written(q) ||
        reads_poison(q, plain.differ) || reads_unread(q) || repeats_an_old_answer(q))
        return;
    diagnose_values(q->finding, &q->shown->verdict.comparison, &q->shown->verdict.mismatch);
    if (plain.differ && json_finding_evidence(q->finding) == EVIDENCE_SIZE &&
        !field_is(q->finding, "kind", "precision"))
        json_finding_set_cause(
            q->finding, EVIDENCE_PATTERN, "race",
            "the result changes from call to call on the same inputs: a race, or memory that was never set");
}

static json_t *explain_sample(const call_evidence *q)
{
    const judgement *v = &q->shown->verdict;
    const standard *s = &q->t->judge.standards[v->buffer];
    int64_t position = ((const int64_t *)s->sampled.data)[v->mismatch.worst];
    json_t *finding = json_finding_new(
        json_text("%s%s is %.9Lg, and the oracle has %.9Lg", q->buffer->name,
                  index_as_text(&q->buffer->shape, position / dtype_of(q->buffer->type)->lanes).text,
                  array_at(v->comparison.actual, position), array_at(&s->truth, v->mismatch.worst)));
    if (v->mismatch.truncated)
        json_finding_set_cause(finding, EVIDENCE_PATTERN, "truncated",
                          "truncation where rounding was meant: the mean signed error is %+.2f of a step",
                          v->mismatch.mean_step);
    else
        json_finding_set_cause(finding, EVIDENCE_SIZE, "wrong",
                          "%" PRId64 " of the oracle's %" PRId64
                          " samples are off, by up to %.3g times the allowance",
                          v->mismatch.wrong, s->truth.shape.extent[0], v->mismatch.share);
    return finding;
}

static void advise(const call_evidence *q)
{
    const char *cause = get_text(q->finding, "cause");
    if (field_is(q->finding, "kind", "precision"))
        put(q->finding, "advice",
            json_text("if that is meant: lks_set_precision(variant, LKS_PRECISION_%s);",
                      strstr(cause, "bfloat") ? "BF16"
                      : strstr(cause, "TF32") ? "TF32"
                                              : "F32"));
    if (field_is(q->finding, "kind", "off-by-one"))
        put(q->finding, "advice",
            json_text("if either rounding will do: lks_set_tolerance(lks_output(p, \"%s\", ...), 1, 0);",
                      q->buffer->name));
}

static call_evidence gather_evidence(const problem_check *e, const trial_record *t)
{
    const judgement *v = &t->shown->verdict;
    call_evidence q = {.e = e, .t = t, .shown = t->shown, .buffer = &e->problem.buffers[v->buffer]};
    q.finding =
        v->in_sample ? explain_sample(&q) : finding_of_mismatch(q.buffer->name, &v->comparison, &v->mismatch);
    return q;
}

json_t *describe_trial(const problem_check *e, const trial_record *t)
{
    return gather_evidence(e, t).finding;
}

json_t *explain_trial(const problem_check *e, const trial_record *t)
{
    const judgement *v = &t->shown->verdict;
    call_evidence q = gather_evidence(e, t);
    if (!v->in_sample)
        q.suspects = sample_wrong(&v->comparison, &v->mismatch);
    bool excused = left_unjoined(&q) || (!is_plain(q.shown) && condition_is_innocent(&q));
    if (!excused && is_plain(q.shown))
        name_cause(&q);
    if (!field_is(q.finding, "kind", "race"))
        add_circumstances(q.finding, t->trial, excused ? NULL : &q.shown->conditions);
    advise(&q);
    return q.finding;
}
