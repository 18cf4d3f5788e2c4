#include "compare/worker/check/check_problem.h"

#include "common/random.h"
#include "compare/worker/causes/from_calls.h"
#include "compare/worker/check/distribution.h"
#include "compare/worker/check/time_problem.h"
#include "compare/worker/check/trial.h"
#include "compare/worker/device/room.h"
#include "compare/worker/judge/inputs.h"
#include "compare/worker/judge/shelf.h"
#include "compare/worker/judge/stand_in.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define CALL(poisoned_outputs, poisoned_guards) {PLACE_GUARDED, {poisoned_outputs, poisoned_guards, 0}, false}
#define LATE {PLACE_GUARDED, {1, 1, 0}, true}
#define PLACED(where) {where, {1, 0, 0}, false}
#define EVERY_PLACE PLACED(PLACE_PADDED), PLACED(PLACE_ALIASED), PLACED(PLACE_OFFSET), PLACED(PLACE_AT_END), PLACED(PLACE_AT_START)
#define TRIAL(pattern, ...) {.inputs = (pattern), .calls = {__VA_ARGS__}}

/* The first trial varies the poisons one at a time and repeats itself. Each later one starts in the same buffers.
 * Placements that may crash come last, when a plain wrong answer would have been reported as such. Larger
 * problems get fewer trials, since what they add is their size. */
static const trial small_trials[] = {
    TRIAL(PATTERN_SIGNED, CALL(0, 0), CALL(1, 1), CALL(0, 1), CALL(0, 0), CALL(1, 1), CALL(1, 1), LATE),
    TRIAL(PATTERN_POSITIVE, CALL(1, 1)),
    TRIAL(PATTERN_NEGATIVE, CALL(1, 1)),
    TRIAL(PATTERN_SIGNED, CALL(1, 1), EVERY_PLACE)};
static const trial medium_trials[] = {
    TRIAL(PATTERN_SIGNED, CALL(0, 0), CALL(1, 1), CALL(0, 1), CALL(1, 1), LATE),
    TRIAL(PATTERN_POSITIVE, CALL(1, 1), EVERY_PLACE)};
static const trial large_trials[] = {TRIAL(PATTERN_SIGNED, CALL(0, 0), CALL(1, 1), LATE, PLACED(PLACE_AT_END))};
static const trial huge_trials[] = {TRIAL(PATTERN_SIGNED, CALL(1, 1))};

static const hint after_many = {"after many calls", CAUSE_DRIFT, "it passed at first: state builds up from call to call", NULL};
static const trial last_trial = {.inputs = PATTERN_SIGNED, .calls = {CALL(1, 1)}, .sequel = &after_many};
/* clang-format on */

static const struct regime {
    int64_t most_elements;
    const trial *trials;
    size_t count;
    double output_copies;
} regimes[] = {{1 << 17, small_trials, COUNT_OF(small_trials), 24},
               {1 << 22, medium_trials, COUNT_OF(medium_trials), 24},
               {1 << 29, large_trials, COUNT_OF(large_trials), 8},
               {INT64_MAX, huge_trials, COUNT_OF(huge_trials), 4}};

static const struct regime *regime_for(const lks_problem *p)
{
    const struct regime *r = regimes;
    while (problem_elements(p) > r->most_elements)
        r++;
    return r;
}

/* From the parameters, so that a problem gets the same data alone as it did among others. */
static uint64_t problem_seed(const lks_problem *p, uint64_t seed)
{
    uint64_t bits = 0;
    seed = random_mix_text(seed, p->of->name);
    for (int i = 0; i < p->of->parameter_count + p->variant->tuning_count; i++) {
        memcpy(&bits, i < p->of->parameter_count ? &p->values[i] : &p->tuning[i - p->of->parameter_count],
               sizeof bits);
        seed = random_bits(seed, bits);
    }
    return seed;
}

