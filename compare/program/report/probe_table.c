#include "compare/program/report/probe_table.h"

#include <math.h>

typedef struct {
    const char *key, *title;
    const char *unit; /* "" for a count, and "s" for a time */
} column;

static figure shown(double value, const char *unit)
{
    figure count = {"-"};
    if (!isfinite(value))
        return count;
    if (*unit)
        return text_is(unit, "s") ? seconds_figure(value) : scaled_figure(value, unit);
    snprintf(count.text, sizeof count.text, "%.0f", value);
    return count;
}

static figure rate_at(const json_t *object, const char *key)
{
    return shown(get_number(object, key), "B/s");
}

static void print_table(FILE *out, const char *title, const json_t *rows, const column *columns)
{
    fprintf(out, "\n%s\n", title);
    for (size_t i = 0; i <= json_array_size(rows); i++) {
        for (const column *c = columns; c->key; c++)
            fprintf(out, "%*s", c == columns ? 10 : 15,
                    i ? shown(get_number(json_array_get(rows, i - 1), c->key), c->unit).text : c->title);
        fputc('\n', out);
    }
}

static const json_t *last_of(const json_t *rows)
{
    return json_array_get(rows, json_array_size(rows) - 1);
}

/* The first row whose figure reaches a share of the best. */
static const json_t *first_to_reach(const json_t *rows, const char *key, double share)
{
    double best = 0;
    const json_t *row;
    size_t i;
    json_array_foreach (rows, i, row)
        best = fmax(best, get_number(row, key));
    json_array_foreach (rows, i, row)
        if (get_number(row, key) >= share * best)
            return row;
    return NULL;
}

static void print_host(FILE *out, const machine *m, const json_t *rows)
{
    static const column columns[] = {{"threads", "threads", ""},  {"read", "read", "B/s"},
                                     {"write", "write", "B/s"},   {"copy", "copy", "B/s"},
                                     {"update", "update", "B/s"}, {"f32", "f32", "FLOP/s"},
                                     {"f64", "f64", "FLOP/s"},    {NULL, NULL, NULL}};
    print_table(out, or_empty(m->cpu.name), rows, columns);
    const json_t *one = json_array_get(rows, 0), *all = last_of(rows),
                 *enough = first_to_reach(rows, "read", 0.9);
    if (all == one)
        return;
    fprintf(out, "%.0f threads read %.1f times as fast as one, and compute %.1f times as fast.\n",
            get_number(all, "threads"), get_number(all, "read") / get_number(one, "read"),
            get_number(all, "f32") / get_number(one, "f32"));
    if (enough != all)
        fprintf(out, "Work that is bound by memory stops scaling at %.0f thread%s, with %s.\n",
                get_number(enough, "threads"), plural(get_integer(enough, "threads")),
                rate_at(enough, "read").text);
}

static void print_rates(FILE *out, const char *title, const json_t *rates, const char *unit)
{
    const char *name, *separator = "";
    json_t *rate;
    fprintf(out, "  %-16s", title);
    json_object_foreach ((json_t *)rates, name, rate) {
        fprintf(out, "%s%s %s", separator, name, shown(json_number_value(rate), unit).text);
        separator = ", ";
    }
    fputc('\n', out);
}

