#include "compare/worker/causes/from_reruns.h"

#include <math.h>

/* A cause must take away this much of the error, in L2. Chance takes away none. */
static const double least_explained = 0.7;

static const struct narrow_format {
    int digits;
    const char *name, *constant;
} formats[] = {{24, "float32", "F32"}, {11, "TF32 or half-precision", "TF32"}, {8, "bfloat16", "BF16"}};

typedef struct {
    const trial_record *trial;
    const judgement *seen;
    const wrong_samples *samples;
} rerun_evidence;

static double with_digits(double value, int digits, bool cut)
{
    int exponent = 0;
    double scaled = ldexp(frexp(value, &exponent), digits);
    return isfinite(value) ? ldexp(cut ? trunc(scaled) : rint(scaled), exponent - digits) : value;
}

/* Over the wrong samples, from the variant's output. */
static double distance_to(const rerun_evidence *q, const array *other)
{
    long double squares = 0;
    for (int i = 0; i < q->samples->count; i++)
        squares += powl(
            array_at(q->seen->comparison.actual, q->samples->at[i]) - array_at(other, q->samples->at[i]), 2);
    return (double)sqrtl(squares);
}

/* With each real input cut or rounded to that many digits; or, with no digits, with the output's own buffer
 * starting from zero. */
static bool is_reproduced(const rerun_evidence *q, int digits, bool cut)
{
    const expectation *e = q->trial->judge.expected;
    array_set inputs = {0}, outputs = {0};
    bool made = !array_set_copy(&e->inputs, &inputs).code;
    EACH_BUFFER (b, &e->problem) {
        array *a = &inputs.at[b];
        bool changed = made && a->data && (digits ? dtype_of(a->type)->real : b == q->seen->buffer);
        for (int64_t i = 0; changed && i < array_scalars(a); i++)
            array_write(a, i, 1, &(double){digits ? with_digits((double)array_at(a, i), digits, cut) : 0});
    }
    bool reproduced = made && !rerun_reference(e, q->trial->judge.reference, &inputs, &outputs).code &&
                      distance_to(q, &outputs.at[q->seen->buffer]) <=
                          (1 - least_explained) * distance_to(q, q->seen->comparison.expected);
    array_set_free(&inputs);
    array_set_free(&outputs);
    return reproduced;
}

/* Every wrong value has no more digits than that, where the reference's have, and is off by no more than a
 * long sum in that format would be. */
static bool holds_only(const rerun_evidence *q, int digits)
{
    const double long_sum = 64;
    int finer = 0;
    for (int i = 0; i < q->samples->count; i++) {
        double actual = (double)array_at(q->seen->comparison.actual, q->samples->at[i]),
               expected = (double)array_at(q->seen->comparison.expected, q->samples->at[i]);
        if (actual != with_digits(actual, digits, false))
            return false;
        finer += actual != 0 && expected != with_digits(expected, digits, false);
    }
    return finer >= (digits > 11 ? 1 : ENOUGH_SAMPLES) &&
           q->seen->mismatch.relative_l2 <= ldexp(long_sum, -digits);
}

static bool try_precision(const rerun_evidence *q, finding *f, const struct narrow_format *format)
{
    const dtype *t = dtype_of(q->seen->comparison.actual->type);
    bool plausible =
        t->real && t->digits > format->digits && q->seen->mismatch.relative_l2 <= ldexp(256, -format->digits);
    bool in_inputs = plausible && q->samples->count >= ENOUGH_SAMPLES &&
                     (is_reproduced(q, format->digits, false) || is_reproduced(q, format->digits, true));
    if (!in_inputs && !(plausible && holds_only(q, format->digits)))
        return false;
    finding_set_cause(f, EVIDENCE_PATTERN, CAUSE_PRECISION, "the error is the size of %s rounding, and %s",
                      format->name,
                      in_inputs ? "rounding the reference's inputs so reproduces it"
                                : "the outputs have no more digits than that");
    text_replace(&f->advice,
                 "if that is meant: lks_set_precision(variant, LKS_PRECISION_%s); errors of about %.0e, of "
                 "any kind, then pass",
                 format->constant, ldexp(8, -format->digits));
    return true;
}

bool diagnose_by_reruns(finding *f, const trial_record *t, const wrong_samples *samples)
{
    rerun_evidence q = {t, &t->shown->seen, samples};
    const lks_buffer *b = &t->problem->buffers[q.seen->buffer];
    if (q.seen->mismatch.non_finite)
        return false;
    if (b->role == ROLE_INOUT && samples->count >= ENOUGH_SAMPLES && is_reproduced(&q, 0, false)) {
        finding_set_cause(f, EVIDENCE_PATTERN, CAUSE_NOT_ACCUMULATED,
                          "it ignores what %s held, and gives what the reference would from zeros: it "
                          "overwrites where it should add",
                          b->name);
        return true;
    }
    for (size_t i = COUNT_OF(formats); i-- > 0;)
        if (try_precision(&q, f, &formats[i]))
            return true;
    return false;
}
