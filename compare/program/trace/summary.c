/* The tables of a trace: work on the device, stages, API calls, idle gaps and memory. */
#include "compare/program/trace/analysis.h"

#include <math.h>
#include <stdlib.h>

enum { LISTED_GAPS = 3 };

/* A table is an object whose rows stand in the order of their first use. Takes `key`. */
static json_t *row_for(json_t *table, char *key)
{
    json_t *row = object_at(table, key);
    free(key);
    return row;
}

static void add_to(json_t *row, const char *key, double amount)
{
    put(row, key, json_figure(json_number_value(json_object_get(row, key)) + amount));
}

static void count_in(json_t *row)
{
    put(row, "count", json_integer(get_integer(row, "count") + 1));
}

/* Takes the table. */
static json_t *rows_of(json_t *table, const char *sorted_by)
{
    json_t *list = json_array(), *row;
    const char *key;
    json_object_foreach (table, key, row)
        json_array_append(list, row);
    json_decref(table);
    if (sorted_by)
        sort_by(list, sorted_by);
    return list;
}

static json_t *stage_name(const event *stage)
{
    char *path = stage_path(stage);
    json_t *name = json_text("%s", path);
    free(path);
    return name;
}

/* Launches of a kernel share a row if their stage and block do; the row shows the grid of the longest. */
static void add_work(json_t *table, const event *e)
{
    static const char *const shown[] = {"kind",  "name",      "pageable",     "grid",
                                        "block", "registers", "shared_bytes", "local_bytes",
                                        "sms",   "occupancy", "limit"};
    char *stage = stage_path(e->stage), *block = value_as_text(json_object_get(e->fields, "block"));
    json_t *row =
        row_for(table, text_of("%s\n%s\n%s\n%d", e->name, stage, block, get_flag(e->fields, "pageable")));
    if (!(get_number(row, "longest_seconds") >= in_seconds(length_of(e)))) {
        for (size_t i = 0; i < COUNT_OF(shown); i++)
            json_object_set(row, shown[i], json_object_get(e->fields, shown[i]));
        put(row, "stage", json_text("%s", stage));
        put(row, "longest_seconds", json_figure(in_seconds(length_of(e))));
    }
    count_in(row);
    add_to(row, "seconds", in_seconds(length_of(e)));
    if (e->kind != EVENT_KERNEL)
        add_to(row, "bytes", (double)get_integer(e->fields, "bytes"));
    free(stage);
    free(block);
}

static void add_stage(json_t *table, const event *e)
{
    json_t *row = row_for(table, stage_path(e));
    put(row, "name", stage_name(e));
    count_in(row);
    add_to(row, "host_seconds", in_seconds(length_of(e)));
    add_to(row, "device_seconds", 0);
    add_to(row, "waiting_seconds", 0);
}

static void charge_stages(json_t *table, const event *e, const char *key, int64_t amount)
{
    for (const event *stage = e->stage; stage; stage = stage->stage)
        add_to(row_for(table, stage_path(stage)), key, in_seconds(amount));
}

/* How long a call was held up by work other than its own. */
static int64_t waiting_in(const timeline *t, const event *call)
{
    int64_t until = call->queued ? LESSER(call->end, call->queued->start) : call->end;
    return class_of_call(call) == CALL_OTHER || until < call->start ? 0 : busy_within(t, call->start, until);
}

static void add_call(json_t *table, const timeline *t, const event *e)
{
    static const char *const classes[] = {"other", "allocation", "synchronisation"};
    call_class class = class_of_call(e);
    json_t *row = row_for(table, text_of("%s %d", e->name, class));
    put(row, "name", json_text("%s", e->name));
    put(row, "class", json_string(classes[class]));
    count_in(row);
    add_to(row, "seconds", in_seconds(length_of(e)));
    add_to(row, "waiting_seconds", in_seconds(waiting_in(t, e)));
}

/* What the host did meanwhile: the API call that fills most of the gap, if calls fill half of it. */
static void explain_gap(const timeline *t, int64_t from, int64_t to, json_t *gap)
{
    json_t *table = json_object();
    const event *stage = NULL;
    int64_t in_calls = 0, in_tracer = 0;
    EACH_EVENT (e, t) {
        int64_t overlap = overlap_of(e, from, to);
        if (e->kind == EVENT_STAGE && 2 * overlap > to - from)
            stage = e;
        in_tracer += e->kind == EVENT_OVERHEAD ? overlap : 0;
        if (e->kind == EVENT_API && overlap) {
            json_t *row = object_at(table, e->name);
            put(row, "name", json_text("%s", e->name));
            put(row, "allocates", json_boolean(class_of_call(e) == CALL_ALLOCATES));
            add_to(row, "overlap", (double)overlap);
            in_calls += overlap;
        }
    }
    json_t *calls = rows_of(table, "overlap");
    if (2 * in_tracer > to - from) {
        put(gap, "call", json_string("the tracer"));
    } else if (2 * in_calls > to - from) {
        json_object_set(gap, "call", json_object_get(json_array_get(calls, 0), "name"));
        json_object_set(gap, "allocates", json_object_get(json_array_get(calls, 0), "allocates"));
    }
    put(gap, "stage", stage_name(stage));
    json_decref(calls);
}

