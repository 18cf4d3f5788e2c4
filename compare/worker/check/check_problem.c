#include "compare/worker/check/check_problem.h"

#include "common/random.h"
#include "common/system.h"
#include "compare/worker/check/soak.h"
#include "compare/worker/check/trial.h"
#include "compare/worker/judge/inputs.h"
#include "compare/worker/timing/measure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define CALL(outputs, guards) {PLACE_GUARDED, {outputs, guards}, false}
#define LATE {PLACE_GUARDED, {1, 1}, true}
#define PLACED(where) {where, {1, 0}, false}
#define EVERY_PLACE PLACED(PLACE_PADDED), PLACED(PLACE_OFFSET), PLACED(PLACE_AT_END), PLACED(PLACE_AT_START)

/* The first trial varies the poisons one at a time and repeats itself. Each later one starts in the same buffers.
 * Placements that may crash come last, when a plain wrong answer would have been reported as such. Larger
 * problems get fewer trials, since what they add is their size. */
static const trial small_trials[] = {
    {PATTERN_SIGNED, {CALL(0, 0), CALL(1, 1), CALL(0, 1), CALL(0, 0), CALL(1, 1), CALL(1, 1), LATE}, NULL},
    {PATTERN_POSITIVE, {CALL(1, 1)}, NULL},
    {PATTERN_NEGATIVE, {CALL(1, 1)}, NULL},
    {PATTERN_LARGE, {CALL(1, 1)}, NULL},
    {PATTERN_SMALL, {CALL(1, 1)}, NULL},
    {PATTERN_SPECIAL, {CALL(1, 1)}, NULL},
    {PATTERN_SIGNED, {CALL(1, 1), EVERY_PLACE}, NULL}};
static const trial medium_trials[] = {
    {PATTERN_SIGNED, {CALL(0, 0), CALL(1, 1), CALL(0, 1), CALL(1, 1), LATE}, NULL},
    {PATTERN_POSITIVE, {CALL(1, 1), EVERY_PLACE}, NULL}};
static const trial large_trials[] = {
    {PATTERN_SIGNED, {CALL(0, 0), CALL(1, 1), LATE, PLACED(PLACE_AT_END)}, NULL}};
static const trial huge_trials[] = {
    {PATTERN_SIGNED, {CALL(1, 1)}, NULL}};

static const suspicion after_many = {"after many calls", "drift", "it passed at first: state builds up from call to call", NULL};
static const trial last_trial = {PATTERN_SIGNED, {CALL(1, 1)}, &after_many};
/* clang-format on */

static const struct regime {
    int64_t most_elements;
    const trial *trials;
    size_t count;
    double output_copies;
} regimes[] = {{1 << 17, small_trials, COUNT_OF(small_trials), 24},
               {1 << 22, medium_trials, COUNT_OF(medium_trials), 24},
               {1 << 29, large_trials, COUNT_OF(large_trials), 8},
               {INT64_MAX, huge_trials, COUNT_OF(huge_trials), 3}};

static const struct regime *regime_for(const lks_problem *p)
{
    const struct regime *r = regimes;
    while (problem_elements(p) > r->most_elements)
        r++;
    return r;
}

lks_status check_room(const lks_problem *p, double input_copies, double output_copies)
{
    double host = 0, own = 0;
    EACH_BUFFER (i, p) {
        const lks_buffer *b = &p->buffers[i];
        double bytes = (double)shape_elements(&b->shape) * dtype_of(b->type)->size;
        host += bytes * (is_read(b) * input_copies + is_written(b) * output_copies);
        own += bytes;
    }
    bool on_gpu = p->variant->backend == LKS_CUDA;
    double needed[] = {host + (on_gpu ? 0 : own), on_gpu ? own : 0};
    for (int gpu = 0; gpu < 2 && needed[gpu] > 64 << 20; gpu++) {
        if (gpu)
            TRY(cuda_device()->open());
        double available = (double)(gpu ? cuda_device() : host_device())->memory_free();
        if (needed[gpu] > available)
            return failure(LKS_ERROR_MEMORY, "out of %smemory: this problem needs about %s, and %s is free",
                           gpu ? "GPU " : "", scaled_figure(needed[gpu], "B").text,
                           scaled_figure(available, "B").text);
    }
    return success();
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
    TRY(check_room(p, 3, regime_for(p)->output_copies));
    announce_variant(e, NULL, NULL);
    TRY(buffers_open(&e->subject, p, p->variant));
    return buffers_open(&e->reference, p, p->of->variants);
}

