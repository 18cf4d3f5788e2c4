/* Time that is lost within one call on a GPU. Each finding is one sentence, with its figures. */
#include "compare/program/trace/analysis.h"

#include "common/samples.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Tracing itself adds a few microseconds to each API call, so smaller losses are not told apart from it. */
static const double least_loss = 20e-6, least_share = 0.05, short_kernel = 10e-6;

static bool matters(const timeline *t, double lost)
{
    return lost >= least_loss && lost >= least_share * in_seconds(t->end);
}

static const json_t *summary_at(const json_t *trace, const char *key)
{
    return json_object_get(json_object_get(trace, "summary"), key);
}

static void find_escape(json_t *trace, const timeline *t)
{
    const event *last = t->stretches[t->stretch_count - 1].last;
    if (last->stream != t->stream && last->end > t->joined && last->end - t->joined > 1000)
        add_finding(trace, "escaped", in_seconds(last->end - t->joined),
                    "%.200s runs on stream %" PRId64 ", which is never joined to the given stream (%" PRId64
                    "), and ends %s after it: events on the given stream miss that time",
                    last->name, last->stream, t->stream,
                    seconds_figure(in_seconds(last->end - t->joined)).text);
}

/* A new string: "cudaMalloc, cudaFree (2 times)". */
static char *calls_of_class(const json_t *trace, const char *class, double *seconds, double *waiting)
{
    char *names = NULL;
    const json_t *row;
    size_t i;
    *seconds = *waiting = 0;
    json_array_foreach (summary_at(trace, "calls"), i, row) {
        if (!field_is(row, "class", class))
            continue;
        text_join(&names, ", ", "%s", get_text(row, "name"));
        if (get_integer(row, "count") > 1)
            text_add(&names, " (%" PRId64 " times)", get_integer(row, "count"));
        *seconds += get_number(row, "seconds");
        *waiting += get_number(row, "waiting_seconds");
    }
    return names;
}

static void find_allocation(json_t *trace)
{
    double seconds, waiting;
    char *names = calls_of_class(trace, "allocation", &seconds, &waiting);
    if (names)
        add_finding(
            trace, "allocation", seconds - waiting,
            "each call spends %s in %.300s, and the GPU is idle for %s of it: do that once, in set-up",
            seconds_figure(seconds).text, names, seconds_figure(seconds - waiting).text);
    free(names);
}

/* The idle time between the moment that a waiting call could have returned and the next work. */
static int64_t idle_after_waits(const timeline *t)
{
    int64_t idle = 0;
    size_t next = 0;
    EACH_EVENT (e, t) {
        if (e->kind != EVENT_API || class_of_call(e) != CALL_WAITS)
            continue;
        for (; next < t->stretch_count && t->stretches[next].end <= e->end; next++)
            if (t->stretches[next].end >= e->start)
                idle += (next + 1 < t->stretch_count ? t->stretches[next + 1].start : t->end) -
                        t->stretches[next].end;
    }
    return idle;
}

static const event *longest_wait(const timeline *t, const event **awaited)
{
    const event *wait = NULL;
    EACH_EVENT (e, t)
        if (e->kind == EVENT_API && class_of_call(e) == CALL_WAITS &&
            (!wait || length_of(e) > length_of(wait)))
            wait = e;
    *awaited = NULL;
    EACH_EVENT (e, t)
        if (wait && is_device_work(e) && e->cause != wait &&
            overlap_of(e, wait->start, wait->end) >
                (*awaited ? overlap_of(*awaited, wait->start, wait->end) : 0))
            *awaited = e;
    return wait;
}

/* A new string: "cudaMemcpy in stage test". */
static char *located(const event *e)
{
    char *path = stage_path(e->stage),
         *text = text_of("%.200s%s%.100s", e->name, *path ? " in stage " : "", path);
    free(path);
    return text;
}

static void find_synchronisation(json_t *trace, const timeline *t)
{
    double seconds, waiting;
    const event *awaited = NULL, *wait = longest_wait(t, &awaited);
    if (!wait)
        return;
    char *names = calls_of_class(trace, "synchronisation", &seconds, &waiting);
    double idle = in_seconds(idle_after_waits(t));
    add_finding(trace, "synchronisation", idle,
                "each call holds the host for %s in %.300s, after which the GPU waits %s for more work",
                seconds_figure(seconds).text, names, seconds_figure(idle).text);
    free(names);
    int64_t overlap = awaited ? overlap_of(awaited, wait->start, wait->end) : 0;
    if (!awaited || 2 * overlap < length_of(wait) || !matters(t, in_seconds(overlap)))
        return;
    char *blamed = located(wait), *guilty = located(awaited);
    add_finding(trace, "misattributed", 0, "a host profile blames %s for %s, but %s of that is a wait for %s",
                blamed, seconds_figure(in_seconds(length_of(wait))).text,
                seconds_figure(in_seconds(overlap)).text, guilty);
    free(blamed);
    free(guilty);
}

