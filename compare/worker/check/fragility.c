#include "compare/worker/check/fragility.h"

#include "common/random.h"
#include "compare/worker/causes/from_values.h"
#include "compare/worker/judge/canonical.h"
#include "compare/worker/judge/inputs.h"
#include "compare/worker/judge/moved_inputs.h"

#include <math.h>

enum { FLIPS = 4, MOST_MOVES = 32, FIRST_MOVES = 6, MANY = 8 };

/* Twice the plain rounding allowance, since a sum of a few such terms may be what cancels. */
static const double uncancelled_roundoffs = 64;
/* Errors drawn from one spread: the range of a few of them is seldom under this share of another. */
static const double unsteady_share = 0.25;
/* A move is slight if the reference's answer changes by less than this share of its size. */
static const double slight_share = 1.0 / 16;

/* The range of one wrong scalar's error. Moves that keep exact values exact count with the call itself. The
 * others count only among themselves, since a wrong branch on an exact value is mended by any of them. */
typedef struct {
    int64_t position;
    double error, low[2], high[2];
    bool excused;
} suspect;

typedef struct {
    int buffer;
    LIST_OF(suspect) suspects;
} wrong_output;

typedef struct {
    problem_check *check;
    trial_record *trial;
    wrong_output outputs[MAX_BUFFERS];
    int count;
    double reach[2]; /* of each kind of move, for it to be slight */
    bool reference_unsteady;
} loss_test;

/* False if some error is of a kind that rounding never excuses. */
static bool gather_suspects(loss_test *q, const judgement *seen)
{
    const comparison *c = &seen->comparison;
    if (seen->objection.code || seen->in_sample || seen->mismatch.non_finite || !seen->mismatch.wrong ||
        c->allowed.basis == BASIS_EXACT)
        return false;
    wrong_output *out = &q->outputs[q->count++];
    wrong_samples found = sample_wrong(c, &seen->mismatch);
    out->buffer = seen->buffer;
    for (int i = 0; i < found.count; i++) {
        double error = (double)(array_at(c->actual, found.at[i]) - array_at(c->expected, found.at[i]));
        LIST_ADD(out->suspects, (suspect){found.at[i], error, {error, INFINITY}, {error, -INFINITY}, false});
    }
    return true;
}

/* Data of the usual size or more may claim the accuracy that ordinary data gets. */
static double ordinary_peak(const loss_test *q, int buffer)
{
    return hard_traits_of(q->trial->judge.expected->pattern)->scale < 0 ? 0
                                                                        : q->check->ordinary_peaks[buffer];
}

/* With signs changed at random nothing cancels, and the outputs show the size of their terms. One rounding of
 * a typical element, which matters in 16 bits, is small too. */
static void excuse_small_errors(loss_test *q)
{
    const expectation *e = q->trial->judge.expected;
    double peaks[MAX_BUFFERS];
    EACH_BUFFER (b, &e->problem)
        peaks[b] = !is_written(&e->problem.buffers[b])
                       ? 0
                       : fmax(peak_magnitude(expected_array(e, b)), ordinary_peak(q, b));
    for (int flip = 0; flip < FLIPS && has_real_inputs(&e->problem); flip++) {
        array_set outputs = {0};
        lks_status status =
            run_moved(e, &q->check->reference,
                      (move){MOVE_FLIP, flip ? 0.5 : 1, random_bits(e->seed, flip), false}, &outputs);
        EACH_BUFFER (b, &e->problem)
            peaks[b] = !status.code && outputs.at[b].data ? fmax(peaks[b], peak_magnitude(&outputs.at[b]))
                                                          : peaks[b];
        array_set_free(&outputs);
    }
    for (wrong_output *out = q->outputs; out < q->outputs + q->count; out++) {
        double roundoff =
            fmax(output_roundoff(&e->problem, out->buffer), declared_roundoff(e->problem.variant));
        lks_type type = e->problem.buffers[out->buffer].type;
        double small = fmax(uncancelled_roundoffs * roundoff * peaks[out->buffer],
                            dtype_roundoff(type) * typical_magnitude(expected_array(e, out->buffer)));
        EACH (s, out->suspects)
            s->excused = dtype_of(type)->real && fabs(s->error) <= small;
    }
}

static void note_errors(wrong_output *out, const array *expected, const array *actual, bool round_too)
{
    EACH (s, out->suspects) {
        double error = (double)(array_at(actual, s->position) - array_at(expected, s->position));
        s->low[round_too] = fmin(s->low[round_too], error);
        s->high[round_too] = fmax(s->high[round_too], error);
        double range = s->high[round_too] - s->low[round_too];
        s->excused = s->excused ||
                     (isfinite(range) &&
                      (dtype_of(actual->type)->real ? range >= unsteady_share * fabs(s->error) : range > 0));
    }
}

/* Where a problem is ill-conditioned, a move changes the answer itself, and a wrong formula's error with it.
 * An answer that has cancelled to almost nothing changes as much, but by little `beside_ordinary` outputs. */
