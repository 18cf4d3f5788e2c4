#include "compare/worker/runner/pushes.h"

#include "common/samples.h"
#include "common/system.h"
#include "compare/worker/device/room.h"

#include <pthread.h>

enum { REPEATS = 3, MOST_GPUS = 16 };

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
        TRY(lane_submit(&s->lanes[turn % s->lane_count], &s->batch->in[item], &s->batch->out[item]));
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

static lks_status push_on_threads(pusher *c, int threads, int lanes_each, int stride)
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

static lks_status on_one_stream(pusher *c)
{
    return push_share(&(share){&c->batch, c->lanes, 1, 0, 1, success()});
}

static lks_status overlapped(pusher *c)
{
    return push_share(&(share){&c->batch, c->lanes, c->depth, 0, 1, success()});
}

static lks_status from_threads(pusher *c)
{
    return push_on_threads(c, c->depth, 1, 1);
}

static lks_status on_every_gpu(pusher *c)
{
    return push_on_threads(c, c->gpus, c->depth, MOST_LANES);
}

static lks_status record_lanes(pusher *c)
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
static lks_status as_graph(pusher *c)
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

static lks_status load_constants(pusher *c)
{
    host_buffers constants = batch_constants(&c->batch);
    for (int i = MOST_GPUS * MOST_LANES - 1; !c->has_constants && i >= 0; i--)
        if (c->lanes[i].queues) {
            TRY(c->lanes->queues->select(c->lanes[i].device));
            TRY(lane_upload(&c->lanes[i], &constants));
            TRY(lane_set_up(&c->lanes[i]));
        }
    c->has_constants = true;
    return success();
}

lks_status pusher_push(pusher *c, const push_order *order, stream_report *report)
{
    static lks_status (*const pushes[MODES])(pusher *) = {
        [MODE_PAGEABLE] = on_one_stream, [MODE_PINNED] = on_one_stream, [MODE_OVERLAPPED] = overlapped,
        [MODE_THREADS] = from_threads,   [MODE_GPUS] = on_every_gpu,    [MODE_GRAPH] = as_graph};
    TRY(batch_place(&c->batch, order->mode != MODE_PAGEABLE && c->problem.variant->backend->is_gpu));
    TRY(load_constants(c));
    TRY(batch_fill(&c->batch, order));
    double start = clock_seconds();
    TRY(pushes[order->mode](c));
    report->seconds = (clock_seconds() - start) / c->batch.items;
    if (order->fresh)
        fresh_name_repeated(&c->batch.fresh, &report->repeated_inputs);
    return success();
}

lks_status pusher_redo(pusher *c, int item)
{
    return push_share(&(share){&c->batch, c->lanes, 1, item, c->batch.items, success()});
}

enum { UPLOAD = 1, DOWNLOAD = 2 };

/* Back to back, for every item. Downloads have a lane of their own, so that they can meet the uploads. */
static lks_status time_copies(pusher *c, unsigned which, double *seconds)
{
    double taken[REPEATS];
    for (int i = 0; i < REPEATS; i++) {
        double start = clock_seconds();
        for (int item = 0; item < c->batch.items; item++) {
            if (which & UPLOAD)
                TRY(lane_upload(c->lanes, &c->batch.in[item]));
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

/* One at a time, since each needs its own inputs. */
static lks_status time_compute(pusher *c, double *seconds)
{
    samples taken = {0};
    for (; taken.count < LESSER(c->batch.items - 1, MAX_SAMPLES); taken.count++) {
        TRY(lane_upload(c->lanes, &c->batch.in[1 + taken.count]));
        TRY(lane_wait(c->lanes));
        double start = clock_seconds();
        TRY(lane_launch(c->lanes));
        TRY(lane_wait(c->lanes));
        taken.at[taken.count] = clock_seconds() - start;
    }
    *seconds = samples_median(&taken);
    return success();
}

lks_status pusher_time_phases(pusher *c, const push_order *order, stream_result *times)
{
    TRY(batch_fill(&c->batch, order));
    TRY(time_copies(c, UPLOAD, &times->upload_seconds));
    TRY(time_compute(c, &times->compute_seconds));
    TRY(time_copies(c, DOWNLOAD, &times->download_seconds));
    TRY(time_copies(c, UPLOAD | DOWNLOAD, &times->duplex_seconds));
    double start = clock_seconds();
    TRY(lane_submit(c->lanes, c->batch.in, c->batch.out));
    times->issue_seconds = clock_seconds() - start;
    return lane_wait(c->lanes);
}

lks_status pusher_open(pusher *c, const lks_problem *p, int items, int depth)
{
    *c = (pusher){
        .problem = *p, .depth = depth, .lanes = zeroed((size_t)MOST_GPUS * MOST_LANES, sizeof *c->lanes)};
    batch_open(&c->batch, &c->problem, items, depth);
    TRY(check_device_room(p));
    gpu_facts facts = {.count = 1};
    if (p->variant->backend->describe)
        TRY(p->variant->backend->describe(&facts));
    c->gpus = LESSER(facts.count, MOST_GPUS);
    for (int gpu = c->gpus - 1; gpu >= 0; gpu--)
        for (int i = 0; i < GREATER(c->depth, gpu ? 1 : 2); i++)
            TRY(lane_open(&c->lanes[gpu * MOST_LANES + i], p, gpu));
    return success();
}

void pusher_close(pusher *c)
{
    if (c->graph)
        c->lanes->queues->destroy_graph(c->graph);
    for (int i = MOST_GPUS * MOST_LANES - 1; c->lanes && i >= 0; i--)
        lane_close(&c->lanes[i]);
    batch_close(&c->batch);
    free(c->lanes);
    *c = (pusher){0};
}
