#include "compare/worker/stream/modes.h"

#include "common/random.h"
#include "common/samples.h"
#include "common/system.h"
#include "compare/worker/causes/locate.h"
#include "compare/worker/device/room.h"
#include "compare/worker/judge/stand_in.h"
#include "compare/worker/peer/orders.h"
#include "compare/worker/peer/peer.h"
#include "compare/worker/stream/forecast.h"
#include "compare/worker/timing/fresh_inputs.h"
#include "compare/worker/timing/kept_calls.h"

#include <math.h>

enum { CHECKED_PUSHES = 2, REPEATS = 3, FEWEST_ITEMS = 12, MOST_ITEMS = 64 };

typedef struct {
    const lks_problem *problem;
    int items, kinds;
    variant_buffers reference;
    judge judges[MOST_KINDS];
    lks_status verdicts[MOST_KINDS]; /* on the outputs that were last shown for each kind */
    push_order order;                /* for timed pushes */
    kept_review review;
    bool inputs_at_fault;
    text_list *repeated_inputs;
} streaming;

static lks_status explain(const streaming *s, const judgement *seen)
{
    const char *name = s->problem->buffers[seen->buffer].name;
    if (seen->objection.code)
        return failure(LKS_ERROR_FAILED, "%.90s is rejected: %.380s", name, seen->objection.message);
    if (seen->in_sample)
        return failure(LKS_ERROR_FAILED, "%s differs from the oracle", name);
    finding *f = finding_of_mismatch(name, &seen->comparison, &seen->mismatch);
    char *reason = finding_reason(f);
    lks_status status = failure(LKS_ERROR_FAILED, "%.450s", reason);
    free(reason);
    finding_free(f);
    return status;
}

static lks_status judge_item(streaming *s, int kind, const array_set *outputs)
{
    judgement seen;
    TRY(judge_outputs(&s->judges[kind], outputs, &seen));
    return seen.buffer >= 0  ? explain(s, &seen)
           : seen.zeros_pass ? failure(LKS_ERROR_UNAVAILABLE, "vacuous: an output of all zeros would pass")
                             : success();
}

/* LKS_ERROR_FAILED, with the cause, if its output is wrong. */
static lks_status check_item(streaming *s, int item)
{
    array_set outputs = {0};
    lks_status status =
        ask_runner(QUESTION(fetch_item, &(stream_order){item}, NULL), NULL, s->problem, &outputs);
    lks_status *last = &s->verdicts[item % s->kinds];
    if (status.code || array_set_bytes(&outputs))
        *last = status.code ? status : judge_item(s, item % s->kinds, &outputs);
    array_set_free(&outputs);
    return last->code == LKS_ERROR_FAILED ? failure(LKS_ERROR_FAILED, "item %d: %.450s", item, last->message)
                                          : *last;
}

/* Also warms up. */
static lks_status push_checked(streaming *s, stream_mode mode)
{
    TRY(ask_runner(QUESTION(push_items, &(push_order){.mode = mode}, NULL), NULL, NULL, NULL));
    for (int item = 0; item < s->items; item++)
        TRY(check_item(s, item));
    return success();
}

static lks_status review_item(streaming *s, int item)
{
    TRY(ask_runner(QUESTION(keep_item, &(stream_order){item}, NULL), NULL, NULL, NULL));
    return review_kept_call(&s->review, 0);
}

/* If it is wrong alone too, and is not just the old answer, then its inputs may be at fault. */
static lks_status explain_timed_item(streaming *s, int item)
{
    lks_status why = explain(s, &s->review.seen);
    judgement as_old;
    TRY(judge_outputs(s->judges, &s->review.outputs, &as_old));
    TRY(ask_runner(QUESTION(redo_item, &(stream_order){item}, NULL), NULL, NULL, NULL));
    TRY(review_item(s, item));
    s->inputs_at_fault = review_failed(&s->review) && as_old.buffer >= 0;
    return failure(LKS_ERROR_FAILED, "timed item %d: %.450s", item, why.message);
}

/* Each needs a run of the reference, so it is one at random, and more while that is quick. */
static lks_status review_items(streaming *s)
{
    const double most_seconds = 0.03, start = clock_seconds();
    int first = (int)(random_bits(clock_nanoseconds(), 0) % s->items);
    for (int i = 0; i < s->items && (!i || clock_seconds() - start < most_seconds); i++) {
        lks_status status = review_item(s, (first + i) % s->items);
        s->inputs_at_fault = s->review.refused;
        TRY(status);
        if (review_failed(&s->review))
            return explain_timed_item(s, (first + i) % s->items);
    }
    return success();
}

static lks_status push_timed(streaming *s, stream_mode mode, double *seconds)
{
    double taken[REPEATS];
    for (int i = 0; i < REPEATS; i++) {
        stream_report report = {0};
        s->order.mode = mode;
        lks_status status = ask_runner(QUESTION(push_items, &s->order, &report), NULL, NULL, NULL);
        s->inputs_at_fault = status.code;
        TRY(status);
        taken[i] = report.seconds;
        texts_free(s->repeated_inputs);
        *s->repeated_inputs = report.repeated_inputs;
        TRY(review_items(s));
    }
    *seconds = quantile(taken, REPEATS, 0.5);
    return success();
}