/* Calls that nothing checks, on data of their own. */
static lks_status exercise(problem_check *e, const call_conditions *conditions, json_t *timing)
{
    array_set inputs = {0};
    announce_variant(e, conditions ? NULL : &last_trial, conditions);
    lks_status status = make_inputs(&e->problem, PATTERN_SIGNED, random_bits(~e->seed, !conditions), &inputs);
    if (!status.code)
        status = buffers_place(&e->subject, conditions ? conditions->where : PLACE_GUARDED);
    if (!status.code)
        status = buffers_load(&e->subject, &inputs, (poison){1, 1});
    if (!status.code && conditions)
        status = buffers_call(&e->subject);
    if (!status.code && !conditions && e->options->soak)
        status = soak(&e->subject, &e->finding);
    if (!status.code && !conditions && e->options->timed && !e->finding)
        status = measure(&e->subject, e->options->warm, timing);
    array_set_free(&inputs);
    return status;
}

static lks_status run_trials(problem_check *e, json_t *timing)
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
    if (e->finding || (!e->options->soak && !e->options->timed))
        return success();
    TRY(exercise(e, NULL, timing));
    return e->finding ? success() : run_trial(e, &last_trial);
}

static json_t *conclude(problem_check *e, lks_status status)
{
    if (e->finding)
        e->options->convict(json_incref(e->finding));
    announce_variant(e, NULL, NULL);
    lks_status closed = buffers_close(&e->subject);
    buffers_close(&e->reference);
    array_set_free(&e->previous);
    status = status.code || e->finding ? status : closed;
    if (status.code == LKS_ERROR_FAILED && !e->finding &&
        (!e->in_reference || is_reference(e->problem.variant)))
        e->finding = json_finding_new(json_text("%s", status.message));

    json_t *result = json_pack("{sb}", "poisoned", e->subject.faulted);
    if (status.code == LKS_ERROR_ARGUMENT)
        misuse("%s", status.message);
    if (e->finding && !json_object_get(e->finding, "kind"))
        json_finding_set_cause(e->finding, EVIDENCE_OBSERVED, e->subject.faulted ? "crash" : "error", "%s",
                          e->subject.faulted
                              ? "a fault on the GPU: a bad address, a misaligned access or a failed assertion"
                              : "");
    if (e->finding) {
        record_finding(result, e->subject.faulted ? "crash" : "fail", e->finding);
    } else if (status.code) {
        put(result, "verdict", json_string("skip"));
        put(result, "reason", json_text("%s", status.message));
        put(result, "code", json_integer(status.code));
        put(result, "in_reference", json_boolean(e->in_reference));
    } else {
        put(result, "verdict", json_string("pass"));
    }
    return result;
}

static problem_check *new_problem_check(const lks_problem *p, const check_options *options)
{
    problem_check *e = zeroed(1, sizeof *e);
    e->problem = *p;
    e->options = options;
    e->seed = problem_seed(p, options->seed);
    return e;
}

json_t *check_problem(const lks_problem *p, const check_options *options)
{
    problem_check *e = new_problem_check(p, options);
    json_t *timing = json_object(), *result = conclude(e, run_trials(e, timing));
    if (field_is(result, "verdict", "pass") && !e->informative) {
        put(result, "verdict", json_string("skip"));
        put(result, "reason",
            json_string("vacuous: an output of all zeros would pass, so this shows nothing"));
    }
    if (e->basis)
        put(result, "error",
            json_pack("{so so so ss}", "share", json_measure(e->share), "ulps", json_measure(e->ulps),
                      "relative_l2", json_measure(e->relative_l2), "basis", e->basis));
    if (field_is(result, "verdict", "pass")) {
        if (p->of->oracle && !isfinite(p->oracle_cost))
            put(result, "beyond_oracle", json_true());
        put(result, "repeatable", json_boolean(!e->varies));
        json_object_update(result, timing);
    }
    json_decref(timing);
    free(e);
    return result;
}

json_t *check_flush(const lks_problem *p, const check_options *options)
{
    static const call_conditions flush = PLACED(PLACE_FLUSH);
    problem_check *e = new_problem_check(p, options);
    lks_status status = begin(e);
    if (!status.code && buffers_can_place(&e->subject, PLACE_FLUSH))
        status = exercise(e, &flush, NULL);
    /* The host reports an access to the page through a signal. A GPU says only which kind of fault it was. */
    bool illegal = e->subject.faulted && strstr(status.message, "illegal memory access");
    if (illegal) {
        e->finding = json_finding_new(json_text("%s", status.message));
        add_circumstances(e->finding, NULL, &flush);
    }
    json_t *result = conclude(e, status);
    put(result, "excused", json_boolean(!illegal && !field_is(result, "verdict", "pass")));
    free(e);
    return result;
}
