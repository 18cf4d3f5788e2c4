/* The end of the page: each machine, and the commands that ran on it. */
#include "compare/program/report/report.h"

#include <string.h>

/* Fills a pattern such as "{name}|{sms} SMs" from an object, leaving out the parts whose field it lacks. */
static const char *describe(report *r, const json_t *facts, const char *pattern)
{
    char *text = text_of("%s", ""), *rest = kept_text(&r->pool, "%s", pattern);
    for (char *after; (after = strsep(&rest, "|"));) {
        const char *before = strsep(&after, "{"), *field = strsep(&after, "}");
        const json_t *value = json_object_get(facts, field);
        figure bytes = scaled_figure(json_number_value(value), "B");
        const char *shown =
            text_ends_with(field, "_bytes") ? bytes.text : keep(&r->pool, value_as_text(value));
        if (value && !json_is_null(value) && *shown)
            text_join(&text, ", ", "%s%s%s", before, shown, after);
    }
    return keep(&r->pool, text);
}

static json_t *facts_of(report *r, const json_t *about)
{
    static const struct {
        const char *term, *object, *pattern; /* no object: the run record itself */
    } lines[] = {{"GPU", NULL, "{no_gpu}"},
                 {"GPU", "gpu",
                  "{name}|{count} visible|compute capability {capability}|{sms} SMs|{clock_mhz} "
                  "MHz|{memory_bytes} of memory|"
                  "memory clock {memory_clock_mhz} MHz|{bus_bits}-bit bus|{l2_bytes} of L2"},
                 {"CUDA driver", NULL, "{driver}"},
                 {"CPU", "cpu", "{name}|{cores} cores|{threads} threads|affinity {affinity}"},
                 {"OpenBLAS", "openblas", "{kernel} kernel|{threading}|{threads} threads"},
                 {"Lockstep", NULL, "{version}|compiler {compiler}|{flags}"}};
    json_t *facts = json_object();
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        const char *text =
            describe(r, lines[i].object ? json_object_get(about, lines[i].object) : about, lines[i].pattern);
        if (*text)
            put(facts, lines[i].term, json_string(text));
    }
    put(facts, "Libraries",
        json_string(keep(&r->pool, params_as_text(json_object_get(about, "libraries"), NULL))));
    return facts;
}

static void write_ceilings(report *r, const json_t *run)
{
    const json_t *ceilings = run_ceilings(run);
    for (int on_gpu = 1; on_gpu >= 0; on_gpu--) {
        const json_t *roof = json_object_get(ceilings, on_gpu ? "cuda" : "host");
        char *text = text_of("memory %s", bandwidth_figure(get_number(roof, "bandwidth")).text);
        const char *type;
        json_t *rate;
        json_object_foreach (json_object_get(roof, "flops"), type, rate)
            text_add(&text, ", %s %s", type, flops_figure(json_number_value(rate)).text);
        if (get_number(roof, "upload") > 0)
            text_add(&text, ", upload %s, download %s", bandwidth_figure(get_number(roof, "upload")).text,
                     bandwidth_figure(get_number(roof, "download")).text);
        keep(&r->pool, text);
        html_term(r->body, on_gpu ? "GPU ceilings" : "CPU ceilings", roof ? text : "");
    }
}

static void write_run(report *r, const json_t *run)
{

    const json_t *about = json_object_get(run, "about");
    int shards = (int)json_object_size(json_object_get(run, "shards"));
    html(r->body, "<dt>%s</dt><dd><code>%s</code> <span class=\"faint\">%s", get_text(run, "file"),
         get_text(about, "command"), describe(r, about, "{date}|seed {seed}"));
    html(r->body, shards ? ", merged from %d shards</span></dd>\n" : "</span></dd>\n", shards);
}

void write_machines(report *r)
{
    json_t *machines = json_array(), *run, *facts, *value;
    size_t i, j;
    json_array_foreach (r->runs, i, run)
        push(machines, facts_of(r, json_object_get(run, "about")));
    html(r->body, "<section id=\"machine\"><h2>The machine</h2>\n");
    json_array_foreach (machines, i, facts) {
        for (j = 0; j < i && !json_equal(json_array_get(machines, j), facts);)
            j++;
        if (j < i)
            continue;
        const char *name;
        html(r->body, "<dl class=\"machine\">\n");
        json_object_foreach (facts, name, value)
            html_term(r->body, name, json_string_value(value));
        const json_t *probed = NULL;
        json_array_foreach (r->runs, j, run)
            probed = json_equal(json_array_get(machines, j), facts) && run_ceilings(run) ? run : probed;
        write_ceilings(r, probed);
        json_array_foreach (r->runs, j, run)
            if (json_equal(json_array_get(machines, j), facts))
                write_run(r, run);
        html(r->body, "</dl>\n");
    }
    html(r->body, "</section>\n");
    json_decref(machines);
}
