/* Where the time goes: what `lockstep trace` and `lockstep stream` recorded. */
#include "compare/program/report/report.h"

#include "compare/program/trace/analysis.h"

#include <math.h>

enum { MOST_BARS = 12 };

/* Writes the heading, and starts a chart of bars. */
static chart open_record(report *r, const json_t *record, const char *heading)
{
    const char *params = keep(&r->pool, params_as_text(json_object_get(record, "params"), NULL));
    html(r->body, "<h3>%s %s <span class=\"params\">%s</span></h3>\n", heading, get_text(record, "variant"),
         params);
    r->stem = kept_text(&r->pool, "%.80s-%.80s", get_text(record, "case"), get_text(record, "variant"));
    return (chart){.pool = &r->pool, .form = CHART_BARS, .subtitle = params, .x = bar_axis};
}

static void name_chart(chart *c, const json_t *record, const char *kind, const char *title)
{
    c->kind = kind;
    c->title = kept_text(c->pool, "%s/%s: %s", get_text(record, "case"), get_text(record, "variant"), title);
}

static void add_bar(chart *c, const char *label, const char *note, series of, double seconds)
{
    chart_add_row(c, label, note);
    chart_add(c, (point){of, seconds, .high = seconds, .about = c->subtitle});
}

static void add_summary(chart *c, const json_t *list, const char *field, series of)
{
    for (size_t i = 0; i < LESSER(json_array_size(list), MOST_BARS); i++) {
        const json_t *item = json_array_get(list, i);
        double seconds = get_number(item, field), count = get_number(item, "count");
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
        const json_t *finding = json_array_get(findings, i);
        double lost = get_number(finding, "lost_seconds");
        html(r->body, lost > 0 ? "<li>%s (<b>%s lost</b>)</li>\n" : "<li>%s</li>\n",
             get_text(finding, "text"), seconds_figure(lost).text);
    }
    html(r->body, "</ol>\n");
}

static void write_trace(report *r, json_t *trace)
{
    chart work = open_record(r, trace, "A trace of");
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
    html(r->body, "<div class=\"charts\">");
    name_chart(&work, trace, "trace-work", "kernels and copies");
    add_summary(&work, json_object_get(summary, "work"), "seconds",
                (series){.name = "on the device", .colour = 1});
    show_chart(r, &work);
    name_chart(&stages, trace, "trace-stages", "stages");
    add_summary(&stages, json_object_get(summary, "stages"), on_gpu ? "device_seconds" : "host_seconds",
                (series){.name = on_gpu ? "on the device" : "on the host", .colour = 1});
    show_chart(r, &stages);
    html(r->body, "</div>\n");
}

static void write_stream(report *r, const json_t *stream)
{
    json_t *modes = json_object_get(stream, "modes"), *mode;
    double first = get_number(json_object_get(modes, "pageable"), "seconds"),
           predicted = get_number(stream, "predicted_gain");
    chart c = open_record(r, stream, "Streaming through");
    name_chart(&c, stream, "stream", "time of each item");
    c.remark = kept_text(&r->pool, "%g items at depth %g.", get_number(stream, "items"),
                         get_number(stream, "depth"));
    if (predicted > 0)
        html(r->body, "<p>Gain from overlap: <b>%s</b> predicted, <b>%s</b> measured.</p>\n",
             times_figure(predicted).text, times_figure(get_number(stream, "measured_gain")).text);
    html(r->body, "<p class=\"faint\">%s</p>\n<div class=\"charts\">", get_text(stream, "finding"));
    const char *name;
    json_object_foreach (modes, name, mode) {
        double seconds = field_is(mode, "verdict", "pass") ? get_number(mode, "seconds") : NAN;
        const char *note =
            kept_text(&r->pool, "%s; %s", seconds_figure(seconds).text, times_figure(first / seconds).text);
        const char *label = text_is(name, "pageable") && !get_integer(stream, "gpus") ? "one thread" : name;
        add_bar(&c, label, seconds > 0 ? note : get_text(mode, "verdict"),
                (series){.name = "measured", .colour = 1}, seconds);
        seconds = get_number(json_object_get(modes, "pinned"), "seconds") / predicted;
        if (text_is(name, "overlapped") && seconds > 0)
            add_bar(&c, "as predicted",
                    kept_text(&r->pool, "%s; %s", seconds_figure(seconds).text,
                              times_figure(first / seconds).text),
                    (series){.name = "predicted", .colour = NEUTRAL_COLOUR}, seconds);
    }
    show_chart(r, &c);
    html(r->body, "</div>\n");
}

void write_traces(report *r, const case_results *s)
{
    json_t *run, *record;
    size_t i, j;
    json_array_foreach (r->runs, i, run) {
        json_array_foreach (run_records(run, "trace"), j, record)
            if (field_is(record, "case", s->name))
                write_trace(r, record);
        json_array_foreach (run_records(run, "stream"), j, record)
            if (field_is(record, "case", s->name))
                write_stream(r, record);
    }
}

void add_stream_verdicts(json_t *run)
{
    json_t *stream, *mode;
    const char *name;
    size_t i;
    json_array_foreach (run_records(run, "stream"), i, stream) {
        json_t *result = json_pack("{ss ss ss so ss}", "type", "stream", "case", get_text(stream, "case"),
                                   "variant", get_text(stream, "variant"), "params",
                                   json_incref(object_at(stream, "params")), "verdict", "skip");
        json_object_foreach (json_object_get(stream, "modes"), name, mode)
            if (!result_is_wrong(result) && (result_is_wrong(mode) || field_is(mode, "verdict", "pass"))) {
                put(result, "verdict", json_string(get_text(mode, "verdict")));
                put(result, "reason", json_text("streamed (%s): %s", name, get_text(mode, "reason")));
            }
        push(list_at(object_at(run, "records"), "result"), result);
    }
}
