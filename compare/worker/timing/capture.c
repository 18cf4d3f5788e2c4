#include "compare/worker/timing/capture.h"

#include "common/system.h"
#include "compare/worker/timing/recorder.h"
#include "compare/worker/timing/timed_calls.h"
#include "compare/worker/timing/usage.h"

#include <stdlib.h>

enum { MAX_CALLS = 21 };
static const double budget_seconds = 0.05;

typedef struct {
    int64_t start, end;
} window;

typedef struct {
    variant_buffers buffers;
    array_set inputs;
    timed_calls timed;
    window setup, first, calls[MAX_CALLS];
    int call_count;
    json_t *memory;
} capture;

/* After the variant returns, an empty kernel joins the queue. Work that ends later has escaped it. */
static lks_status traced_call(capture *c, const char *phase, window *w)
{
    variant_buffers *vb = &c->buffers;
    TRY(buffers_wait(vb));
    w->start = clock_nanoseconds();
    lks_status status = buffers_launch(vb);
    recorder_end_stages();
    int64_t launching = clock_nanoseconds() - w->start;
    if (!status.code && vb->device->queued) {
        vb->device->join();
        vb->device->delay(0);
        status = buffers_wait(vb);
    }
    recorder_span("phase", phase, w->start, json_pack("{sI}", "returned_after_ns", (json_int_t)launching));
    w->end = clock_nanoseconds();
    return status;
}

/* Touches the buffers and runs the engine's own operations once, so that none of it counts as the variant's.
 */
static lks_status settle(variant_buffers *vb)
{
    EACH_BUFFER (i, &vb->problem)
        vb->device->fill(vb->slots[i].region.base, 0, vb->slots[i].region.bytes);
    vb->device->delay(0);
    vb->device->join();
    return buffers_wait(vb);
}

static void put_bytes(const capture *c, const char *key, int64_t bytes)
{
    put(c->memory, key, json_integer(GREATER(bytes, 0)));
}

/* The engine's copies of converted and restored inputs are made after set-up, and are not the variant's. */
static void count_buffers(const capture *c, int64_t *host, int64_t *gpu)
{
    int64_t buffers = 0;
    EACH_BUFFER (i, &c->buffers.problem) {
        const placed_buffer *s = &c->buffers.slots[i];
        buffers += (int64_t)buffers_span(s);
        *host += s->converted.data ? (int64_t)buffers_span(s) : 0;
        *(c->buffers.device->queued ? gpu : host) += (int64_t)s->spare.bytes;
    }
    put_bytes(c, "buffers", buffers);
}

static lks_status start_up(capture *c)
{
    variant_buffers *vb = &c->buffers;
    TRY(settle(vb));
    int64_t gpu = (int64_t)vb->device->memory_used(), host = resident_reset();
    c->setup.start = clock_nanoseconds();
    TRY(buffers_place(vb, PLACE_GUARDED));
    bool loads_first = has_constants(&vb->problem);
    if (loads_first)
        TRY(buffers_load(vb, &c->inputs, (poison){.outputs = 1, .guards = 1}));
    recorder_end_stages();
    recorder_span("phase", "set-up", c->setup.start, NULL);
    c->setup.end = clock_nanoseconds();
    int64_t setup_peak = resident_peak() - host;
    if (!loads_first)
        TRY(buffers_load(vb, &c->inputs, (poison){.outputs = 1, .guards = 1}));
    TRY(buffers_keep(vb));
    TRY(traced_call(c, "first call", &c->first));
    count_buffers(c, &host, &gpu);
    put_bytes(c, "host", GREATER(setup_peak, resident_peak() - host));
    if (vb->device->queued)
        put_bytes(c, "driver", (int64_t)vb->device->memory_used() - gpu);
    return success();
}

static int by_length(const void *a, const void *b)
{
    const window *x = a, *y = b;
    return (x->end - x->start > y->end - y->start) - (x->end - x->start < y->end - y->start);
}

static lks_status repeat(capture *c, const timing_order *order)
{
    TRY(timed_open(&c->timed, &c->buffers, &c->inputs, order));
    double start = clock_seconds();
    do {
        window *w = &c->calls[c->call_count++];
        TRY(timed_prepare(&c->timed));
        TRY(traced_call(c, "call", w));
        TRY(timed_record(&c->timed, 1e-9 * (double)(w->end - w->start)));
    } while (c->call_count < MAX_CALLS &&
             clock_seconds() - start < budget_seconds * (c->call_count < 3 ? 10 : 1));
    qsort(c->calls, c->call_count, sizeof *c->calls, by_length);
    return timed_finish(&c->timed, &c->inputs);
}

static bool is_on_device(const json_t *event)
{
    return json_object_get(event, "stream");
}

static bool is_wanted(const capture *c, const json_t *event)
{
    const window kept[] = {c->setup, c->first, c->calls[(c->call_count - 1) / 2]};
    int64_t at = get_integer(event, "start_ns");
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        if (at >= kept[i].start && at <= kept[i].end)
            return true;
    return false;
}

/* Work on the device goes by the API call that queued it, since the two clocks agree only to microseconds. */
static void keep_wanted(const capture *c, json_t *trace)
{
    json_t *all = json_object_get(trace, "events"), *kept = json_array(), *ids = json_object(), *event;
    size_t i;
    for (int queued = 0; queued < 2; queued++)
        json_array_foreach (all, i, event) {
            char *id = value_as_text(json_object_get(event, "id"));
            if (is_on_device(event) == queued &&
                (queued ? !!json_object_get(ids, id) : is_wanted(c, event))) {
                put(ids, id, json_true());
                put(event, "start_ns", json_integer(get_integer(event, "start_ns") - c->setup.start));
                put(event, "end_ns", json_integer(get_integer(event, "end_ns") - c->setup.start));
                json_array_append(kept, event);
            }
            free(id);
        }
    put(trace, "events", kept);
    json_decref(ids);
}

/* Less the buffer with which the engine flushes the cache, of twice its size. */
static lks_status count_context(const capture *c, const backend *on)
{
    gpu_facts facts;
    TRY(on->device()->open());
    TRY(on->describe(&facts));
    put_bytes(c, "context", (int64_t)on->device()->memory_used() - 2 * (int64_t)facts.l2_bytes);
    return success();
}

static lks_status record(capture *c, const lks_problem *p, timing_order order, json_t *trace)
{
    const backend *on = p->variant->backend;
    TRY(variant_check_problem(p->variant, p));
    if (on->is_gpu)
        TRY(count_context(c, on));
    TRY(make_base_inputs(p, &order, &c->inputs));
    TRY(buffers_open(&c->buffers, p, p->variant));
    TRY(recorder_start(on));
    lks_status status = start_up(c);
    if (!status.code)
        status = repeat(c, &order);
    recorder_stop(trace);
    return status;
}

lks_status capture_trace(const lks_problem *p, const timing_order *order, json_t *trace)
{
    capture *c = zeroed(1, sizeof *c);
    c->memory = object_at(trace, "memory");
    lks_status status = record(c, p, *order, trace);
    if (!status.code) {
        put(trace, "calls", json_integer(c->call_count));
        keep_wanted(c, trace);
    }
    timed_close(&c->timed);
    lks_status closed = buffers_close(&c->buffers);
    array_set_free(&c->inputs);
    free(c);
    return status.code ? status : closed;
}