char *describe_gap(const json_t *gap)
{
    const char *after = get_text(gap, "after"), *before = get_text(gap, "before"),
               *stage = get_text(gap, "stage");
    char *text = *after && *before
                     ? text_of("between %.200s and %.200s", after, before)
                     : text_of("%s %.200s", *after ? "after" : "before", *after ? after : before);
    text_add(&text, ", while the host is in %s",
             *get_text(gap, "call") ? get_text(gap, "call") : "its own code");
    if (*stage)
        text_add(&text, " (stage %.100s)", stage);
    return text;
}

static json_t *largest_gaps(const timeline *t)
{
    json_t *gaps = json_array(), *gap;
    size_t i;
    for (i = 0; t->stretch_count && i <= t->stretch_count; i++) {
        const stretch *after = i ? &t->stretches[i - 1] : NULL,
                      *before = i < t->stretch_count ? &t->stretches[i] : NULL;
        int64_t from = after ? after->end : 0, to = before ? before->start : t->end;
        if (to > from)
            push(gaps, json_pack("{sI sI sf ss* ss*}", "start_ns", (json_int_t)from, "end_ns", (json_int_t)to,
                                 "seconds", in_seconds(to - from), "after", after ? after->last->name : NULL,
                                 "before", before ? before->first->name : NULL));
    }
    sort_by(gaps, "seconds");
    while (json_array_size(gaps) > LISTED_GAPS)
        json_array_remove(gaps, json_array_size(gaps) - 1);
    json_array_foreach (gaps, i, gap)
        explain_gap(t, get_integer(gap, "start_ns"), get_integer(gap, "end_ns"), gap);
    return gaps;
}

json_t *summarise_call(const timeline *t)
{
    json_t *work = json_object(), *stages = json_object(), *calls = json_object();
    json_int_t launches = 0;
    EACH_EVENT (e, t)
        if (e->kind == EVENT_STAGE)
            add_stage(stages, e);
    EACH_EVENT (e, t) {
        launches += e->kind == EVENT_KERNEL;
        if (is_device_work(e)) {
            add_work(work, e);
            charge_stages(stages, e, "device_seconds", length_of(e));
        } else if (e->kind == EVENT_API) {
            add_call(calls, t, e);
            charge_stages(stages, e, "waiting_seconds", waiting_in(t, e));
        }
    }
    int64_t busy = busy_within(t, INT64_MIN, INT64_MAX);
    return json_pack("{sf sf sf so sI so so so so}", "seconds", in_seconds(t->end), "host_seconds",
                     in_seconds(t->returned), "busy_seconds", in_seconds(busy), "idle_share",
                     json_figure(t->stretch_count ? fmax(1 - (double)busy / (double)t->end, 0) : NAN),
                     "launches", launches, "work", rows_of(work, "seconds"), "stages", rows_of(stages, NULL),
                     "calls", rows_of(calls, "seconds"), "gaps", largest_gaps(t));
}

typedef struct {
    double held, peak;
} account;

static void follow_memory(const json_t *trace, const char *phase, account *on_device, account *pinned)
{
    timeline t;
    timeline_open(&t, trace, phase);
    EACH_EVENT (e, &t)
        if (e->kind == EVENT_MEMORY) {
            account *a = text_is(e->name, "pinned") ? pinned : on_device;
            a->held += (double)get_integer(e->fields, "bytes");
            a->peak = fmax(a->peak, a->held);
        }
    timeline_close(&t);
}

/* The driver's own count is taken after the first call. What it has beyond the allocations then held is code,
 * stacks, pools and rounding. */
json_t *summarise_memory(const json_t *trace)
{
    const json_t *recorded = json_object_get(trace, "memory");
    double buffers = (double)get_integer(recorded, "buffers"), host = (double)get_integer(recorded, "host");
    if (!field_is(trace, "backend", "cuda"))
        return json_pack("{sf sf sf}", "buffers", buffers, "host", host, "peak", buffers + host);
    account on_device = {0}, pinned = {0};
    follow_memory(trace, "set-up", &on_device, &pinned);
    follow_memory(trace, "first call", &on_device, &pinned);
    double held = on_device.held;
    follow_memory(trace, "call", &on_device, &pinned);
    return json_pack("{sf sf sf sf sf sf sf sf}", "buffers", buffers, "held", held, "temporary",
                     on_device.peak - held, "peak", buffers + on_device.peak, "driver",
                     fmax((double)get_integer(recorded, "driver") - held, 0), "context",
                     (double)get_integer(recorded, "context"), "host", host, "pinned", pinned.peak);
}
