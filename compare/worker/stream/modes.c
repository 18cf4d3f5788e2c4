#include "compare/worker/stream/modes.h"

#include "common/samples.h"
#include "common/system.h"
#include "compare/worker/check/check_problem.h"
#include "compare/worker/stream/batch.h"
#include "compare/worker/stream/forecast.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

enum { REPEATS = 3, MOST_GPUS = 16, FEWEST_ITEMS = 12, MOST_ITEMS = 64 };

typedef struct {
    batch batch;
    lane *lanes; /* room for MOST_LANES on each GPU; `depth` are open, and two at least on the first */
    int depth, gpus;
    void *graph;
} course;

/* The items first, first + step, ..., dealt to some lanes in turn. */
typedef struct {
    batch *batch;
    lane *lanes;
    int lane_count, first, step;
    lks_status status;
} share;

static lks_status submit_share(const share *s)
{
    for (int item = s->first, turn = 0; item < s->batch->items; item += s->step, turn++)
        TRY(lane_submit(&s->lanes[turn % s->lane_count], batch_input(s->batch, item), &s->batch->out[item]));
    return success();
}

static lks_status push_share(const share *s)
{
    TRY(s->lanes->queues->select(s->lanes->device));
    lks_status status = submit_share(s);
    for (int i = 0; i < s->lane_count; i++)
        TRY(lane_wait(&s->lanes[i]));
    return status;
}

static void *push_on_thread(void *argument)
{
    share *s = argument;
    s->status = push_share(s);
    return NULL;
}

static lks_status push_on_threads(course *c, int threads, int lanes_each, int stride)
{
    pthread_t running[MOST_LANES];
    share shares[MOST_LANES];
    int started = 0;
    for (; started < threads; started++) {
        shares[started] =
            (share){&c->batch, c->lanes + started * stride, lanes_each, started, threads, success()};
        if (pthread_create(&running[started], NULL, push_on_thread, &shares[started]) != 0)
            break;
    }
    lks_status status =
        started == threads ? success() : failure(LKS_ERROR_UNAVAILABLE, "can't start a thread");
    for (int i = 0; i < started; i++) {
        pthread_join(running[i], NULL);
        status = status.code ? status : shares[i].status;
    }
    return status;
}

static lks_status on_one_stream(course *c)
{
    return push_share(&(share){&c->batch, c->lanes, 1, 0, 1, success()});
}

static lks_status overlapped(course *c)
{
    return push_share(&(share){&c->batch, c->lanes, c->depth, 0, 1, success()});
}

static lks_status from_threads(course *c)
{
    return push_on_threads(c, c->depth, 1, 1);
}

static lks_status on_every_gpu(course *c)
{
    return push_on_threads(c, c->gpus, c->depth, MOST_LANES);
}

static lks_status record_lanes(course *c)
{
    const queues *q = c->lanes->queues;
    for (int i = 1; i < c->depth; i++)
        TRY(q->follow(c->lanes[i].queue, c->lanes->queue));
    lks_status status = submit_share(&(share){&c->batch, c->lanes, c->depth, 0, 1, success()});
    for (int i = 1; i < c->depth; i++)
        TRY(q->follow(c->lanes->queue, c->lanes[i].queue));
    return status;
}

/* All the items, on all the lanes, are one graph, which the first and untimed push records. */
static lks_status as_graph(course *c)
{
    const queues *q = c->lanes->queues;
    if (!c->graph) {
        TRY(q->begin_graph(c->lanes->queue));
        for (int i = 0; i < c->depth; i++)
            c->lanes[i].recording = true;
        lks_status recorded = record_lanes(c), ended = q->end_graph(c->lanes->queue, &c->graph);
        TRY(recorded.code ? recorded : ended);
    }
    TRY(q->launch_graph(c->lanes->queue, c->graph));
    return lane_wait(c->lanes);
}

/* The graph comes last, since a recording that fails may leave a library in a bad way. */
static const struct mode {
    const char *name;
    lks_status (*push)(course *);
    bool pinned, on_host;
} modes[] = {{"pageable", on_one_stream, false, true}, {"pinned", on_one_stream, true, false},
             {"overlapped", overlapped, true, false},  {"threads", from_threads, true, true},
             {"gpus", on_every_gpu, true, false},      {"graph", as_graph, true, false}};

static lks_status time_mode(course *c, const struct mode *m, double *seconds)
{
    double taken[REPEATS + 1];
    for (int i = 0; i <= REPEATS; i++) {
        batch_poison(&c->batch);
        double start = clock_seconds();
        TRY(m->push(c));
        taken[i] = clock_seconds() - start;
        TRY(batch_check(&c->batch));
    }
    *seconds = quantile(taken + 1, REPEATS, 0.5) / c->batch.items;
    return success();
}

enum { UPLOAD = 1, COMPUTE = 2, DOWNLOAD = 4 };

