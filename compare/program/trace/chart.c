/* The timeline of one call: a lane for each depth of stages, each host thread, and each stream. */
#include "compare/program/trace/analysis.h"

#include "common/embed.h"
#include "common/output_file.h"
#include "compare/program/charts/gnuplot.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

EMBED(timeline_script, "plots/timeline.gp");

/* In the order of the script's legend. */
enum { STAGE, HOST_CALL, ALLOCATION, WAIT, KERNEL, COPY, FILL };
enum { MOST_LANES = 40, LETTERS_ACROSS = 135 };

typedef struct {
    const json_t *trace;
    timeline call;
    json_t *lanes, *threads; /* each one's number, by its name */
    double unit;             /* in nanoseconds */
} chart;

static int colour_of(const event *e)
{
    if (e->kind == EVENT_API)
        return HOST_CALL + (int)class_of_call(e);
    return is_device_work(e) ? KERNEL + (int)(e->kind - EVENT_KERNEL) : STAGE;
}

static int number_of(json_t *numbers, const char *name)
{
    if (!json_object_get(numbers, name))
        put(numbers, name, json_integer((json_int_t)json_object_size(numbers)));
    return (int)get_integer(numbers, name);
}

static int lane_of(chart *c, const event *e)
{
    char name[80], thread[32] = "";
    snprintf(name, sizeof name, "%" PRId64, e->thread);
    if (!is_device_work(e) && e->thread != c->call.phase.thread)
        snprintf(thread, sizeof thread, "thread %d: ", number_of(c->threads, name) + 1);
    if (is_device_work(e))
        snprintf(name, sizeof name, "stream %" PRId64 "%s", e->stream,
                 e->stream == c->call.stream ? " (given)" : "");
    else if (e->kind == EVENT_API)
        snprintf(name, sizeof name, "%sCUDA calls", thread);
    else
        snprintf(name, sizeof name, e->depth ? "%sstages, level %d" : "%sstages", thread, e->depth + 1);
    if (json_object_size(c->lanes) >= MOST_LANES && !json_object_get(c->lanes, name))
        return number_of(c->lanes, "others");
    return number_of(c->lanes, name);
}

/* A bar is labelled with as much of its name as fits. A quote would end the field. */
static void write_bar(FILE *out, int lane, const event *e, const chart *c)
{
    int room = (int)((double)length_of(e) / (double)GREATER(c->call.end, 1) * LETTERS_ACROSS) - 1;
    bool cut = (int)strlen(e->name) > room;
    char *label = text_make_plain(text_of("%.*s%s",
                                          !cut        ? room
                                          : room >= 6 ? room - 2
                                                      : 0,
                                          e->name, cut && room >= 6 ? ".." : ""));
    for (char *at = label; *at; at++)
        *at = *at == '"' || *at == '\\' ? '\'' : gnuplot_takes_for_markup(at) ? '?' : *at;
    fprintf(out, "%d,%.9g,%.9g,%d,\"%s\"\n", lane, (double)e->start / c->unit, (double)e->end / c->unit,
            colour_of(e), *label ? label : " ");
    free(label);
}

static void write_data(FILE *out, chart *c)
{
    fputs("lane,start,end,colour,label\n", out);
    event whole = {.name = "the variant's callback", .end = c->call.returned};
    write_bar(out, number_of(c->lanes, "host"), &whole, c);
    for (int group = 0; group < 3; group++)
        EACH_EVENT (e, &c->call)
            if (group == 2 ? is_device_work(e) : e->kind == (group ? EVENT_API : EVENT_STAGE))
                write_bar(out, lane_of(c, e), e, c);
}

static void set_text(FILE *out, const char *name, const char *text)
{
    char *quoted = gnuplot_string(text);
    fprintf(out, "%s = %s\n", name, quoted);
    free(quoted);
}

static void write_script(FILE *out, const chart *c, const char *stem)
{
    char *params = params_as_text(json_object_get(c->trace, "params"), NULL);
    char *title = text_of("%s/%s %.100s", get_text(c->trace, "case"), get_text(c->trace, "variant"), params);
    fputs("reset session\nset encoding utf8\n", out);
    set_text(out, "stem", stem);
    set_text(out, "heading", title);
    set_text(out, "unit", c->unit > 1e6 ? "s" : c->unit > 1e3 ? "ms" : "us");
    fprintf(out, "lanes = %zu\nspan = %.9e\ncolours = %d\nset ytics (", json_object_size(c->lanes),
            (double)GREATER(c->call.end, 1) / c->unit, field_is(c->trace, "backend", "cuda") ? FILL + 1 : 1);
    const char *name;
    json_t *lane;
    json_object_foreach (c->lanes, name, lane)
        fprintf(out, "%s'%s' %d", json_integer_value(lane) ? ", " : "", name, (int)json_integer_value(lane));
    fprintf(out, ")\n%s", timeline_script);
    free(params);
    free(title);
}

static lks_status write_file(chart *c, const char *folder, const char *stem, bool script)
{
    char *path = text_of("%s/%s.%s", folder, stem, script ? "gp" : "csv");
    output_file file;
    lks_status status = output_open(&file, path);
    free(path);
    TRY(status);
    if (script)
        write_script(file.stream, c, stem);
    else
        write_data(file.stream, c);
    return output_close(&file, success());
}

lks_status trace_write_timeline(const json_t *trace, const char *folder, const char *stem)
{
    chart c = {.trace = trace, .lanes = json_object(), .threads = json_object()};
    timeline_open(&c.call, trace, "call");
    c.unit = c.call.end >= 2000000000 ? 1e9 : c.call.end >= 2000000 ? 1e6 : 1e3;
    lks_status status = write_file(&c, folder, stem, false);
    if (!status.code)
        status = write_file(&c, folder, stem, true);
    timeline_close(&c.call);
    json_decref(c.lanes);
    json_decref(c.threads);
    return status;
}
