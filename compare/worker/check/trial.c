#include "compare/worker/check/trial.h"

#include "common/random.h"
#include "common/system.h"
#include "compare/files/files.h"
#include "compare/worker/causes/error_map.h"
#include "compare/worker/causes/from_calls.h"
#include "compare/worker/check/fragility.h"
#include "compare/worker/judge/watchdog.h"
#include "compare/worker/peer/peer.h"

#include <assert.h>
#include <fenv.h>
#include <math.h>
#include <stdlib.h>

/* In relative L2: beyond this, an error on ordinary data is no rounding, in any precision. */
static const double small_error = 0.05;

enum { REPEATED_CALLS = 16, CONFIRMING_CALLS = 2 };

void announce_reference(problem_check *e, pattern kind)
{
    e->in_reference = true;
    e->listener->announce(&(announcement){.in_reference = true, .hard_pattern = is_hard(kind) ? kind : 0});
}

void announce_variant(problem_check *e, const trial *t, const call_conditions *conditions)
{
    e->in_reference = false;
    announcement next = {0};
    add_circumstances(&next.hint, t, conditions);
    e->listener->announce(&next);
    announcement_clear(&next);
}

void fail_with(problem_check *e, lks_status status)
{
    finding_free(e->finding);
    e->finding = finding_new("%s", status.message);
    e->finding->in_launch = e->in_launch;
}

lks_status direct_runner(problem_check *e, const exchange *kind, const void *order, const array_set *inputs,
                         call_record *call)
{
    assert(kind->answered == &call_report_schema);
    call_report report = {0};
    lks_status status =
        ask_runner((question){kind, order, &report}, inputs, &e->problem, call ? &call->outputs : NULL);
    status = status.code ? status : refusal_status(&report.failure);
    e->reply->poisoned = e->reply->poisoned || report.faulted;
    e->bad_address = e->bad_address || report.bad_address;
    e->in_launch = e->in_launch || report.in_launch;
    e->placements |= report.placements;
    if (call)
        call->changed_later = report.changed_later;
    if (report.finding && !e->finding)
        e->finding = report.finding, report.finding = NULL;
    if (report.timing && !e->reply->result.timing)
        e->reply->result.timing = report.timing, report.timing = NULL;
    call_report_clear(&report);
    return status;
}

call_order order_for(const call_conditions *conditions)
{
    return (call_order){conditions->where,
                        conditions->poisoned.outputs,
                        conditions->poisoned.guards,
                        conditions->poisoned.zeroed,
                        conditions->late,
                        false};
}

static lks_status save_array(const problem_check *e, const char *buffer, const char *suffix, const array *a)
{
    char *name = text_make_file_name(text_of("%s", buffer)),
         *path = text_of("%s/%s%s.npy", e->request->mode.save, name, suffix);
    lks_status status = array_save(path, a);
    free(name);
    free(path);
    return status;
}

/* Before the calls, since one of them may crash. */
static lks_status save_inputs(const problem_check *e, const array_set *inputs)
{
    EACH_BUFFER (i, &e->problem)
        if (is_read(&e->problem.buffers[i]))
            TRY(save_array(e, e->problem.buffers[i].name, "", &inputs->at[i]));
    return success();
}

static lks_status save_failure(const problem_check *e, const judgement *seen)
{
    const char *name = e->problem.buffers[seen->buffer].name;
    TRY(save_array(e, name, ".expected", seen->comparison.expected));
    TRY(save_array(e, name, ".actual", seen->comparison.actual));
    return seen->objection.code
               ? success()
               : save_error_map(e->request->mode.save, name, &seen->comparison, &e->reply->map);
}

static lks_status make_call(problem_check *e, trial_record *t, call_record *call)
{
    announce_variant(e, t->trial, &call->conditions);
    call_order order = order_for(&call->conditions);
    const array_set *inputs = t->sent ? NULL : &t->judge.expected->inputs;
    t->sent = true;
    return direct_runner(e, &call_exchange, &order, inputs, call);
}

static lks_status make_calls(problem_check *e, trial_record *t)
{
    for (const call_conditions *c = t->trial->calls;
         c < t->trial->calls + MAX_CALLS && c->where && !e->finding; c++) {
        if (!(e->placements >> c->where & 1))
            continue;
        call_record *call = &t->calls[t->count];
        *call = (call_record){.conditions = *c, .twin = t->count++};
        lks_status status = make_call(e, t, call);
        if (status.code == LKS_ERROR_UNAVAILABLE && c->where != PLACE_GUARDED) {
            t->count--; /* it may decline a layout, and be judged on the others */
            continue;
        }
        if (status.code == LKS_ERROR_FAILED)
            fail_with(e, status);
        if (e->finding)
            add_circumstances(e->finding, t->trial, c);
        else if (status.code)
            return status;
        for (int earlier = 0; earlier < call->twin; earlier++)
            if (t->calls[earlier].twin == earlier &&
                array_sets_identical(&t->calls[earlier].outputs, &call->outputs)) {
                call->twin = earlier;
                array_set_free(&call->outputs);
            }
    }
    return success();
}

