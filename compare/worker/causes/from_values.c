#include "compare/worker/causes/from_values.h"

#include "common/random.h"
#include "compare/worker/causes/shift_fit.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct {
    const comparison *c;
    const mismatch *m;
    const lks_shape *shape;
    int lanes;
    wrong_samples samples;
    finding *finding;
    const lks_problem *problem; /* or NULL */
} value_evidence;

/* A guess at what was computed: actual[i] = factor * expected[moved i] + offset. */
typedef struct {
    int axis, shift;
    unsigned flipped; /* a bit an axis */
    bool transposed, conjugated;
    double factor, offset;
} guess;

static bool is_wrong(const comparison *c, int64_t position)
{
    long double expected = array_at(c->expected, position);
    return !values_agree(expected, array_at(c->actual, position),
                         allowed_error(c, position, (double)expected));
}

static void consider(wrong_samples *s, const comparison *c, int64_t position)
{
    for (int i = 0; i < s->count; i++)
        if (s->at[i] == position)
            return;
    if (s->count < WRONG_SAMPLES && is_wrong(c, position))
        s->at[s->count++] = position;
}

wrong_samples sample_wrong(const comparison *c, const mismatch *m)
{
    enum { LOOKS = 16 * WRONG_SAMPLES };
    int64_t lanes = dtype_of(c->expected->type)->lanes, first = m->first * lanes,
            span = (m->last + 1) * lanes - first;
    wrong_samples s = {0};
    consider(&s, c, m->worst);
    consider(&s, c, first);
    consider(&s, c, first + span - 1);
    for (int64_t i = 0; i < LESSER(span, LOOKS) && s.count < WRONG_SAMPLES; i++)
        consider(&s, c, first + (span <= LOOKS ? i * 8191 % span : (int64_t)(random_bits(1, i) % span)));
    return s;
}

bool samples_hold(const wrong_samples *s, const array *a, double value)
{
    for (int i = 0; i < s->count; i++)
        if (!values_agree(value, (double)array_at(a, s->at[i]), 0))
            return false;
    return s->count > 0;
}

bool samples_match(const wrong_samples *s, const array *a, const array *b)
{
    for (int i = 0; i < s->count; i++)
        if (!values_agree(array_at(a, s->at[i]), array_at(b, s->at[i]), 0))
            return false;
    return s->count > 0;
}

/* -1 where a shift reads beyond the array. */
static int64_t moved_position(const value_evidence *q, const guess *g, int64_t position)
{
    int64_t index[6] = {0}, element = position / q->lanes;
    lks_shape shape = *q->shape;
    int last = shape.rank - 1;
    if (g->transposed) { /* the same memory, filled as if the last two axes were swapped */
        int64_t rows = shape.extent[last - 1], columns = shape.extent[last],
                within = element % (rows * columns);
        element += within % rows * columns + within / rows - within;
    }
    shape_unravel(&shape, element, index);
    for (int axis = 0; axis <= last; axis++)
        index[axis] = g->flipped >> axis & 1 ? shape.extent[axis] - 1 - index[axis] : index[axis];
    index[g->axis] += g->shift;
    if (index[g->axis] < 0 || index[g->axis] >= shape.extent[g->axis])
        return -1;
    return shape_ravel(&shape, index) * q->lanes + position % q->lanes;
}

/* Any rearrangement of a very small array looks like a shift, a flip or a transpose, so those take more
 * agreements, among values that differ, than a change of the values does. */
static bool explains(const value_evidence *q, guess g)
{
    int tested = 0, agreed = 0, varied = 0;
    long double previous = NAN;
    for (int i = 0; i < q->samples.count; i++) {
        int64_t position = q->samples.at[i], from = moved_position(q, &g, position);
        if (from < 0)
            continue;
        long double source = array_at(q->c->expected, from), actual = array_at(q->c->actual, position);
        long double value = (g.conjugated && position % 2 ? -source : source) * g.factor + g.offset;
        double allowed = allowed_error(q->c, from, (double)source);
        if (g.factor != 1 || g.offset != 0) /* these were fitted to one element, and carry its error */
            allowed = 2 * allowed * fabs(g.factor) +
                      dtype_spacing(q->c->actual->type, (double)actual) * (g.factor != 1 || allowed > 0);
        bool agrees = values_agree(value, actual, allowed);
        tested++;
        agreed += agrees;
        varied += agrees && isfinite(actual) && actual != previous;
        previous = actual;
    }
    bool moved = g.shift || g.flipped || g.transposed;
    return varied >= (moved || !dtype_of(q->c->actual->type)->real ? ENOUGH_SAMPLES : 3) &&
           agreed * 20 >= tested * 19 && tested * 2 >= q->samples.count;
}