static void print_transfers(FILE *out, const json_t *cuda)
{
    static const column columns[] = {{"bytes", "size", "B"},
                                     {"upload", "pinned up", "B/s"},
                                     {"download", "pinned down", "B/s"},
                                     {"pageable_upload", "pageable up", "B/s"},
                                     {"pageable_download", "pageable down", "B/s"},
                                     {NULL, NULL, NULL}};
    const json_t *rows = json_object_get(cuda, "transfers"), *large = last_of(rows),
                 *small = json_array_get(rows, 0);
    print_table(out, "Transfers, each with its wait", rows, columns);
    fprintf(
        out,
        "Pinning gains %.1f times up and %.1f times down. The smallest copy takes %s; half speed needs %s.\n",
        get_number(large, "upload") / get_number(large, "pageable_upload"),
        get_number(large, "download") / get_number(large, "pageable_download"),
        shown(get_number(small, "bytes") / get_number(small, "upload"), "s").text,
        shown(get_number(first_to_reach(rows, "upload", 0.5), "bytes"), "B").text);
    const json_t *link = json_array_get(json_object_get(cuda, "links"), 0);
    fprintf(out, "With %.0f copy engine%s, both ways at once carry %s: %.1f times one way.\n",
            get_number(cuda, "copy_engines"), plural(get_integer(cuda, "copy_engines")),
            rate_at(cuda, "both_ways").text,
            get_number(cuda, "both_ways") / fmax(get_number(link, "upload"), get_number(link, "download")));
}

static void print_sharing(FILE *out, const json_t *cuda, const char *way)
{
    const json_t *links = json_object_get(cuda, "links"), *all = json_object_get(cuda, "all_links");
    double sum = 0;
    for (size_t i = 0; i < json_array_size(links); i++)
        sum += get_number(json_array_get(links, i), way);
    if (json_array_size(links) > 1)
        fprintf(out, "%zu GPUs at once %s %s, %.0f%% of the %s that they reach one by one%s.\n",
                json_array_size(links), way, rate_at(all, way).text, 100 * get_number(all, way) / sum,
                shown(sum, "B/s").text,
                get_number(all, way) < 0.8 * sum ? ": they share a link, or the host's memory" : "");
}

static void print_launches(FILE *out, const json_t *cuda)
{
    static const column by_threads[] = {{"threads", "threads", ""},
                                        {"stream_seconds", "in a stream", "s"},
                                        {"graph_seconds", "in a graph", "s"},
                                        {NULL, NULL, NULL}};
    static const column by_gpus[] = {{"gpus", "GPUs", ""},
                                     {"stream_seconds", "in a stream", "s"},
                                     {"graph_seconds", "in a graph", "s"},
                                     {"start_seconds", "to start CUDA", "s"},
                                     {NULL, NULL, NULL}};
    const json_t *rows = json_object_get(cuda, "launches"), *one = json_array_get(rows, 0),
                 *all = last_of(rows);
    print_table(out, "An empty launch, as each host thread sees it", rows, by_threads);
    double gain =
        get_number(all, "threads") * get_number(one, "stream_seconds") / get_number(all, "stream_seconds");
    if (all != one)
        fprintf(out, "%.0f threads together launch %.1f times as fast as one%s.\n",
                get_number(all, "threads"), gain,
                gain < 0.5 * get_number(all, "threads")
                    ? ", so work that is bound by launches does not scale with threads"
                    : "");
    print_table(out, "An empty launch, by the number of visible GPUs", json_object_get(cuda, "visible"),
                by_gpus);
}

void print_probe(FILE *out, const machine *m, const json_t *probe)
{
    const json_t *cuda = json_object_get(probe, "cuda");
    print_host(out, m, json_object_get(probe, "host"));
    if (!cuda) {
        fprintf(out, "\nThe GPU is skipped (%s).\n", or_empty(m->no_gpu));
        return;
    }
    fprintf(out, "\n%s\n", m->gpu ? m->gpu->name : "");
    print_rates(out, "memory", json_object_get(cuda, "memory"), "B/s");
    print_rates(out, "multiply-add", json_object_get(cuda, "multiply_add"), "FLOP/s");
    print_rates(out, "cuBLAS products", json_object_get(cuda, "products"), "FLOP/s");
    print_rates(out, "cuBLAS integers", json_object_get(cuda, "integer_products"), "OP/s");
    print_transfers(out, cuda);
    print_sharing(out, cuda, "upload");
    print_sharing(out, cuda, "download");
    print_launches(out, cuda);
}