/* Hard data may take the reference past its own limits and still leave it with finite answers. A variant that
 * then differs may well be the nearer to the truth. Its NaN is its own, unless the reference has no correct
 * digit there either. */
static bool reference_gave_out(const trial_record *t, const judgement *seen)
{
    const expectation *e = t->judge.expected;
    if (!is_hard(e->pattern) || seen->in_sample || hard_traits_of(e->pattern)->special)
        return false;
    bool past_limits = e->exceptions & (hard_traits_of(e->pattern)->scale < 0 ? FE_UNDERFLOW : FE_OVERFLOW);
    if (seen->objection.code)
        return past_limits && !compare_arrays(&seen->comparison).non_finite;
    if (!seen->mismatch.non_finite)
        return past_limits;
    double expected = (double)array_at(seen->comparison.expected, seen->mismatch.worst);
    return fabs(expected) > seen->comparison.allowed.absolute &&
           allowed_error(&seen->comparison, seen->mismatch.worst, expected) >= fabs(expected);
}

static void tally(problem_check *e, const trial_record *t, const call_record *call)
{
    error_summary error = call->seen.error;
    bool hard = is_hard(t->trial->inputs);
    error.allowance = e->error.basis ? 0 : error.allowance;
    e->informative = e->informative || !call->seen.zeros_pass;
    e->drowned = hard || e->drowned ? e->drowned : call->seen.drowned + 1;
    e->varies = e->varies || (call->twin && call->conditions.where == PLACE_GUARDED);
    raise_error(&e->error, &error);
}

/* A finite poison leaves a pattern that can be read, where NaN swamps everything. */
static const call_record *call_to_show(const trial_record *t)
{
    const call_record *best = NULL;
    for (const call_record *call = t->calls; call < t->calls + t->count; call++)
        if (fails(call) && (!best || (is_plain(call) &&
                                      call->conditions.poisoned.outputs > best->conditions.poisoned.outputs)))
            best = call;
    return best ? best : t->calls;
}

/* The trial has failed already, so a repeat that goes wrong in another way only ends the repeats. */
static repetition repeat(problem_check *e, trial_record *t, const call_record *original, int most_calls)
{
    const double most_seconds = 0.5;
    repetition r = {0};
    lks_status status = success();
    for (double start = clock_seconds();
         !status.code && !e->finding && r.passes + r.failures < most_calls &&
         (most_calls <= CONFIRMING_CALLS || clock_seconds() - start + t->call_seconds < most_seconds);) {
        call_record call = {.conditions = original->conditions, .seen = original->seen};
        status = make_call(e, t, &call);
        if (!status.code && !array_sets_identical(&call.outputs, &t->calls[original->twin].outputs)) {
            r.differ = true;
            announce_reference(e, t->trial->inputs);
            status = judge_outputs(&t->judge, &call.outputs, &call.seen);
        }
        ++*(status.code || fails(&call) ? &r.failures : &r.passes);
        array_set_free(&call.outputs);
    }
    finding_free(e->finding);
    e->finding = NULL;
    return r;
}

/* Which buffer's poison is to blame, if any: the call is made again with each in turn holding zeros. */
static void try_zeroed_buffers(problem_check *e, trial_record *t)
{
    EACH_BUFFER (i, &e->problem) {
        if (is_loaded(&e->problem.buffers[i]) || t->zeroed_mends)
            continue;
        call_record cleared = *t->shown;
        cleared.conditions.poisoned.zeroed = i + 1;
        t->zeroed_mends = repeat(e, t, &cleared, 1).passes ? i + 1 : 0;
    }
}

/* One wrong call can't tell its conditions from chance. Work that was never joined needs no more proof, and
 * more of it would still be running when its buffers go. */
static lks_status investigate(problem_check *e, trial_record *t, int slips)
{
    finding *described = describe_trial(t);
    e->listener->convict(described);
    finding_free(described);
    bool settled = !changed_later(t), hard = is_hard(t->trial->inputs);
    if (settled)
        t->repeats = repeat(e, t, t->shown, REPEATED_CALLS);
    t->repeats.passes += slips;
    if (settled && !is_plain(t->shown))
        t->controls = repeat(e, t, t->calls, REPEATED_CALLS);
    if (settled && is_plain(t->shown) && !t->repeats.passes && !hard) {
        try_zeroed_buffers(e, t);
        rounding_loss loss = LOSS_NONE;
        if (!t->repeats.differ && !t->zeroed_mends && t->shown->seen.mismatch.relative_l2 < small_error)
            TRY(find_rounding_loss(e, t, false, &loss));
        t->unsteady = loss == LOSS_IN_VARIANT;
    }
    announce_reference(e, PATTERN_SIGNED); /* no data is set aside now, whatever becomes of the reference */
    e->finding = explain_trial(t);
    return e->request->mode.save && !t->trial->unsaved ? save_failure(e, &t->shown->seen) : success();
}