static bool try_movements(const value_evidence *q)
{
    int rank = q->shape->rank;
    for (int axis = 0; axis < rank; axis++)
        for (int i = 0; i < 4; i++) {
            int distance = 1 + i / 2, shift = i % 2 ? -distance : distance;
            if (explains(q, (guess){.axis = axis, .shift = shift, .factor = 1})) {
                finding_set_cause(q->finding, EVIDENCE_PATTERN, CAUSE_SHIFTED,
                                  "shifted by %s along axis %d: element i holds what belongs at i%+d",
                                  distance == 1 ? "one" : "two", axis, shift);
                return true;
            }
        }
    for (unsigned flipped = 1; flipped < 1U << rank; flipped++)
        if (explains(q, (guess){.flipped = flipped, .factor = 1})) {
            finding_set_cause(q->finding, EVIDENCE_PATTERN, CAUSE_FLIPPED, "flipped along axis %d%s",
                              __builtin_ctz(flipped), flipped & (flipped - 1) ? " and others" : "");
            return true;
        }
    if (rank < 2 || !explains(q, (guess){.transposed = true, .factor = 1}))
        return false;
    finding_set_cause(q->finding, EVIDENCE_PATTERN, CAUSE_TRANSPOSED,
                      "transposed: the last two axes are swapped");
    return true;
}

/* The sample with the largest expected value, whose ratio rounding disturbs least. */
static int64_t largest_sample(const value_evidence *q)
{
    int64_t best = q->samples.at[0];
    for (int i = 1; i < q->samples.count; i++)
        if (fabsl(array_at(q->c->expected, q->samples.at[i])) > fabsl(array_at(q->c->expected, best)))
            best = q->samples.at[i];
    return best;
}

static bool try_factor_of(const value_evidence *q, double factor, int64_t count)
{
    const double n = (double)count;
    const struct {
        double value;
        const char *name, *slip;
    } forms[] = {{n, "N", "a 1/N is missing"},
                 {1 / n, "1/N", "it divides by N once too often"},
                 {sqrt(n), "sqrt(N)", "a 1/sqrt(N) is missing"},
                 {1 / sqrt(n), "1/sqrt(N)", "it divides by sqrt(N) once too often"},
                 {n / (n - 1), "N/(N-1)", "it divides by N-1 where the reference divides by N"},
                 {(n - 1) / n, "(N-1)/N", "it divides by N where the reference divides by N-1"}};
    for (size_t i = 0; i < COUNT_OF(forms) && count >= ENOUGH_SAMPLES; i++)
        if (fabs(log(factor) / log(forms[i].value) - 1) < 1e-3) {
            finding_set_cause(q->finding, EVIDENCE_PATTERN, CAUSE_SCALED,
                              "scaled by %s, with N = %" PRId64 ": %s", forms[i].name, count, forms[i].slip);
            return true;
        }
    return false;
}

/* Where some size is small, any formula of it may give the factor, so a larger problem says more. */
static void name_factor(const value_evidence *q, double factor)
{
    bool named = try_factor_of(q, factor, shape_elements(q->shape)), fraction = fabs(factor) < 0.6,
         roomy = shape_elements(q->shape) >= ENOUGH_SAMPLES;
    for (int axis = q->shape->rank - 1; axis >= 0 && !named; axis--)
        named = try_factor_of(q, factor, q->shape->extent[axis]);
    for (int i = 0; q->problem && i < q->problem->of->parameter_count && !named; i++)
        if (q->problem->of->parameters[i].kind == PARAMETER_SIZE) {
            named = try_factor_of(q, factor, (int64_t)q->problem->values[i]);
            roomy = roomy &&
                    q->problem->values[i] >= (double)LESSER(ENOUGH_SAMPLES, q->problem->of->parameters[i].hi);
        }
    if (!named)
        finding_set_cause(q->finding, roomy ? EVIDENCE_PATTERN : EVIDENCE_SIZE, CAUSE_SCALED,
                          "scaled by %s%.6g", fraction ? "1/" : "", fraction ? 1 / factor : factor);
}

