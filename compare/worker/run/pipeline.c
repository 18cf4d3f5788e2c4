/* The three threads of a run. Reading and saving have their own, and the lanes are fed from the calling one.
 */
#include "compare/worker/run/pipeline.h"

#include "common/system.h"
#include "compare/worker/device/room.h"

#include <inttypes.h>
#include <string.h>

enum { USUAL_DEPTH = 3 };

/* A plan that takes longer than this holds large tables, and a second one would cost more than overlap gains.
 */
static const double cheap_plan_seconds = 0.25;

static lks_status open_lane(const pipeline *f, lane *l, const lks_problem *p)
{
    TRY(lane_open(l, p, 0));
    TRY(upload_fixed_inputs(f, l, true));
    return lane_set_up(l);
}

lks_status pipeline_open(pipeline *f, binding *b, const lks_problem *p, pipeline_options options)
{
    f->binding = b;
    f->options = options;
    f->whole = *p;
    TRY(check_inputs_given(b, p));
    TRY(p->variant->backend->queues()->select(0));
    TRY(divide_problem(f));
    TRY(variant_check_problem(p->variant, &f->part));
    double copies = f->split ? 2 + (options.depth ? options.depth : USUAL_DEPTH) : 1;
    TRY(check_room(&f->part, copies, copies));
    TRY(load_constants(f));
    double start = clock_seconds();
    f->depth = 1;
    lks_status status = open_lane(f, f->lanes, &f->part);
    f->plan_seconds = clock_seconds() - start;
    if (status.code)
        return_constants(f);
    return status;
}

/* A plug-in may keep state of its own between calls, so it overlaps only when asked to. */
static lks_status add_lanes(pipeline *f)
{
    const lks_variant *v = f->part.variant;
    bool suits = v->backend->is_gpu && !v->plugin && !(v->flags & LKS_ONE_SETUP) &&
                 f->plan_seconds < cheap_plan_seconds;
    int wanted = !f->split ? 1 : f->options.depth ? f->options.depth : suits ? USUAL_DEPTH : 1;
    for (; f->depth < wanted; f->depth++) {
        lks_status status = open_lane(f, &f->lanes[f->depth], &f->part);
        if (status.code) {
            lane_close(&f->lanes[f->depth]);
            return status.code == LKS_ERROR_MEMORY && !f->options.depth ? success() : status;
        }
    }
    return success();
}

/* An input's place must hold it in the file's type too, since it is converted there. */
static lks_status fill_slot(const pipeline *f, slot *s)
{
    s->in = s->out = host_buffers_for(&f->part, f->split);
    EACH_BUFFER (i, &f->part) {
        const lks_buffer *b = &f->part.buffers[i];
        const array *file = given_array(f->part.given, b->name);
        size_t elements = shape_elements(&b->shape);
        if (f->grows[i] && is_read(b) && !b->unread)
            TRY(host_buffers_add(
                &s->in, i,
                GREATER(elements * GREATER(dtype_of(b->type)->size, dtype_of(file->type)->size),
                        stored_bytes(&f->part, i))));
        if (f->sinks[i].write)
            TRY(host_buffers_add(&s->out, i, stored_bytes(&f->part, i)));
    }
    return success();
}

static slot *slot_of(pipeline *f, int64_t part)
{
    return &f->slots[part % f->ring.slots];
}

static void *read_parts(void *argument)
{
    pipeline *f = argument;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    for (int64_t part = 0, first = 0, size = 0; ring_await(&f->ring, STATION_READ, part);
         part++, first += size) {
        double since = clock_seconds();
        lks_status status = read_part(f, first, slot_of(f, part), &size);
        if (size || status.code)
            ring_pass(&f->ring, STATION_READ, since, status);
        if (!status.code && (!size || (f->split && size < (int64_t)f->part.values[f->part.split_size])))
            ring_end(&f->ring, part + (size > 0));
    }
    return NULL;
}

static void *save_parts(void *argument)
{
    pipeline *f = argument;
    const parameter *size = &f->whole.of->parameters[f->whole.split_size];
    double done = 0;
    for (int64_t part = 0; ring_await(&f->ring, STATION_SAVE, part); part++) {
        double since = clock_seconds();
        done += slot_of(f, part)->problem.values[f->whole.split_size];
        ring_pass(&f->ring, STATION_SAVE, since, save_part(f, slot_of(f, part)));
        char text[MAX_NAME + 40];
        snprintf(text, sizeof text, "%s: %.0f done", size->name, done);
        if (f->split)
            f->options.progress(f->open_ended ? 0 : done / f->whole.values[f->whole.split_size], text);
    }
    return NULL;
}