/* A slip that does not come back is a race, however small it was, unless the order of a sum varies anyway. */
static lks_status judge_wrong_call(problem_check *e, trial_record *t)
{
    const hard_traits *traits = hard_traits_of(t->trial->inputs);
    const judgement *seen = &t->shown->seen;
    rounding_loss found = LOSS_NONE;
    int slips = 0;
    if (is_hard(t->trial->inputs) && !traits->special && !changed_later(t)) {
        slips = repeat(e, t, t->shown, CONFIRMING_CALLS).passes;
        if (!slips || e->varies)
            TRY(find_rounding_loss(e, t, true, &found));
    }
    if (found == LOSS_NONE)
        return investigate(e, t, slips);
    if (found == LOSS_IN_BOTH) {
        e->reply->result.set_aside++;
        return success();
    }

    char *loss = describe_loss(t);
    if (e->request->mode.strict) {
        e->finding = describe_trial(t);
        finding_set_cause(e->finding, EVIDENCE_PATTERN, CAUSE_CANCELLATION,
                          "it is fragile, which --strict fails: %s", loss);
        e->finding->on_hard_data = true;
    }
    if (seen->mismatch.share > e->worst_loss || !e->reply->result.fragile) {
        e->worst_loss = seen->mismatch.share;
        text_replace(&e->reply->result.fragile, "%s", loss);
    }
    free(loss);
    return e->finding && e->request->mode.save ? save_failure(e, seen) : success();
}

static lks_status prepare_answers(problem_check *e, trial_record *t)
{
    bool hard = is_hard(t->trial->inputs);
    announce_reference(e, t->trial->inputs);
    if (hard)
        watchdog_start(e->ordinary_seconds);
    lks_status status = judge_prepare(&t->judge);
    watchdog_stop();
    const expectation *expected = t->judge.expected;
    EACH_BUFFER (i, &e->problem)
        if (!status.code && !e->error.basis && is_written(&e->problem.buffers[i]))
            e->ordinary_peaks[i] = peak_magnitude(expected_array(expected, i));
    e->ordinary_seconds = hard ? e->ordinary_seconds : fmax(e->ordinary_seconds, expected->cpu_seconds);
    return status;
}

static lks_status judge_calls(problem_check *e, trial_record *t)
{
    TRY(prepare_answers(e, t));
    for (call_record *call = t->calls; call < t->calls + t->count; call++) {
        if (call == &t->calls[call->twin])
            TRY(judge_outputs(&t->judge, &call->outputs, &call->seen));
        call->seen = t->calls[call->twin].seen;
    }
    t->shown = call_to_show(t);
    bool wrong = t->count && fails(t->shown);
    if (wrong && (t->judge.expected->outside_domain || reference_gave_out(t, &t->shown->seen))) {
        e->reply->result.set_aside++;
        return success();
    }
    if (wrong)
        TRY(judge_wrong_call(e, t));
    for (int i = 0; i < t->count && (!wrong || e->finding); i++)
        tally(e, t, &t->calls[i]);
    return success();
}

/* On hard data the reference goes first, since the variant need not survive what the reference does not. */
static lks_status conduct(problem_check *e, trial_record *t, uint64_t seed)
{
    pattern kind = t->trial->inputs;
    announce_reference(e, kind); /* the generators are the case's */
    TRY(judge_open(&t->judge, &e->problem, &e->reference, (data_choice){.kind = kind, .seed = seed},
                   e->request->subject.tolerance));
    if (is_hard(kind))
        TRY(prepare_answers(e, t));
    if (t->judge.expected->outside_domain && !t->judge.expected->stages) {
        e->reply->result.set_aside++;
        return success();
    }
    if (e->request->mode.save && !t->trial->unsaved)
        TRY(save_inputs(e, &t->judge.expected->inputs));
    double start = clock_seconds();
    lks_status status = make_calls(e, t);
    if (status.code == LKS_ERROR_UNAVAILABLE && is_hard(kind))
        return success(); /* it may decline data, as it may a layout */
    TRY(status);
    t->call_seconds = (clock_seconds() - start) / GREATER(t->count, 1);
    return e->finding ? success() : judge_calls(e, t);
}

lks_status run_trial(problem_check *e, const trial *t)
{
    trial_record *record = zeroed(1, sizeof *record);
    *record = (trial_record){.trial = t, .problem = &e->problem, .previous = &e->previous};
    uint64_t seed = is_hard(t->inputs) ? random_bits(~e->seed, t->inputs)
                                       : random_bits(e->seed, t->sequel ? 0 : e->trials++);
    lks_status status = conduct(e, record, seed);
    array_set_free(&e->previous);
    e->previous = record->calls[0].outputs;
    for (int i = 1; i < record->count; i++)
        array_set_free(&record->calls[i].outputs);

    judge_close(&record->judge);
    free(record);
    return status;
}
