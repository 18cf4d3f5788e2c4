#include "compare/worker/check/trial.h"

#include "common/random.h"
#include "common/system.h"
#include "compare/files/files.h"
#include "compare/worker/check/error_map.h"
#include "compare/worker/check/guards.h"
#include "compare/worker/check/unjoined_threads.h"
#include "compare/worker/judge/inputs.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>

void announce_variant(const problem_check *e, const trial *t, const call_conditions *conditions)
{
    json_t *note = json_pack("{ss}", "phase", "variant");
    add_circumstances(note, t, conditions);
    e->options->announce(note);
}

static lks_status save_array(const problem_check *e, const char *buffer, const char *suffix, const array *a)
{
    char *name = text_make_file_name(text_of("%s", buffer)),
         *path = text_of("%s/%s%s.npy", e->options->save, name, suffix);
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

static lks_status save_failure(const problem_check *e, const judgement *verdict)
{
    const char *name = e->problem.buffers[verdict->buffer].name;
    TRY(save_array(e, name, ".expected", verdict->comparison.expected));
    TRY(save_array(e, name, ".actual", verdict->comparison.actual));
    return save_error_map(e->options->save, name, &verdict->comparison);
}

static lks_status look_again(variant_buffers *r, call_record *call)
{
    array_set settled = {0};
    lks_status status = buffers_fetch(r, &settled);
    call->changed_later =
        call->changed_later || (!status.code && !array_sets_identical(&call->outputs, &settled));
    array_set_free(&settled);
    return status;
}

static lks_status make_call(problem_check *e, trial_record *t, call_record *call)
{
    variant_buffers *r = &e->subject;
    announce_variant(e, t->trial, &call->conditions);
    TRY(buffers_place(r, call->conditions.where));
    TRY(buffers_load(r, &t->inputs, call->conditions.poisoned));
    int threads = count_threads();
    if (call->conditions.late) {
        TRY(buffers_call_late(r, &call->outputs, &call->changed_later));
    } else {
        TRY(buffers_call(r));
        TRY(buffers_fetch(r, &call->outputs));
    }
    if (!r->device->queued && outwait_threads(threads))
        TRY(look_again(r, call));
    return call->conditions.late ? success() : find_stray_write(r, &e->finding);
}

static lks_status make_calls(problem_check *e, trial_record *t)
{
    for (const call_conditions *c = t->trial->calls;
         c < t->trial->calls + MAX_CALLS && c->where && !e->finding; c++) {
        if (!buffers_can_place(&e->subject, c->where))
            continue;
        call_record *call = &t->calls[t->count];
        *call = (call_record){.conditions = *c, .twin = t->count++};
        lks_status status = make_call(e, t, call);
        if (status.code == LKS_ERROR_UNAVAILABLE && c->where != PLACE_GUARDED) {
            e->subject.placed = 0; /* it may decline a layout, and be judged on the others */
            t->count--;
            continue;
        }
        if (status.code == LKS_ERROR_FAILED)
            e->finding = json_finding_new(json_text("%s", status.message));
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
    return judge_overflowed(&t->judge) ||
           (t->trial->inputs == PATTERN_SMALL && t->judge.exceptions & FE_UNDERFLOW);
}

static void tally(problem_check *e, const call_record *call)
{
    const judgement *v = &call->verdict;
    e->informative = e->informative || !v->zeros_pass;
    e->varies = e->varies || (call->twin && call->conditions.where == PLACE_GUARDED);
    e->basis = !e->basis || v->share > e->share ? v->basis : e->basis;
    e->share = fmax(e->share, v->share);
    e->ulps = fmax(e->ulps, v->ulps);
    e->relative_l2 = fmax(e->relative_l2, v->relative_l2);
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
        call_record call = {.conditions = original->conditions, .verdict = original->verdict};
        status = make_call(e, t, &call);
        if (!status.code && !array_sets_identical(&call.outputs, &t->calls[original->twin].outputs)) {
            r.differ = true;
            status = judge_outputs(&t->judge, &call.outputs, &call.verdict);
        }
        ++*(status.code || fails(&call) ? &r.failures : &r.passes);
        array_set_free(&call.outputs);
    }
    json_decref(e->finding);
    e->finding = NULL;
    return r;
}

/* One wrong call can't tell its conditions from chance. Work that was never joined needs no more proof, and
 * more of it would still be running when its buffers go. */
static lks_status investigate(problem_check *e, trial_record *t)
{
    t->shown = call_to_show(t);
    e->options->convict(describe_trial(e, t));
    if (!changed_later(t))
        t->repeats = repeat(e, t, t->shown);
    if (!changed_later(t) && !is_plain(t->shown))
        t->controls = repeat(e, t, t->calls);
    e->finding = explain_trial(e, t);
    return e->options->save ? save_failure(e, &t->shown->verdict) : success();
}

static lks_status judge_calls(problem_check *e, trial_record *t, uint64_t seed)
{
    e->options->announce(json_pack("{ss}", "phase", "reference"));
    e->in_reference = true;
    TRY(judge_open(&t->judge, &e->problem, &e->reference, &t->inputs, e->options,
                   random_bits(seed, MAX_BUFFERS)));
    bool wrong = false;
    for (int i = 0, judged = out_of_domain(t) ? 0 : t->count; i < judged; i++) {
        call_record *call = &t->calls[i];
        if (call->twin == i)
            TRY(judge_outputs(&t->judge, &call->outputs, &call->verdict));
        call->verdict = t->calls[call->twin].verdict;
        tally(e, call);
        wrong = wrong || fails(call);
    }
    e->in_reference = false;
    return wrong ? investigate(e, t) : success();
}

static lks_status conduct(problem_check *e, trial_record *t, uint64_t seed)
{
    TRY(make_inputs(&e->problem, t->trial->inputs, seed, &t->inputs));
    if (e->options->save)
        TRY(save_inputs(e, &t->inputs));
    double start = clock_seconds();
    TRY(make_calls(e, t));
    t->call_seconds = (clock_seconds() - start) / GREATER(t->count, 1);
    return e->finding ? success() : judge_calls(e, t, seed);
}

lks_status run_trial(problem_check *e, const trial *t)
{
    trial_record *record = zeroed(1, sizeof *record);
    record->trial = t;
    lks_status status = conduct(e, record, random_bits(e->seed, e->trials++));
    array_set_free(&e->previous);
    e->previous = record->calls[0].outputs;
    for (int i = 1; i < record->count; i++)
        array_set_free(&record->calls[i].outputs);
    array_set_free(&record->inputs);
    judge_close(&record->judge);
    free(record);
    return status;
}
