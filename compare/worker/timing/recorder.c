#include "compare/worker/timing/recorder.h"

#include "common/activity.h"
#include "common/system.h"
#include "compare/worker/model/model.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_EVENTS = 500000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static json_t *events;      /* NULL unless recording */
static json_t *open_stages; /* by thread */
static json_t *half_ranges; /* NVTX ranges of which one end has been heard, by id */
static int64_t lost;
static const backend *traced;

char *kernel_short_name(const char *demangled)
{
    static const char hidden[] = "(anonymous namespace)::";
    char *name = zeroed(strlen(demangled) + 1, 1), *end = name;
    int depth = 0;
    for (const char *at = demangled + (strncmp(demangled, "void ", 5) == 0 ? 5 : 0); *at;) {
        if (strncmp(at, hidden, sizeof hidden - 1) == 0) {
            at += sizeof hidden - 1;
            continue;
        }
        if (*at == '(' && !depth)
            break;
        depth += (*at == '<') - (*at == '>');
        *end++ = *at++;
    }
    return name;
}

static json_t *new_event(const char *kind, const char *name, int64_t start, int64_t end)
{
    return json_pack("{ss so sI sI}", "kind", kind, "name", json_text("%s", name), "start_ns",
                     (json_int_t)start, "end_ns", (json_int_t)end);
}

/* With the lock held. A phase is always kept, since the rest mean nothing without it. */
static void keep(json_t *event)
{
    if (json_array_size(events) < MAX_EVENTS || field_is(event, "kind", "phase"))
        json_array_append(events, event);
    else
        lost++;
}

void recorder_span(const char *kind, const char *name, int64_t start, json_t *more)
{
    int64_t end = clock_nanoseconds();
    pthread_mutex_lock(&lock);
    if (events) {
        json_t *event = new_event(kind, name, start, end);
        put(event, "thread", json_integer(gettid()));
        json_object_update(event, more);
        keep(event);
        json_decref(event);
    }
    pthread_mutex_unlock(&lock);
    json_decref(more);
}

static void end_stage(json_t *stage, int64_t now)
{
    put(stage, "end_ns", json_integer(now));
    keep(stage);
}

static void hear_stage(const char *name)
{
    int64_t now = clock_nanoseconds();
    char thread[16];
    snprintf(thread, sizeof thread, "%d", gettid());
    pthread_mutex_lock(&lock);
    if (json_object_get(open_stages, thread))
        end_stage(json_object_get(open_stages, thread), now);
    json_object_del(open_stages, thread);
    if (name) {
        json_t *stage = new_event("stage", name, now, now);
        put(stage, "thread", json_integer(gettid()));
        put(open_stages, thread, stage);
    }
    pthread_mutex_unlock(&lock);
}

void recorder_end_stages(void)
{
    int64_t now = clock_nanoseconds();
    const char *thread;
    json_t *stage;
    pthread_mutex_lock(&lock);
    json_object_foreach (open_stages, thread, stage)
        end_stage(stage, now);
    json_object_clear(open_stages);
    pthread_mutex_unlock(&lock);
}

static void hear_range(const activity *a)
{
    char id[24];
    snprintf(id, sizeof id, "%" PRId64, a->id);
    bool second = json_object_get(half_ranges, id);
    if (!second)
        put(half_ranges, id, new_event("stage", "", a->start, a->end));
    json_t *stage = json_object_get(half_ranges, id);
    put(stage, a->kind == ACTIVITY_RANGE_START ? "start_ns" : "end_ns", json_integer(a->start));
    if (a->kind == ACTIVITY_RANGE_START) {
        put(stage, "name", json_text("%s", a->name));
        put(stage, "thread", json_integer(a->thread));
    }
    if (second) {
        keep(stage);
        json_object_del(half_ranges, id);
    }
}

static void add_launch(json_t *event, const activity *a)
{
    const launch_shape *s = &a->launch;
    char *name = kernel_short_name(a->name);
    json_object_update_new(event, json_pack("{so s[iii] s[iii] si si si si so ss}", "name",
                                            json_text("%s", name), "grid", s->grid[0], s->grid[1], s->grid[2],
                                            "block", s->block[0], s->block[1], s->block[2], "registers",
                                            s->registers, "shared_bytes", s->shared_bytes, "local_bytes",
                                            s->local_bytes, "sms", s->multiprocessors, "occupancy",
                                            json_figure(s->occupancy), "limit", s->limit));
    free(name);
}

static void hear_event(const activity *a)
{
    static const char *const kinds[] = {
        [ACTIVITY_API] = "api",       [ACTIVITY_LOADING] = "loading", [ACTIVITY_OVERHEAD] = "overhead",
        [ACTIVITY_KERNEL] = "kernel", [ACTIVITY_COPY] = "copy",       [ACTIVITY_FILL] = "fill",
        [ACTIVITY_MEMORY] = "memory"};
    const struct {
        const char *key;
        int64_t value;
    } fields[] = {{"id", a->id}, {"thread", a->thread}, {"stream", a->stream}, {"bytes", a->bytes}};
    json_t *event = new_event(kinds[a->kind], a->name, a->start, a->end);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (fields[i].value)
            put(event, fields[i].key, json_integer(fields[i].value));
    if (a->pageable)
        put(event, "pageable", json_true());
    if (a->kind == ACTIVITY_KERNEL)
        add_launch(event, a);
    keep(event);
    json_decref(event);
}

static void hear_activity(const activity *a)
{
    pthread_mutex_lock(&lock);
    if (events && (!a->start || a->end < a->start)) /* CUPTI had no room for its timestamps */
        lost++;
    else if (events)
        (a->kind == ACTIVITY_RANGE_START || a->kind == ACTIVITY_RANGE_END ? hear_range : hear_event)(a);
    pthread_mutex_unlock(&lock);
}

lks_status recorder_start(const backend *on)
{
    if (on->start_tracer)
        TRY(on->start_tracer(hear_activity, TRACE_ALL));
    pthread_mutex_lock(&lock);
    traced = on;
    lost = 0;
    events = json_array();
    open_stages = json_object();
    half_ranges = json_object();
    on_stage = hear_stage;
    pthread_mutex_unlock(&lock);
    return success();
}

void recorder_stop(json_t *trace)
{
    recorder_end_stages();
    int64_t dropped = traced->stop_tracer ? traced->stop_tracer() : 0;
    pthread_mutex_lock(&lock);
    on_stage = NULL;
    put(trace, "events", events);
    if (lost + dropped)
        put(trace, "lost_events", json_integer(lost + dropped));
    json_decref(open_stages);
    json_decref(half_ranges);
    events = open_stages = half_ranges = NULL;
    pthread_mutex_unlock(&lock);
}