/* An altered input may break a precondition that the case has not declared. */
static lks_status time_mode(streaming *s, stream_mode mode, double *seconds)
{
    for (int i = 0; i < CHECKED_PUSHES; i++)
        TRY(push_checked(s, mode));
    lks_status status = push_timed(s, mode, seconds);
    if (!status.code || !s->inputs_at_fault || !alters_inputs(s->problem, &s->order.inputs))
        return status;
    s->order.inputs.seed++;
    s->order.inputs.unaltered = true;
    return push_timed(s, mode, seconds);
}

/* Not every right port can be recorded as a graph, so that is no failure. */
static mode_result try_mode(streaming *s, stream_mode mode)
{
    double seconds = 0;
    lks_status status = time_mode(s, mode, &seconds);
    if (!status.code)
        return (mode_result){VERDICT_PASS, seconds, NULL};
    if (mode == MODE_GRAPH)
        return (mode_result){
            VERDICT_SKIP, 0,
            text_of("it can't be recorded, as with the default stream or a synchronisation: %s",
                    status.message)};
    return (mode_result){status.code == LKS_ERROR_FAILED ? VERDICT_FAIL : VERDICT_SKIP, 0,
                         text_copy(status.message)};
}

static lks_status forecast(const streaming *s, stream_result *r)
{
    stream_result times = {0};
    TRY(ask_runner(QUESTION(time_phases, &s->order, &times), NULL, NULL, NULL));
    phases p = {r->upload_seconds = times.upload_seconds, r->compute_seconds = times.compute_seconds,
                r->download_seconds = times.download_seconds, r->duplex_seconds = times.duplex_seconds,
                r->issue_seconds = times.issue_seconds};
    r->predicted_gain = predicted_gain(&p, (int)r->depth, (int)r->items);
    double pinned = r->modes.at[MODE_PINNED].seconds, overlapped = r->modes.at[MODE_OVERLAPPED].seconds;
    if (pinned > 0 && overlapped > 0) {
        r->measured_gain = pinned / overlapped;
        r->finding = explain_gain(&p, (int)r->depth, (int)r->items, r->measured_gain);
    }
    return success();
}

/* Every kind has the first one's constants, and whatever was generated with them. */
static lks_status open_kind(streaming *s, int kind, const subject *about)
{
    array_set own = {0};
    uint64_t seed = random_bits(about->seed, kind);
    timing_order made = {.seed = (int64_t)seed};
    lks_status status = make_base_inputs(s->problem, &made, &own);
    s->order.inputs.joint = made.joint;
    array_set given = own;
    EACH_BUFFER (i, s->problem)
        if (kind && (s->problem->buffers[i].constant || (made.joint && has_constants(s->problem))))
            given.at[i] = s->judges->expected->inputs.at[i];
    if (!status.code)
        status = judge_open(&s->judges[kind], s->problem, &s->reference,
                            (data_choice){.kind = PATTERN_SIGNED, .seed = seed, .given = &given},
                            about->tolerance);
    array_set_free(&own);
    return status;
}

static lks_status load_kinds(streaming *s, const subject *about)
{
    TRY(reference_open(&s->reference, s->problem, about));
    for (int kind = 0; kind < s->kinds; kind++) {
        judge *j = &s->judges[kind];
        TRY(open_kind(s, kind, about));
        TRY(judge_prepare(j));
        TRY(ask_runner(QUESTION(load_items, &(stream_order){kind}, NULL), &j->expected->inputs, NULL, NULL));
        s->verdicts[kind] = failure(LKS_ERROR_FAILED, "no output came back");
    }
    return success();
}

/* The graph comes last, since a recording that fails may leave a library in a bad way. */
static lks_status run_modes(streaming *s, const stream_request *request, stream_result *record)
{
    bool on_gpu = s->problem->variant->backend->is_gpu;
    stream_report opened = {0};
    TRY(ask_runner(QUESTION(open_lanes, request, &opened), NULL, NULL, NULL));
    TRY(load_kinds(s, &request->subject));
    record->items = s->items;
    record->depth = request->depth;
    record->gpus = on_gpu ? opened.gpus : 0;
    for (stream_mode mode = 0; mode < MODES; mode++) {
        if (on_gpu || mode == MODE_PAGEABLE || mode == MODE_THREADS)
            record->modes.at[mode] = try_mode(s, mode);
        if (on_gpu && mode == MODE_OVERLAPPED)
            TRY(forecast(s, record));
    }
    return success();
}

lks_status measure_streaming(const lks_problem *p, const stream_request *request, stream_result *record)
{
    stream_request whole = *request;
    whole.items =
        whole.items ? whole.items : (int64_t)fmin(fmax(0x1p29 / p->bytes, FEWEST_ITEMS), MOST_ITEMS);
    TRY(variant_check_problem(p->variant, p));
    TRY(check_host_room(p, (double)(whole.items + 3 * MOST_KINDS + whole.depth),
                        (double)(whole.items + 4 * MOST_KINDS + whole.depth)));
    streaming *s = zeroed(1, sizeof *s);
    *s = (streaming){
        .problem = p,
        .items = (int)whole.items,
        .kinds = kinds_at_depth(whole.depth),
        .order = {.fresh = true, .inputs.seed = request->subject.seed / 2},
        .review = {.problem = p, .reference = &s->reference, .tolerance = request->subject.tolerance},
        .repeated_inputs = &record->repeated_inputs};
    lks_status status = run_modes(s, &whole, record);
    ask_runner(QUESTION(close_lanes, &(nothing){0}, NULL), NULL, NULL, NULL);
    for (int kind = 0; kind < s->kinds; kind++)
        judge_close(&s->judges[kind]);
    review_close(&s->review);
    buffers_close(&s->reference);
    free(s);
    return status;
}