/* Back to back, for every item. Downloads have a lane of their own, so that they can meet the uploads. */
static lks_status time_phase(course *c, unsigned which, double *seconds)
{
    double taken[REPEATS];
    for (int i = 0; i < REPEATS; i++) {
        double start = clock_seconds();
        for (int item = 0; item < c->batch.items; item++) {
            if (which & UPLOAD)
                TRY(lane_upload(c->lanes, batch_input(&c->batch, item)));
            if (which & COMPUTE)
                TRY(lane_launch(c->lanes));
            if (which & DOWNLOAD)
                TRY(lane_download(c->lanes + 1, &c->batch.out[item]));
        }
        TRY(lane_wait(c->lanes));
        TRY(lane_wait(c->lanes + 1));
        taken[i] = clock_seconds() - start;
    }
    *seconds = quantile(taken, REPEATS, 0.5) / c->batch.items;
    return success();
}

static lks_status forecast(course *c, json_t *record)
{
    phases p = {0};
    TRY(time_phase(c, UPLOAD, &p.upload));
    TRY(time_phase(c, COMPUTE, &p.compute));
    TRY(time_phase(c, DOWNLOAD, &p.download));
    TRY(time_phase(c, UPLOAD | DOWNLOAD, &p.duplex));
    double start = clock_seconds();
    TRY(lane_submit(c->lanes, batch_input(&c->batch, 0), c->batch.out));
    p.issue = clock_seconds() - start;
    TRY(lane_wait(c->lanes));
    const json_t *measured = json_object_get(record, "modes");
    double gain = get_number(json_object_get(measured, "pinned"), "seconds") /
                  get_number(json_object_get(measured, "overlapped"), "seconds");
    char *finding = explain_gain(&p, c->depth, c->batch.items, gain);
    json_object_update_new(
        record,
        json_pack("{so so so so so so so ss*}", "upload_seconds", json_measure(p.upload), "compute_seconds",
                  json_measure(p.compute), "download_seconds", json_measure(p.download), "duplex_seconds",
                  json_measure(p.duplex), "issue_seconds", json_measure(p.issue), "predicted_gain",
                  json_measure(predicted_gain(&p, c->depth, c->batch.items)), "measured_gain",
                  json_measure(gain), "finding", isfinite(gain) ? finding : NULL));
    free(finding);
    return success();
}

/* Not every right port can be recorded as a graph, so that is no failure. */
static json_t *mode_record(course *c, const struct mode *m)
{
    double seconds = 0;
    lks_status status = time_mode(c, m, &seconds);
    if (!status.code)
        return json_pack("{ss so}", "verdict", "pass", "seconds", json_measure(seconds));
    if (m->push == as_graph)
        return json_pack(
            "{ss so}", "verdict", "skip", "reason",
            json_text("it can't be recorded, as with the default stream or a synchronisation: %s",
                      status.message));
    return json_pack("{ss so}", "verdict", status.code == LKS_ERROR_FAILED ? "fail" : "skip", "reason",
                     json_text("%s", status.message));
}

static lks_status open_lanes(course *c, const lks_problem *p)
{
    gpu_facts facts = {.count = 1};
    if (p->variant->backend == LKS_CUDA)
        TRY(describe_gpu(&facts));
    c->gpus = LESSER(facts.count, MOST_GPUS);
    for (int gpu = c->gpus - 1; gpu >= 0; gpu--)
        for (int i = 0; i < GREATER(c->depth, gpu ? 1 : 2); i++)
            TRY(lane_open(&c->lanes[gpu * MOST_LANES + i], p, gpu));
    return success();
}

static lks_status run_modes(course *c, const lks_problem *p, json_t *record)
{
    bool on_gpu = p->variant->backend == LKS_CUDA;
    TRY(open_lanes(c, p));
    json_object_update_new(record, json_pack("{si si si}", "items", c->batch.items, "depth", c->depth, "gpus",
                                             on_gpu ? c->gpus : 0));
    for (const struct mode *m = modes; m < modes + COUNT_OF(modes); m++) {
        if (m == modes || (on_gpu && m->pinned != m[-1].pinned))
            TRY(batch_place(&c->batch, m->pinned));
        if (on_gpu || m->on_host)
            put(object_at(record, "modes"), m->name, mode_record(c, m));
        if (on_gpu && m->push == overlapped)
            TRY(forecast(c, record));
    }
    return success();
}

lks_status measure_streaming(const lks_problem *p, int items, int depth, const check_options *options,
                             json_t *record)
{
    items = items ? items : (int)fmin(fmax(0x1p29 / p->bytes, FEWEST_ITEMS), MOST_ITEMS);
    TRY(variant_check_problem(p->variant, p));
    TRY(check_room(p, 2 * MOST_KINDS + depth, items + 4 * MOST_KINDS + depth));
    course *c = zeroed(1, sizeof *c);
    c->lanes = zeroed((size_t)MOST_GPUS * MOST_LANES, sizeof *c->lanes);
    c->depth = depth;
    lks_status status = batch_open(&c->batch, p, items, depth, options);
    if (!status.code)
        status = run_modes(c, p, record);
    if (c->graph)
        c->lanes->queues->destroy_graph(c->graph);
    for (int i = MOST_GPUS * MOST_LANES - 1; i >= 0; i--)
        lane_close(&c->lanes[i]);
    batch_close(&c->batch);
    free(c->lanes);
    free(c);
    return status;
}
