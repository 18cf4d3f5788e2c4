#include "compare/worker/check/trial.h"

#include "common/random.h"
#include "common/system.h"
#include "compare/files/files.h"
#include "compare/worker/causes/error_map.h"
#include "compare/worker/causes/from_calls.h"
#include "compare/worker/peer/peer.h"

#include <assert.h>
#include <fenv.h>
#include <math.h>
#include <stdlib.h>

void announce_variant(const problem_check *e, const trial *t, const call_conditions *conditions)
{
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
    return (call_order){conditions->where, conditions->poisoned.outputs, conditions->poisoned.guards,
                        conditions->late, false};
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
    return save_error_map(e->request->mode.save, name, &seen->comparison, &e->reply->map);
}

/* The runner keeps the inputs, so they go with a trial's first call alone. */
static lks_status make_call(problem_check *e, trial_record *t, call_record *call)
{
    announce_variant(e, t->trial, &call->conditions);
    call_order order = order_for(&call->conditions);
    return direct_runner(e, &call_exchange, &order, call == t->calls ? &t->judge.expected->inputs : NULL,
                         call);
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

/* Scaled inputs test the variant's range, which means nothing once they exceed the reference's. */
static bool out_of_domain(const trial_record *t)
{
    if (t->trial->inputs != PATTERN_LARGE && t->trial->inputs != PATTERN_SMALL)
        return false;
    return expectation_overflowed(t->judge.expected) ||
           (t->trial->inputs == PATTERN_SMALL && t->judge.expected->exceptions & FE_UNDERFLOW);
}

static void tally(problem_check *e, const call_record *call)
{
    const judgement *v = &call->seen;
    e->informative = e->informative || !v->zeros_pass;
    e->varies = e->varies || (call->twin && call->conditions.where == PLACE_GUARDED);
    raise_error(&e->error, &v->error);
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
static repetition repeat(problem_check *e, trial_record *t, const call_record *original)
{
    const int most_calls = 16;
    const double most_seconds = 0.5;
    repetition r = {0};
    lks_status status = success();
    for (double start = clock_seconds(); !status.code && !e->finding && r.passes + r.failures < most_calls &&
                                         clock_seconds() - start + t->call_seconds < most_seconds;) {
        call_record call = {.conditions = original->conditions, .seen = original->seen};
        status = make_call(e, t, &call);
        if (!status.code && !array_sets_identical(&call.outputs, &t->calls[original->twin].outputs)) {
            r.differ = true;
            status = judge_outputs(&t->judge, &call.outputs, &call.seen);
        }
        ++*(status.code || fails(&call) ? &r.failures : &r.passes);
        array_set_free(&call.outputs);
    }
    finding_free(e->finding);
    e->finding = NULL;
    return r;
}

/* One wrong call can't tell its conditions from chance. Work that was never joined needs no more proof, and
 * more of it would still be running when its buffers go. */
static lks_status investigate(problem_check *e, trial_record *t)
{
    t->shown = call_to_show(t);
    finding *described = describe_trial(t);
    e->listener->convict(described);
    finding_free(described);
    if (!changed_later(t))
        t->repeats = repeat(e, t, t->shown);
    if (!changed_later(t) && !is_plain(t->shown))
        t->controls = repeat(e, t, t->calls);
    e->finding = explain_trial(t);
    return e->request->mode.save ? save_failure(e, &t->shown->seen) : success();
}

static lks_status judge_calls(problem_check *e, trial_record *t)
{
    e->listener->announce(&(announcement){.in_reference = true});
    e->in_reference = true;
    TRY(judge_prepare(&t->judge));
    bool wrong = false;
    for (int i = 0, judged = out_of_domain(t) ? 0 : t->count; i < judged; i++) {
        call_record *call = &t->calls[i];
        if (call->twin == i)
            TRY(judge_outputs(&t->judge, &call->outputs, &call->seen));
        call->seen = t->calls[call->twin].seen;
        tally(e, call);
        wrong = wrong || fails(call);
    }
    e->in_reference = false;
    return wrong ? investigate(e, t) : success();
}

static lks_status conduct(problem_check *e, trial_record *t, uint64_t seed)
{
    e->listener->announce(&(announcement){.in_reference = true}); /* the generators are the case's */
    TRY(judge_open(&t->judge, &e->problem, &e->reference,
                   (data_choice){.kind = t->trial->inputs, .seed = seed}, e->request->subject.tolerance));
    if (e->request->mode.save)
        TRY(save_inputs(e, &t->judge.expected->inputs));
    double start = clock_seconds();
    TRY(make_calls(e, t));
    t->call_seconds = (clock_seconds() - start) / GREATER(t->count, 1);
    return e->finding ? success() : judge_calls(e, t);
}

lks_status run_trial(problem_check *e, const trial *t)
{
    trial_record *record = zeroed(1, sizeof *record);
    *record = (trial_record){.trial = t, .problem = &e->problem, .previous = &e->previous};
    lks_status status = conduct(e, record, random_bits(e->seed, e->trials++));
    array_set_free(&e->previous);
    e->previous = record->calls[0].outputs;
    for (int i = 1; i < record->count; i++)
        array_set_free(&record->calls[i].outputs);

    judge_close(&record->judge);
    free(record);
    return status;
}