/* A shorter last part needs a plan of its own. */
static lks_status start_part(pipeline *f, lane *l, const slot *s)
{
    if (f->split && s->problem.values[f->part.split_size] != l->problem.values[f->part.split_size]) {
        lane_close(l);
        TRY(open_lane(f, l, &s->problem));
        TRY(upload_fixed_inputs(f, l, false));
    }
    return lane_submit(l, &s->in, &s->out);
}

/* The oldest part is waited for when every lane is busy, or when there is nothing new to start. */
static void compute_parts(pipeline *f)
{
    double since[MOST_LANES] = {0};
    for (int64_t started = 0, finished = 0;;) {
        double now = clock_seconds();
        lks_status status;
        if (finished < started &&
            (started - finished == f->depth || !ring_ready(&f->ring, STATION_COMPUTE, started))) {
            int oldest = (int)(finished++ % f->depth);
            status = lane_wait(&f->lanes[oldest]);
            ring_pass(&f->ring, STATION_COMPUTE, since[oldest], status);
            for (int i = 0; i < f->depth; i++) /* so that the spans of one thread don't overlap */
                since[i] = clock_seconds();
        } else if (ring_await(&f->ring, STATION_COMPUTE, started)) {
            since[started % f->depth] = now = clock_seconds();
            status = start_part(f, &f->lanes[started % f->depth], slot_of(f, started));
            started++;
            if (status.code)
                ring_pass(&f->ring, STATION_COMPUTE, now, status);
        } else {
            return;
        }
        f->compute_seconds += clock_seconds() - now;
        if (status.code)
            return;
    }
}

static lks_status pump(pipeline *f)
{
    pthread_t reader, saver;
    if (pthread_create(&saver, NULL, save_parts, f) != 0)
        return failure(LKS_ERROR_UNAVAILABLE, "can't start a thread");
    bool reading = pthread_create(&reader, NULL, read_parts, f) == 0;
    if (!reading)
        ring_pass(&f->ring, STATION_READ, clock_seconds(),
                  failure(LKS_ERROR_UNAVAILABLE, "can't start a thread"));
    compute_parts(f);
    pthread_join(saver, NULL);
    if (reading && f->ring.status.code && f->open_ended)
        pthread_cancel(reader);
    if (reading)
        pthread_join(reader, NULL);
    return f->ring.status;
}

static lks_status prepare(pipeline *f)
{
    TRY(open_outputs(f));
    TRY(load_fixed_inputs(f));
    TRY(add_lanes(f));
    for (int i = 0; i < f->depth; i++)
        TRY(upload_fixed_inputs(f, &f->lanes[i], false));
    for (int i = 0; i < (f->split ? f->depth + 2 : 1); i++)
        TRY(fill_slot(f, &f->slots[i]));
    return success();
}

lks_status pipeline_run(pipeline *f, run_report *report)
{
    double start = clock_seconds();
    lks_status status = prepare(f);
    if (status.code)
        return close_outputs(f, status);
    ring_open(&f->ring, f->split ? f->depth + 2 : 1, f->options.traced);
    status = pump(f);
    for (int file = 0; file < f->binding->given.count && !status.code; file++)
        binding_close_source(f->binding, file);
    status = close_outputs(f, status);
    report->parts = f->ring.finished[STATION_SAVE];
    report->depth = f->depth;
    report->plan_seconds = f->plan_seconds;
    report->compute_seconds = f->compute_seconds;
    report->seconds = f->plan_seconds + clock_seconds() - start;
    report->starved_seconds = f->ring.waited[STATION_COMPUTE];
    report->blocked_seconds = f->ring.waited[STATION_READ];
    report->spans = f->ring.spans;
    ring_close(&f->ring);
    return status;
}

void pipeline_close(pipeline *f)
{
    for (int i = 0; i < f->depth; i++)
        lane_close(&f->lanes[i]);
    for (size_t i = 0; i < COUNT_OF(f->slots); i++) {
        host_buffers_free(&f->slots[i].in);
        host_buffers_free(&f->slots[i].out);
    }
    array_set_free(&f->fixed);
    array_set_free(&f->sums);
    memset(f, 0, sizeof *f);
}