/* The pinned rate is the probe's. Without one, the copies' whole time stands for the loss. */
static void find_pageable(json_t *trace, const timeline *t)
{
    const json_t *ceilings = json_object_get(json_object_get(trace, "ceilings"), "cuda"), *row;
    double seconds = 0, bytes = 0, pinned = 0;
    size_t i;
    json_array_foreach (summary_at(trace, "work"), i, row)
        if (get_flag(row, "pageable")) {
            seconds += get_number(row, "seconds");
            bytes += get_number(row, "bytes");
            pinned += get_number(row, "bytes") / get_number(ceilings, get_text(row, "name"));
        }
    bool known = isfinite(pinned);
    if (matters(t, seconds - (known ? pinned : 0)))
        add_finding(
            trace, "pageable", seconds - (known ? pinned : 0),
            "each call copies %s through pageable memory in %s, at %s; pinned memory (cudaMallocHost) %s%s",
            scaled_figure(bytes, "B").text, seconds_figure(seconds).text,
            scaled_figure(bytes / seconds, "B/s").text,
            known ? "would take " : "is faster, and lockstep probe says by how much",
            known ? seconds_figure(pinned).text : "");
}

static void find_gaps(json_t *trace, const timeline *t)
{
    const json_t *gap;
    size_t i;
    json_array_foreach (summary_at(trace, "gaps"), i, gap) {
        if (get_number(gap, "seconds") < 2 * least_loss || !matters(t, get_number(gap, "seconds")) ||
            get_flag(gap, "allocates") || field_is(gap, "call", "the tracer"))
            continue;
        char *where = describe_gap(gap);
        add_finding(trace, "gap", get_number(gap, "seconds"), "the GPU is idle for %s %s",
                    seconds_at(gap, "seconds").text, where);
        free(where);
    }
}

/* Gaps that are long enough to be findings of their own are not the launches' fault, and a graph is the cure.
 */
static void find_short_launches(json_t *trace, const timeline *t)
{
    double *lengths = zeroed(t->count, sizeof *lengths), idle = 0;
    int launches = 0;
    EACH_EVENT (e, t)
        if (e->kind == EVENT_KERNEL && !(e->cause && strstr(e->cause->name, "Graph")))
            lengths[launches++] = in_seconds(length_of(e));
    for (size_t i = 1; i < t->stretch_count; i++) {
        double gap = in_seconds(t->stretches[i].start - t->stretches[i - 1].end);
        idle += gap < 2 * least_loss ? gap : 0;
    }
    double median = quantile(lengths, launches, 0.5);
    free(lengths);
    if (launches >= 10 && median < short_kernel && matters(t, idle))
        add_finding(
            trace, "short-launches", idle,
            "%d launches, half of them within %s, leave the GPU idle between them for %s, %.0f%% of the "
            "call: fuse them, or replay them as a graph",
            launches, seconds_figure(median).text, seconds_figure(idle).text,
            100 * idle / in_seconds(t->end));
}

static const char *why_serial(const timeline *t)
{
    const char *why = "each waits for another, or fills the GPU alone";
    EACH_EVENT (e, t) {
        if (get_flag(e->fields, "pageable") && matters(t, in_seconds(length_of(e))))
            return "a copy through pageable memory holds the host until it is done";
        if (e->kind == EVENT_API && class_of_call(e) != CALL_OTHER &&
            matters(t, in_seconds(busy_within(t, e->start, e->end))) &&
            e->end < t->stretches[t->stretch_count - 1].start)
            why = "the host waits for one before it feeds the next";
    }
    return why;
}

/* Streams can at best hide all but the busiest one's work. Returns how much they did hide. */
static double find_serial_streams(json_t *trace, const timeline *t)
{
    json_t *streams = json_object();
    int64_t sum = 0, busiest = 0;
    EACH_EVENT (e, t)
        if (is_device_work(e)) {
            char key[24];
            snprintf(key, sizeof key, "%" PRId64, e->stream);
            put(streams, key, json_integer(get_integer(streams, key) + length_of(e)));
            busiest = GREATER(busiest, get_integer(streams, key));
            sum += length_of(e);
        }
    double hidden = in_seconds(sum - busy_within(t, INT64_MIN, INT64_MAX)),
           possible = in_seconds(sum - busiest);
    if (matters(t, possible) && hidden < 0.25 * possible)
        add_finding(trace, "serial-streams", possible - hidden,
                    "work on %zu streams overlaps for %s of a possible %s: %s", json_object_size(streams),
                    seconds_figure(hidden).text, seconds_figure(possible).text, why_serial(t));
    json_decref(streams);
    return hidden;
}

static double blocks_in(const json_t *row)
{
    double blocks = 1;
    for (size_t axis = 0; axis < 3; axis++)
        blocks *= json_number_value(json_array_get(json_object_get(row, "grid"), axis));
    return blocks;
}

static void find_small_grids(json_t *trace, const timeline *t)
{
    const json_t *row;
    size_t i;
    json_array_foreach (summary_at(trace, "work"), i, row) {
        double blocks = blocks_in(row), unused = 1 - blocks / get_number(row, "sms");
        if (unused >= 0.25 && get_number(row, "longest_seconds") >= short_kernel &&
            matters(t, unused * get_number(row, "seconds")))
            add_finding(
                trace, "small-grid", unused * get_number(row, "seconds"),
                "%.200s takes %s with %.0f block%s for %.0f multiprocessors, so %.0f%% of them have no "
                "work and a larger GPU would gain nothing",
                get_text(row, "name"), seconds_at(row, "seconds").text, blocks, blocks == 1 ? "" : "s",
                get_number(row, "sms"), 100 * unused);
    }
}

void find_on_device(json_t *trace, const timeline *t)
{
    find_escape(trace, t);
    find_allocation(trace);
    find_synchronisation(trace, t);
    find_pageable(trace, t);
    find_gaps(trace, t);
    find_short_launches(trace, t);
    if (!matters(t, find_serial_streams(trace, t))) /* kernels that overlap may fill the GPU together */
        find_small_grids(trace, t);
}
