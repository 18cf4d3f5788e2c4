/* A trace for people to read. */
#include "compare/program/trace/analysis.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 20, NAME_WIDTH = 44 };

/* Names come from plug-ins and from files, and must not steer the terminal. */
PRINTF_LIKE(2) static void say(FILE *out, const char *format, ...)
{
    char line[1400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(out, "%s\n", text_make_plain(line));
}

static figure extents(const json_t *list)
{
    figure f = {""};
    size_t rank = 3;
    while (rank > 1 && json_integer_value(json_array_get(list, rank - 1)) == 1)
        rank--;
    for (size_t axis = 0; axis < rank; axis++)
        snprintf(f.text + strlen(f.text), sizeof f.text - strlen(f.text), "%s%d", axis ? "x" : "",
                 (int)json_integer_value(json_array_get(list, axis)));
    return f;
}

static char *details_of_work(const json_t *row)
{
    if (!field_is(row, "kind", "kernel"))
        return text_of("%s at %s%s", bytes_at(row, "bytes").text,
                       scaled_figure(get_number(row, "bytes") / get_number(row, "seconds"), "B/s").text,
                       get_flag(row, "pageable") ? ", pageable" : "");
    char *text =
        text_of("grid %s, block %s, %" PRId64 " registers", extents(json_object_get(row, "grid")).text,
                extents(json_object_get(row, "block")).text, get_integer(row, "registers"));
    if (get_integer(row, "shared_bytes"))
        text_add(&text, ", %s shared", bytes_at(row, "shared_bytes").text);
    if (get_integer(row, "local_bytes"))
        text_add(&text, ", %s local", bytes_at(row, "local_bytes").text);
    if (isfinite(get_number(row, "occupancy")))
        text_add(&text, ", occupancy %.0f%%", 100 * get_number(row, "occupancy"));
    if (*get_text(row, "limit"))
        text_add(&text, " (%s)", get_text(row, "limit"));
    return text;
}

/* Takes `rest`. A long name gets a line to itself, since kernels differ in the ends of theirs. */
static void print_row(FILE *out, const char *name, const json_t *row, const char *time, double whole,
                      char *rest)
{
    bool fits = strlen(name) <= NAME_WIDTH;
    if (!fits)
        say(out, "  %.300s", name);
    say(out, "  %-*s %6" PRId64 " %10s %4.0f%%%s%s", NAME_WIDTH, fits ? name : "", get_integer(row, "count"),
        seconds_at(row, time).text, 100 * get_number(row, time) / whole, *rest ? "  " : "", rest);
    free(rest);
}

static void print_work(FILE *out, const json_t *row, double whole)
{
    char *name =
        text_of("%s%s%s", get_text(row, "stage"), *get_text(row, "stage") ? ": " : "", get_text(row, "name"));
    print_row(out, name, row, "seconds", whole, details_of_work(row));
    free(name);
}

static char *waiting_of(const json_t *row)
{
    return get_number(row, "waiting_seconds") > 0
               ? text_of("%s waiting for the GPU", seconds_at(row, "waiting_seconds").text)
               : text_of("%s", "");
}

static void print_call(FILE *out, const json_t *row, double whole)
{
    print_row(out, get_text(row, "name"), row, "seconds", whole, waiting_of(row));
}

static void print_device_stage(FILE *out, const json_t *row, double whole)
{
    char *waiting = waiting_of(row);
    print_row(
        out, get_text(row, "name"), row, "device_seconds", whole,
        text_of("%s on the host%s%s", seconds_at(row, "host_seconds").text, *waiting ? ", " : "", waiting));
    free(waiting);
}

static void print_host_stage(FILE *out, const json_t *row, double whole)
{
    print_row(out, get_text(row, "name"), row, "host_seconds", whole, text_of("%s", ""));
}

static void print_table(FILE *out, const json_t *summary, const char *key, const char *title,
                        void (*print)(FILE *, const json_t *, double))
{
    const json_t *rows = json_object_get(summary, key);
    if (json_array_size(rows))
        fprintf(out, "\n%-*s %6s %10s %5s\n", NAME_WIDTH + 2, title, "count", "time", "share");
    for (size_t i = 0; i < LESSER(json_array_size(rows), MOST_ROWS); i++)
        print(out, json_array_get(rows, i), get_number(summary, "seconds"));
    if (json_array_size(rows) > MOST_ROWS)
        fprintf(out, "  and %zu more, which -o FILE keeps\n", json_array_size(rows) - MOST_ROWS);
}

static void print_heading(FILE *out, const json_t *trace, const json_t *summary)
{
    const json_t *timed = json_object_get(trace, "timed"),
                 *gap = json_array_get(json_object_get(summary, "gaps"), 0);
    char *params = params_as_text(json_object_get(trace, "params"), NULL);
    say(out, "%s/%s %s", get_text(trace, "case"), get_text(trace, "variant"), params);
    free(params);
    fprintf(out, "One call takes %s traced", seconds_at(summary, "seconds").text);
    if (get_number(timed, "wall_seconds") > 0)
        fprintf(out, " and %s untraced; set-up takes %s, and the first call %s",
                seconds_at(timed, "wall_seconds").text, seconds_at(timed, "setup_seconds").text,
                seconds_at(timed, "first_call_seconds").text);
    fputs(".\n", out);
    if (isfinite(get_number(summary, "idle_share")))
        say(out, "The GPU is busy for %s in %" PRId64 " launch%s, and idle for %.0f%% of the call.",
            seconds_at(summary, "busy_seconds").text, get_integer(summary, "launches"),
            get_integer(summary, "launches") == 1 ? "" : "es", 100 * get_number(summary, "idle_share"));
    if (gap) {
        char *where = describe_gap(gap);
        say(out, "The largest gap is %s, %s.", seconds_at(gap, "seconds").text, where);
        free(where);
    }
    if (get_integer(trace, "lost_events"))
        say(out, "warning: %" PRId64 " events did not fit in the trace, so its figures are too low",
            get_integer(trace, "lost_events"));
}

static void print_trip(FILE *out, const char *title, const json_t *times)
{
    static const char *const keys[] = {"upload_seconds", "compute_seconds", "download_seconds",
                                       "end_to_end_seconds"};
    fprintf(out, "  %-40s", title);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        fprintf(out, " %10s", isfinite(get_number(times, keys[i])) ? seconds_at(times, keys[i]).text : "-");
    fputc('\n', out);
}

static void print_trips(FILE *out, const json_t *timed)
{
    if (!json_object_get(timed, "pageable"))
        return;
    fprintf(out, "\n%-42s %10s %10s %10s %10s\n", "From host memory and back", "upload", "compute",
            "download", "end to end");
    print_trip(out, "pinned", timed);
    print_trip(out, "pageable", json_object_get(timed, "pageable"));
    print_trip(out, "as a timer with no synchronisation reads", json_object_get(timed, "naive_timer"));
}

static void print_memory(FILE *out, const json_t *m, bool gpu)
{
    if (!gpu) {
        fprintf(out, "\nMemory peaks at %s: %s of buffers, and %s of its own.\n", bytes_at(m, "peak").text,
                bytes_at(m, "buffers").text, bytes_at(m, "host").text);
        return;
    }
    fprintf(out, "\nGPU memory peaks at %s: %s of buffers, %s held between calls, and %s more at the peak.\n",
            bytes_at(m, "peak").text, bytes_at(m, "buffers").text, bytes_at(m, "held").text,
            bytes_at(m, "temporary").text);
    fprintf(out, "The driver adds %s for code, pools and rounding, to the %s in use once CUDA had started.\n",
            bytes_at(m, "driver").text, bytes_at(m, "context").text);
    fprintf(out, "Host memory grows by %s, with %s pinned.\n", bytes_at(m, "host").text,
            bytes_at(m, "pinned").text);
}

static void print_findings(FILE *out, const json_t *findings)
{
    const json_t *finding;
    size_t i;
    fputs(json_array_size(findings) ? "\nFindings, by the time lost in each call\n" : "\nNo findings.\n",
          out);
    json_array_foreach (findings, i, finding)
        say(out, "  %9s  %s: %s",
            get_number(finding, "lost_seconds") > 0 ? seconds_at(finding, "lost_seconds").text : "-",
            get_text(finding, "kind"), get_text(finding, "text"));
}

void trace_print(FILE *out, const json_t *trace)
{
    const json_t *summary = json_object_get(trace, "summary");
    bool gpu = field_is(trace, "backend", "cuda");
    print_heading(out, trace, summary);
    print_table(out, summary, "work", "On the GPU", print_work);
    print_table(out, summary, "stages", gpu ? "Stages, by the GPU time that they queued" : "Stages",
                gpu ? print_device_stage : print_host_stage);
    print_table(out, summary, "calls", "CUDA calls on the host", print_call);
    print_trips(out, json_object_get(trace, "timed"));
    print_memory(out, json_object_get(summary, "memory"), gpu);
    print_findings(out, json_object_get(trace, "findings"));
}
