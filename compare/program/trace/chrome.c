/* The Trace Event Format that Perfetto and chrome://tracing open. It holds set-up and the first call too. */
#include "compare/program/trace/analysis.h"

#include "common/output_file.h"
#include "compare/program/trace/spans.h"

#include <inttypes.h>

enum { HOST = 1, GPU = 2 };

/* Streams and threads are both "threads" there, and Perfetto wants their numbers distinct. */
static json_int_t track_of(const event *e)
{
    return is_device_work(e) ? (e->stream & 0xFFFFFF) + (1 << 24) : e->thread & 0xFFFFFF;
}

static json_t *add_mark(json_t *marks, const char *type, const event *e, int64_t origin)
{
    json_t *mark = json_pack("{ss ss ss si sI sf}", "ph", type, "name", e->name, "cat",
                             get_text(e->fields, "kind"), "pid", is_device_work(e) ? GPU : HOST, "tid",
                             track_of(e), "ts", (double)(origin + e->start) / 1e3);
    push(marks, mark);
    return mark;
}

static void add_span(json_t *marks, const event *e, int64_t origin)
{
    static const char *const told[] = {"kind", "name", "start_ns", "end_ns", "thread", "stream", "id"};
    json_t *mark = add_mark(marks, "X", e, origin), *details = json_copy((json_t *)e->fields);
    for (size_t i = 0; i < COUNT_OF(told); i++)
        json_object_del(details, told[i]);
    put(mark, "dur", json_real((double)length_of(e) / 1e3));
    put(mark, "args", details);
}

/* An arrow from an API call to the work that it queued. */
static void add_arrow(json_t *marks, const event *e, int64_t origin)
{
    json_int_t id = (json_int_t)json_array_size(marks);
    json_t *ends[] = {add_mark(marks, "s", e->cause, origin), add_mark(marks, "f", e, origin)};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        json_object_update_new(
            ends[i], json_pack("{ss ss sI ss}", "name", "queued", "cat", "flow", "id", id, "bp", "e"));
}

static void add_name(json_t *marks, const char *what, int process, json_int_t track, json_t *name)
{
    push(marks, json_pack("{ss ss si sI s{so}}", "ph", "M", "name", what, "pid", process, "tid", track,
                          "args", "name", name));
}

typedef struct {
    json_t *marks, *named_streams;
    double memory; /* allocated on the GPU so far */
} chrome_trace;

static void add_event(chrome_trace *c, const event *e, int64_t origin)
{
    if (e->kind == EVENT_MEMORY) {
        c->memory += text_is(e->name, "device") ? (double)get_integer(e->fields, "bytes") : 0;
        json_object_update_new(
            add_mark(c->marks, "C", e, origin),
            json_pack("{ss si s{sf}}", "name", "allocated", "pid", GPU, "args", "bytes", c->memory));
        return;
    }
    add_span(c->marks, e, origin);
    if (e->cause)
        add_arrow(c->marks, e, origin);
    char stream[32];
    snprintf(stream, sizeof stream, "stream %" PRId64, e->stream);
    if (is_device_work(e) && !json_object_get(c->named_streams, stream)) {
        put(c->named_streams, stream, json_true());
        add_name(c->marks, "thread_name", GPU, track_of(e), json_string(stream));
    }
}

/* Takes the marks over. */
static lks_status save_marks(json_t *marks, const char *path)
{
    json_t *whole = json_pack("{ss so}", "displayTimeUnit", "ns", "traceEvents", marks);
    output_file file;
    lks_status status = output_open(&file, path);
    if (!status.code) {
        json_dumpf(whole, file.stream, JSON_COMPACT | JSON_REAL_PRECISION(15));
        status = output_close(&file, success());
    }
    json_decref(whole);
    return status;
}

lks_status spans_write_chrome(const thread_spans *spans, const char *path)
{
    json_t *marks = json_array();
    text_set tracks = {0};
    EACH (span, *spans) {
        if (set_add_new(&tracks, span->thread))
            add_name(marks, "thread_name", HOST, tracks.texts.count, json_string(span->thread));
        push(marks, json_pack("{ss ss si si sf sf}", "ph", "X", "name", span->name, "pid", HOST, "tid",
                              set_find(&tracks, span->thread) + 1, "ts", 1e6 * span->start, "dur",
                              1e6 * span->seconds));
    }
    set_free(&tracks);
    return save_marks(marks, path);
}

lks_status trace_write_chrome(const json_t *trace, const char *path)
{
    static const char *const phases[] = {"set-up", "first call", "call"};
    chrome_trace c = {json_array(), json_object(), 0};
    add_name(c.marks, "process_name", HOST, 0, json_string("host"));
    add_name(c.marks, "process_name", GPU, 0, json_string("GPU"));
    for (size_t i = 0; i < COUNT_OF(phases); i++) {
        timeline t;
        if (timeline_open(&t, trace, phases[i]))
            add_span(c.marks, &t.phase, 0);
        EACH_EVENT (e, &t)
            add_event(&c, e, t.phase.start);
        timeline_close(&t);
    }
    json_decref(c.named_streams);
    return save_marks(c.marks, path);
}