static lks_status begin(problem_check *e)
{
    const lks_problem *p = &e->problem;
    TRY(variant_check_problem(p->variant, p));
    TRY(check_host_room(p, 3, regime_for(p)->output_copies));
    announce_variant(e, NULL, NULL);
    TRY(direct_runner(e, &open_exchange, &e->request->subject, NULL, NULL));
    const lks_variant *stand_in = stand_in_for(p, &e->request->subject);
    e->reply->result.stand_in = stand_in ? text_copy(stand_in->name) : NULL;
    lks_status status = reference_open(&e->reference, p, &e->request->subject);
    e->in_reference = status.code;
    return status;
}

/* Calls that nothing checks, on data of their own. */
static lks_status call_unjudged(problem_check *e, const exchange *kind, const void *order, uint64_t seed)
{
    array_set inputs = {0};
    lks_status status = make_inputs(&e->problem, PATTERN_SIGNED, seed, &inputs);
    if (!status.code)
        status = direct_runner(e, kind, order, &inputs, NULL);
    array_set_free(&inputs);
    return status;
}

/* How many of the hard patterns a problem meets. One of many needs only a few, since each takes others. An
 * oracle costs far more than a reference. */
static int hard_trial_count(const problem_check *e)
{
    int64_t elements = problem_elements(&e->problem);
    const check_mode *mode = &e->request->mode;
    bool costly = e->problem.of->oracle || mode->timed;
    if (elements > regimes[0].most_elements)
        return elements > regimes[1].most_elements || costly ? 0 : mode->sampled ? 1 : 4;
    return !mode->sampled && !mode->timed ? PATTERNS : costly ? 2 : elements <= 1 << 12 ? 8 : 4;
}

/* A variant that has begun to drift fails on whatever data comes next, so ordinary data is tried again. */
static lks_status rule_out_drift(problem_check *e)
{
    trial control = last_trial;
    finding *on_hard_data = e->finding;
    control.unsaved = true;
    e->finding = NULL;
    lks_status status = run_trial(e, &control);
    finding_free(e->finding ? on_hard_data : NULL);
    e->finding = e->finding ? e->finding : on_hard_data;
    return status;
}

/* The patterns are shuffled by the problem's seed, so that a replay, which meets them all, begins with the
 * same. Special values were asked for, so they are never left out. */
static lks_status run_hard_trials(problem_check *e)
{
    pattern order[PATTERNS];
    int count = 0;
    for (pattern kind = (pattern)FIRST_HARD_PATTERN; kind < PATTERNS; kind++)
        if (pattern_applies(&e->problem, kind)) {
            int place = (int)(random_bits(e->seed, PATTERNS + kind) % (count + 1));
            order[count++] = kind;
            order[count - 1] = order[place];
            order[place] = kind;
        }
    for (int i = 0, wanted = hard_trial_count(e); i < count && wanted && !e->finding; i++) {
        if (i >= wanted && !hard_traits_of(order[i])->special)
            continue;
        if (e->request->deadly_patterns >> order[i] & 1)
            e->reply->result.set_aside++;
        else
            TRY(run_trial(e, &(trial)TRIAL(order[i], CALL(1, 1))));
    }
    bool by_values =
        e->finding && e->finding->values && e->finding->kind != CAUSE_RACE && !e->reply->poisoned;
    return by_values && !has_empty_buffer(&e->problem) ? rule_out_drift(e) : success();
}

static lks_status run_trials(problem_check *e)
{
    const struct regime *regime = regime_for(&e->problem);
    TRY(begin(e));
    for (size_t i = 0; i < regime->count && !e->finding; i++) {
        trial t = regime->trials[i];
        bool applies = t.inputs == PATTERN_SIGNED || pattern_applies(&e->problem, t.inputs);
        t.inputs = applies ? t.inputs : PATTERN_SIGNED;
        if (applies || t.calls[1].where)
            TRY(run_trial(e, &t));
    }
    if (!e->finding)
        TRY(compare_distributions(e));
    if (!e->finding)
        TRY(run_hard_trials(e));
    const check_mode *mode = &e->request->mode;
    if (e->finding || (!mode->soak && !mode->timed))
        return success();
    announce_variant(e, &last_trial, NULL);
    if (mode->soak)
        TRY(call_unjudged(e, &soak_exchange, &(nothing){0}, random_bits(~e->seed, 1)));
    return e->finding ? success() : mode->timed ? time_problem(e, &last_trial) : run_trial(e, &last_trial);
}