static bool is_slight(const loss_test *q, const array_set *moved, bool beside_ordinary)
{
    bool slight = true;
    for (const wrong_output *out = q->outputs; out < q->outputs + q->count; out++) {
        const array *before = &q->trial->judge.expected->computed.at[out->buffer];
        double change = 0, size = 0,
               usual = fmax(typical_magnitude(before), beside_ordinary ? ordinary_peak(q, out->buffer) : 0);
        EACH (s, out->suspects) {
            double value = (double)array_at(before, s->position);
            change = hypot(change, (double)array_at(&moved->at[out->buffer], s->position) - value);
            size = hypot(size, fmax(fmax(fabs(value), usual), fabs(s->error)));
        }
        slight = slight && (!dtype_of(before->type)->real || change <= slight_share * size);
    }
    return slight;
}

/* The move shrinks until it is slight. What a few roundoffs still change is the reference's own rounding. */
static lks_status move_slightly(loss_test *q, move m, array_set *inputs, array_set *expected)
{
    const expectation *e = q->trial->judge.expected;
    const double step = 8, least = step * output_roundoff(&e->problem, q->outputs[0].buffer);
    announce_reference(q->check, e->pattern);
    for (;;) {
        m.amount = fmin(m.amount, q->reach[m.round_too]);
        TRY(move_inputs(e, m, inputs));
        TRY(round_inputs(&e->problem, inputs));
        TRY(rerun_reference(e, &q->check->reference, inputs, expected));
        if (m.amount <= least || is_slight(q, expected, true)) {
            q->reference_unsteady = q->reference_unsteady || !is_slight(q, expected, false);
            return success();
        }
        q->reach[m.round_too] = fmax(m.amount / step, least);
        array_set_free(inputs);
        array_set_free(expected);
    }
}

/* The moves are hundreds of roundoffs, to change every rounding, and still far below the spread of hard data.
 */
static lks_status try_move(loss_test *q, int number)
{
    const expectation *e = q->trial->judge.expected;
    move m = {MOVE_NUDGE, ldexp(1, -16 + number / 2 % 4), random_bits(~e->seed, number), number % 2};
    array_set inputs = {0}, expected = {0};
    call_record call = {.conditions = q->trial->shown->conditions};
    call_order order = order_for(&call.conditions);
    lks_status status = move_slightly(q, m, &inputs, &expected);
    announce_variant(q->check, q->trial->trial, &call.conditions);
    q->trial->sent = false;
    status = status.code ? status : direct_runner(q->check, &call_exchange, &order, &inputs, &call);
    array_set actual = {0};
    status = status.code ? status : array_set_copy(&call.outputs, &actual);
    if (!status.code && !q->check->finding) {
        make_canonical(&e->problem, &inputs, &e->computed, &actual);
        for (wrong_output *out = q->outputs; out < q->outputs + q->count; out++)
            note_errors(out, &expected.at[out->buffer], &actual.at[out->buffer], m.round_too);
    }
    array_set_free(&inputs);
    array_set_free(&expected);
    array_set_free(&actual);
    array_set_free(&call.outputs);
    return status;
}

static void count_suspects(const loss_test *q, int *all, int *left)
{
    *all = *left = 0;
    for (const wrong_output *out = q->outputs; out < q->outputs + q->count; out++)
        EACH (s, out->suspects) {
            ++*all;
            *left += !s->excused;
        }
}

/* Each output is judged in turn, since a judgement stops at the first that is wrong. */
static lks_status gather_all(loss_test *q, bool *possible)
{
    const array_set *outputs = &q->trial->calls[q->trial->shown->twin].outputs;
    judgement seen = q->trial->shown->seen;
    while (seen.buffer >= 0 && (*possible = gather_suspects(q, &seen)))
        TRY(judge_outputs_after(&q->trial->judge, outputs, seen.buffer, &seen));
    return success();
}

lks_status find_rounding_loss(problem_check *e, trial_record *t, bool or_small, rounding_loss *found)
{
    loss_test q = {.check = e, .trial = t, .reach = {1, 1}};
    int all = 0, left = 0;
    bool loss = false;
    announce_reference(e, t->trial->inputs);
    lks_status status = gather_all(&q, &loss);
    if (!status.code && loss && or_small)
        excuse_small_errors(&q);
    count_suspects(&q, &all, &left);
    /* Among hundreds, one in fifty may happen never to change enough. */
    for (int number = 0; !status.code && !e->finding && loss && left > all / 50; number++) {
        bool hopeless = number >= FIRST_MOVES && left >= MANY && left > all / 2;
        loss = number < MOST_MOVES && !hopeless && has_real_inputs(&e->problem);
        status = loss ? try_move(&q, number) : status;
        count_suspects(&q, &all, &left);
    }
    for (int i = 0; i < q.count; i++)
        free(q.outputs[i].suspects.at);
    *found = !loss || status.code || e->finding ? LOSS_NONE
             : q.reference_unsteady             ? LOSS_IN_BOTH
                                                : LOSS_IN_VARIANT;
    finding_free(e->finding); /* the call has failed already, and it is that failure which is shown */
    e->finding = NULL;
    return status.code == LKS_ERROR_MEMORY ? status : success();
}
