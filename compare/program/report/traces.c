/* Where the time goes: what `lockstep trace` and `lockstep stream` recorded. */
#include "compare/program/report/report.h"

#include "compare/program/trace/analysis.h"

#include <inttypes.h>

enum { MOST_BARS = 12 };

typedef struct {
    const char *case_name, *variant, *params;
} subject;

/* Writes the heading, and starts a chart of bars. */
static chart open_record(report *r, subject of, const char *heading)
{
    html(r->body, "<h3>%s %s <span class=\"params\">%s</span></h3>\n", heading, of.variant, of.params);
    r->stem = kept_text(&r->pool, "%.80s-%.80s", of.case_name, of.variant);
    return (chart){.pool = &r->pool, .form = CHART_BARS, .subtitle = of.params, .x = bar_axis};
}

static void name_chart(chart *c, subject of, const char *kind, const char *title)
{
    c->kind = kind;
    c->title = kept_text(c->pool, "%s/%s: %s", of.case_name, of.variant, title);
}

static void add_bar(chart *c, const char *label, const char *note, series of, double seconds)
{
    chart_add_row(c, label, note);
    chart_add(c, (point){of, seconds, .high = seconds, .about = c->subtitle});
}

static void add_summary(chart *c, const json_t *list, const char *key, series of)
{
    for (size_t i = 0; i < LESSER(json_array_size(list), MOST_BARS); i++) {
        const json_t *item = json_array_get(list, i);
        double seconds = get_number(item, key), count = get_number(item, "count");
        const char *time = kept_text(c->pool, "%s", seconds_figure(seconds).text);
        add_bar(c, get_text(item, "name"), count > 1 ? kept_text(c->pool, "%s in %.0f", time, count) : time,
                of, seconds);
    }
}

static void write_trace_findings(report *r, const json_t *findings)
{
    if (!json_array_size(findings)) {
        html(r->body, "<p>The trace found nothing amiss.</p>\n");
        return;
    }
    html(r->body, "<ol>\n");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *item = json_array_get(findings, i);
        double lost = get_number(item, "lost_seconds");
        html(r->body, lost > 0 ? "<li>%s (<b>%s lost</b>)</li>\n" : "<li>%s</li>\n", get_text(item, "text"),
             seconds_figure(lost).text);
    }
    html(r->body, "</ol>\n");
}

static void show_timeline(report *r, const json_t *trace, const chart *named)
{
    const char *stem =
        json_array_size(json_object_get(trace, "events")) ? place_chart(r, named->kind, named->title) : NULL;
    if (stem)
        r->status = trace_write_timeline(trace, r->folder, stem);
}

static void write_trace(report *r, json_t *trace)
{
    subject of = {get_text(trace, "case"), get_text(trace, "variant"),
                  keep(&r->pool, params_as_text(json_object_get(trace, "params"), NULL))};
    chart work = open_record(r, of, "A trace of");
    lks_status analysed = json_object_get(trace, "summary") ? success() : trace_analyse(trace);
    if (analysed.code) {
        html(r->body, "<p class=\"notice\">%s</p>\n", analysed.message);
        return;
    }
    const json_t *summary = json_object_get(trace, "summary");
    bool on_gpu = field_is(trace, "backend", "cuda");
    work.no_key = true;
    chart stages = work;
    write_trace_findings(r, json_object_get(trace, "findings"));
    name_chart(&work, of, "timeline", "the timeline of one call");
    show_timeline(r, trace, &work);
    html(r->body, "<div class=\"charts\">");
    name_chart(&work, of, "trace-work", "kernels and copies");
    add_summary(&work, json_object_get(summary, "work"), "seconds",
                (series){.name = "on the device", .colour = 1});
    show_chart(r, &work);
    name_chart(&stages, of, "trace-stages", "stages");
    add_summary(&stages, json_object_get(summary, "stages"), on_gpu ? "device_seconds" : "host_seconds",
                (series){.name = on_gpu ? "on the device" : "on the host", .colour = 1});
    show_chart(r, &stages);
    html(r->body, "</div>\n");
}

static void add_mode(chart *c, const char *label, series of, double seconds, double first)
{
    add_bar(c, label,
            kept_text(c->pool, "%s; %s", seconds_figure(seconds).text, times_figure(first / seconds).text),
            of, seconds);
}

static void write_stream(report *r, const stream_result *stream)
{
    const mode_result *modes = stream->modes.at;
    double first = if_taken(modes[MODE_PAGEABLE].seconds), predicted = stream->predicted_gain;
    subject of = {stream->case_name, stream->variant, keep(&r->pool, values_text(&stream->params, NULL))};
    chart c = open_record(r, of, "Streaming through");
    name_chart(&c, of, "stream", "time of each item");
    c.remark = kept_text(&r->pool, "%" PRId64 " items at depth %" PRId64 ".", stream->items, stream->depth);
    if (predicted > 0)
        html(r->body, "<p>Gain from overlap: <b>%s</b> predicted, <b>%s</b> measured.</p>\n",
             times_figure(predicted).text, times_figure(if_taken(stream->measured_gain)).text);
    html(r->body, "<p class=\"faint\">%s</p>\n<div class=\"charts\">", or_empty(stream->finding));
    for (stream_mode mode = 0; mode < MODES; mode++) {
        const char *label = mode == MODE_PAGEABLE && !stream->gpus ? "one thread" : mode_word(mode);
        if (modes[mode].verdict == VERDICT_PASS && modes[mode].seconds > 0)
            add_mode(&c, label, (series){.name = "measured", .colour = 1}, modes[mode].seconds, first);
        else if (modes[mode].verdict)
            chart_add_row(&c, label, verdict_word(modes[mode].verdict));
        if (mode == MODE_OVERLAPPED && predicted > 0 && modes[MODE_PINNED].seconds > 0)
            add_mode(&c, "as predicted", (series){.name = "predicted", .colour = NEUTRAL_COLOUR},
                     modes[MODE_PINNED].seconds / predicted, first);
    }
    show_chart(r, &c);
    html(r->body, "</div>\n");
}

void write_traces(report *r, const case_results *s)
{
    EACH (run, *r->runs) {
        EACH (trace, run->traces)
            if (text_is(trace->case_name, s->name))
                write_trace(r, trace->fields);
        EACH (stream, run->streams)
            if (text_is(stream->case_name, s->name))
                write_stream(r, stream);
    }
}