/* The host reports an access to the page through a signal. A GPU says only which kind of fault it was. */
static lks_status call_flush(problem_check *e)
{
    static const call_conditions flush = PLACED(PLACE_FLUSH);
    call_order order = order_for(&flush);
    order.unjudged = true;
    TRY(begin(e));
    if (!(e->placements >> PLACE_FLUSH & 1))
        return success();
    announce_variant(e, NULL, &flush);
    lks_status status = call_unjudged(e, &call_exchange, &order, random_bits(~e->seed, 0));
    if (e->bad_address) {
        fail_with(e, status);
        add_circumstances(e->finding, NULL, &flush);
    }
    return status;
}

static skip_reason skip_reason_of(lks_code code)
{
    return code == LKS_ERROR_MEMORY   ? SKIP_NO_MEMORY
           : code == LKS_ERROR_FAILED ? SKIP_REFERENCE_FAILED
                                      : SKIP_UNSUPPORTED;
}

/* An allowance that would pass zeros excuses nothing. */
static void fail_drowned(problem_check *e)
{
    e->finding = finding_new("%s differs from the reference's by %.2g of its size",
                             e->problem.buffers[e->drowned - 1].name, e->error.relative_l2);
    finding_set_cause(
        e->finding, EVIDENCE_SIZE, CAUSE_WRONG,
        "rounding alone moves the reference as far on these inputs, so they can't show which is right");
}

static void conclude(problem_check *e, lks_status status)
{
    result *r = &e->reply->result;
    bool in_reference = status.code && e->in_reference;
    if (!status.code && !e->finding && !e->informative && e->drowned)
        fail_drowned(e);
    if (e->finding)
        e->listener->convict(e->finding);
    announce_variant(e, NULL, NULL);
    lks_status closed = direct_runner(e, &close_exchange, &(nothing){0}, NULL, NULL);
    announce_reference(e, PATTERN_SIGNED);
    buffers_close(&e->reference);
    array_set_free(&e->previous);
    status = status.code || e->finding ? status : closed;
    if (status.code == LKS_ERROR_ARGUMENT)
        misuse("%s", status.message);
    if (status.code == LKS_ERROR_FAILED && !e->finding && (!in_reference || is_reference(e->problem.variant)))
        fail_with(e, status);

    bool faulted = e->reply->poisoned;
    if (e->finding && !e->finding->kind)
        finding_set_cause(
            e->finding, EVIDENCE_OBSERVED, faulted ? CAUSE_CRASH : CAUSE_ERROR, "%s",
            faulted ? "a fault on the GPU: a bad address, a misaligned access or a failed assertion" : "");
    if (e->finding)
        result_set_finding(r, faulted ? VERDICT_CRASH : VERDICT_FAIL, e->finding);
    else if (status.code)
        result_set_skipped(r, skip_reason_of(status.code), status.message);
    else
        r->verdict = VERDICT_PASS;
}

static void add_figures(const problem_check *e, result *r)
{
    if (has_passed(r) && !e->informative && !has_empty_buffer(&e->problem))
        result_set_skipped(r, SKIP_VACUOUS,
                           "vacuous: an output of all zeros would pass, so this shows nothing");
    if (e->error.basis)
        r->error = BOXED(e->error);
    if (has_passed(r)) {
        r->beyond_oracle = e->problem.of->oracle && !isfinite(e->problem.oracle_cost);
        r->repeatable = e->varies ? SAID_NO : SAID_YES;
    } else {
        timing_free(r->timing);
        r->timing = NULL;
    }
}

void check_problem(const lks_problem *p, const check_request *request, const check_listener *listener,
                   check_reply *reply)
{
    problem_check *e = zeroed(1, sizeof *e);
    *e = (problem_check){.problem = *p,
                         .request = request,
                         .listener = listener,
                         .reply = reply,
                         .seed = problem_seed(p, request->subject.seed)};
    shelf_set_room(request->keep_bytes);
    conclude(e, request->mode.flush ? call_flush(e) : run_trials(e));
    if (request->mode.flush)
        reply->excused = !e->bad_address && !has_passed(&reply->result);
    else
        add_figures(e, &reply->result);
    free(e);
}
