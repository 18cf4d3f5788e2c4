#include "compare/program/trace/timeline.h"

#include <stdlib.h>

enum { MAX_DEPTH = 16, MAX_THREADS = 256 };

/* An event of more than three hours is damage, and sums of such times could overflow. */
static const int64_t longest = INT64_C(10000) * 1000000000, latest = INT64_C(1) << 61;

static const char *const kind_names[] = {"stage",  "api",    "loading", "overhead",
                                         "memory", "kernel", "copy",    "fill"};

static bool read_times(const json_t *fields, int64_t origin, event *e)
{
    int64_t start = get_integer(fields, "start_ns"), end = get_integer(fields, "end_ns");
    if (start < -latest || end < start || end > latest || end - start > longest)
        return false;
    *e = (event){.name = get_text(fields, "name"),
                 .fields = fields,
                 .start = start - origin,
                 .end = end - origin,
                 .id = get_integer(fields, "id"),
                 .thread = get_integer(fields, "thread"),
                 .stream = get_integer(fields, "stream")};
    return true;
}

static bool read_event(const json_t *fields, int64_t origin, event *e)
{
    for (size_t kind = 0; kind < COUNT_OF(kind_names); kind++)
        if (field_is(fields, "kind", kind_names[kind]) && read_times(fields, origin, e)) {
            e->kind = kind;
            return e->start > -longest && e->start < longest;
        }
    return false;
}

static int compare(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

/* An outer span comes before those within it. */
static int by_time(const void *a, const void *b)
{
    const event *x = a, *y = b;
    return x->start != y->start ? compare(x->start, y->start)
           : x->end != y->end   ? compare(y->end, x->end)
                                : compare(x->kind, y->kind);
}

static int by_id(const void *a, const void *b)
{
    const event *x = a, *y = b;
    return x->id != y->id       ? compare(x->id, y->id)
           : x->kind != y->kind ? compare(x->kind, y->kind)
                                : by_time(a, b);
}

/* Events of one id stand together, led by the outermost API call, which decides for them all. */
static void select_events(timeline *t)
{
    qsort(t->events, t->count, sizeof *t->events, by_id);
    size_t kept = 0;
    event leader = {0};
    for (size_t i = 0; i < t->count; i++) {
        event e = t->events[i];
        bool led = e.id && e.id == leader.id && leader.kind == EVENT_API;
        leader = led ? leader : e;
        if (leader.start < 0 || leader.start > length_of(&t->phase) || (led && e.kind == EVENT_API))
            continue;
        if (leader.thread != t->phase.thread || leader.start < t->returned || e.kind == EVENT_STAGE) {
            t->events[kept++] = e;
        } else if (e.kind == EVENT_KERNEL) { /* the engine's marker */
            t->joined = e.start;
            t->stream = e.stream;
        }
    }
    t->count = kept;
    qsort(t->events, t->count, sizeof *t->events, by_time);
}

static const event *stage_at(const event *innermost, int64_t time)
{
    while (innermost && innermost->end <= time)
        innermost = innermost->stage;
    return innermost;
}

/* A thread that is in no stage of its own works for the one that the calling thread is in. */
static void link_stages(timeline *t)
{
    struct {
        int64_t thread;
        const event *stage;
    } open[MAX_THREADS] = {{t->phase.thread, NULL}};
    size_t threads = 1;
    for (event *e = t->events; e < t->events + t->count; e++) {
        if (is_device_work(e))
            continue;
        size_t own = 0;
        while (own < threads && open[own].thread != e->thread)
            own++;
        if (own == threads && e->kind == EVENT_STAGE && threads < MAX_THREADS)
            open[threads++].thread = e->thread;
        e->stage = own < threads ? stage_at(open[own].stage, e->start) : NULL;
        if (!e->stage && e->kind != EVENT_STAGE)
            e->stage = stage_at(open[0].stage, e->start);
        e->depth = e->stage ? e->stage->depth + 1 : 0;
        if (e->kind == EVENT_STAGE && own < threads && e->depth < MAX_DEPTH)
            open[own].stage = e;
    }
}

typedef struct {
    int64_t id;
    event *call;
} indexed_call;

static int by_index(const void *a, const void *b)
{
    return compare(((const indexed_call *)a)->id, ((const indexed_call *)b)->id);
}

static void link_causes(timeline *t)
{
    indexed_call *calls = zeroed(t->count + 1, sizeof *calls);
    size_t count = 0;
    for (event *e = t->events; e < t->events + t->count; e++)
        if (e->kind == EVENT_API && e->id)
            calls[count++] = (indexed_call){e->id, e};
    qsort(calls, count, sizeof *calls, by_index);
    for (event *e = t->events; e < t->events + t->count; e++) {
        const indexed_call *found =
            is_device_work(e) ? bsearch(&(indexed_call){e->id, NULL}, calls, count, sizeof *calls, by_index)
                              : NULL;
        if (found) {
            e->cause = found->call;
            e->stage = found->call->stage;
            found->call->queued = e;
        }
    }
    free(calls);
}

static void find_stretches(timeline *t)
{
    t->stretches = zeroed(t->count + 1, sizeof *t->stretches);
    stretch *s = NULL;
    EACH_EVENT (e, t) {
        if (!is_device_work(e))
            continue;
        if (!s || e->start > s->end) {
            int64_t before = s ? s->busy_before + s->end - s->start : 0;
            s = &t->stretches[t->stretch_count++];
            *s = (stretch){e->start, e->end, before, e, e};
        } else if (e->end > s->end) {
            s->end = e->end;
            s->last = e;
        }
    }
    t->end = s ? GREATER(t->returned, s->end) : t->returned;
}

bool timeline_open(timeline *t, const json_t *trace, const char *phase)
{
    const json_t *all = json_object_get(trace, "events"), *fields;
    *t = (timeline){.joined = INT64_MAX};
    event whole = {0};
    size_t i;
    json_array_foreach (all, i, fields)
        if (field_is(fields, "kind", "phase") && field_is(fields, "name", phase))
            read_times(fields, 0, &whole);
    if (!whole.fields)
        return false;
    int64_t returned = get_integer(whole.fields, "returned_after_ns");
    t->phase = whole;
    t->returned = returned > 0 ? LESSER(returned, length_of(&whole)) : length_of(&whole);
    t->events = zeroed(json_array_size(all), sizeof *t->events);
    json_array_foreach (all, i, fields)
        t->count += read_event(fields, whole.start, &t->events[t->count]);
    select_events(t);
    link_stages(t);
    link_causes(t);
    find_stretches(t);
    return true;
}

void timeline_close(timeline *t)
{
    free(t->events);
    free(t->stretches);
}

static int64_t busy_until(const timeline *t, int64_t time)
{
    size_t begun = 0;
    for (size_t beyond = t->stretch_count; begun < beyond;) {
        size_t middle = (begun + beyond) / 2;
        if (t->stretches[middle].start <= time)
            begun = middle + 1;
        else
            beyond = middle;
    }
    if (!begun)
        return 0;
    const stretch *s = &t->stretches[begun - 1];
    return s->busy_before + LESSER(time, s->end) - s->start;
}

int64_t busy_within(const timeline *t, int64_t from, int64_t to)
{
    return busy_until(t, to) - busy_until(t, from);
}

char *stage_path(const event *stage)
{
    char *path = text_of("%s", stage ? stage->name : "");
    while (stage && (stage = stage->stage)) {
        char *longer = text_of("%s/%s", stage->name, path);
        free(path);
        path = longer;
    }
    return path;
}