static bool try_arithmetic(const value_evidence *q)
{
    int64_t at = largest_sample(q);
    double expected = (double)array_at(q->c->expected, at), actual = (double)array_at(q->c->actual, at);
    bool most =
        q->m->wrong * 2 > shape_elements(q->shape); /* a few errors just over the limit would fit anything */
    bool fitted = most && q->m->share > 64;
    if (q->lanes == 2 && explains(q, (guess){.conjugated = true, .factor = 1}))
        finding_set_cause(q->finding, EVIDENCE_PATTERN, CAUSE_CONJUGATED,
                          "the complex conjugate: a sign is wrong in an exponent or a product");
    else if (most && explains(q, (guess){.factor = -1}))
        finding_set_cause(q->finding, EVIDENCE_PATTERN, CAUSE_NEGATED, "the sign is reversed");
    else if (fitted && isfinite(actual / expected) && explains(q, (guess){.factor = actual / expected}))
        name_factor(q, actual / expected);
    else if (fitted && isfinite(actual - expected) &&
             explains(q, (guess){.factor = 1, .offset = actual - expected}))
        finding_set_cause(q->finding, EVIDENCE_PATTERN, CAUSE_OFFSET, "off by a constant, %+.6g",
                          actual - expected);
    else
        return false;
    return true;
}

static bool try_place(const value_evidence *q)
{
    bool border = q->m->wrong >= ENOUGH_SAMPLES && locate_errors(q->shape, q->m).kind == REGION_BORDER;
    if (border)
        finding_set_cause(q->finding, EVIDENCE_PATTERN, CAUSE_BORDER,
                          "border only: the edges are handled differently");
    return border;
}

static bool try_resampling(const value_evidence *q)
{
    char *shifts = fit_shifts(q->c, &q->samples);
    if (!shifts)
        return false;
    finding_set_cause(
        q->finding, EVIDENCE_PATTERN, CAUSE_RESAMPLED,
        "it matches the reference's output shifted by %s, in output pixels: are pixel centres and "
        "corners mixed up, by half a pixel?",
        shifts);
    free(shifts);
    return true;
}

static bool try_truncation(const value_evidence *q)
{
    if (q->m->truncated)
        finding_set_cause(q->finding, EVIDENCE_PATTERN, CAUSE_TRUNCATED,
                          "truncation where rounding was meant: the mean signed error is %+.2f of a step",
                          q->m->mean_step);
    return q->m->truncated;
}

static bool try_constant(const value_evidence *q)
{
    evidence how = q->samples.count >= 3 ? EVIDENCE_PATTERN : EVIDENCE_SIZE;
    if (q->m->non_finite * 2 >= q->m->wrong && q->m->non_finite)
        finding_set_cause(q->finding, how, CAUSE_NON_FINITE,
                          "NaN or Inf on one side, where the other has a different kind of value");
    else if (samples_hold(&q->samples, q->c->actual, 0))
        finding_set_cause(q->finding, how, CAUSE_ZERO, "it gives zero where the reference does not: %s",
                          q->finding->values->where);
    else
        return false;
    return true;
}

static void say_what_was_seen(const value_evidence *q)
{
    if (!dtype_of(q->c->actual->type)->real && q->m->ulps <= 1)
        finding_set_cause(q->finding, EVIDENCE_SIZE, CAUSE_OFF_BY_ONE,
                          "not found; no value is off by more than 1");
    else if (isfinite(q->m->relative_l2))
        finding_set_cause(q->finding, EVIDENCE_SIZE, CAUSE_WRONG,
                          "not found; the errors fit no known pattern (relative L2 %.1e)", q->m->relative_l2);
    else
        finding_set_cause(q->finding, EVIDENCE_SIZE, CAUSE_WRONG,
                          "not found; the errors fit no known pattern");
}

void diagnose_values(finding *f, const comparison *c, const mismatch *m, const lks_problem *p)
{
    value_evidence q = {c, m, &c->expected->shape, dtype_of(c->expected->type)->lanes, sample_wrong(c, m),
                        f, p};
    if (!try_truncation(&q) && !try_movements(&q) && !try_constant(&q) && !try_arithmetic(&q) &&
        !try_place(&q) && !try_resampling(&q))
        say_what_was_seen(&q);
}
