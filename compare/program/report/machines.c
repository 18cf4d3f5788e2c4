/* The end of the page: each machine, and the commands that ran on it. */
#include "compare/program/report/report.h"

#include <inttypes.h>

/* Each of these adds a part to a description, unless its value is missing. */
static void add_word(char **text, const char *before, const char *word, const char *after)
{
    if (*or_empty(word))
        text_join(text, ", ", "%s%s%s", before, word, after);
}

static void add_count(char **text, const char *before, int64_t count, const char *after)
{
    add_word(text, before, count ? exact_figure((double)count).text : "", after);
}

static void add_bytes(char **text, int64_t bytes, const char *after)
{
    add_word(text, "", bytes ? scaled_figure((double)bytes, "B").text : "", after);
}

/* Takes the description over. */
static void write_term(FILE *out, const char *term, char **text)
{
    html_term(out, term, *text);
    free(*text);
    *text = NULL;
}

static void describe_gpu(char **text, const gpu_info *gpu)
{
    add_word(text, "", gpu->name, "");
    add_count(text, "", gpu->count, " visible");
    add_word(text, "compute capability ", gpu->capability, "");
    add_count(text, "", gpu->sms, " SMs");
    add_count(text, "", gpu->clock_mhz, " MHz");
    add_bytes(text, gpu->memory_bytes, " of memory");
    add_count(text, "memory clock ", gpu->memory_clock_mhz, " MHz");
    add_count(text, "", gpu->bus_bits, "-bit bus");
    add_bytes(text, gpu->l2_bytes, " of L2");
}

/* Markup, as a new string. */
static char *facts_of(const run_start *start)
{
    const machine *m = &start->machine;
    char *facts = NULL, *text = NULL;
    size_t size = 0;
    FILE *out = must_have(open_memstream(&facts, &size));
    if (m->gpu)
        describe_gpu(&text, m->gpu);
    else
        add_word(&text, "", m->no_gpu, "");
    write_term(out, "GPU", &text);
    html_term(out, "CUDA driver", m->driver);
    add_word(&text, "", m->cpu.name, "");
    add_count(&text, "", m->cpu.cores, " cores");
    add_count(&text, "", m->cpu.threads, " threads");
    add_word(&text, "affinity ", m->cpu.affinity, "");
    write_term(out, "CPU", &text);
    add_word(&text, "", m->openblas.kernel, " kernel");
    add_word(&text, "", m->openblas.threading, "");
    add_count(&text, "", m->openblas.threads, " threads");
    write_term(out, "OpenBLAS", &text);
    add_word(&text, "", start->version, "");
    add_word(&text, "compiler ", m->compiler, "");
    add_word(&text, "", m->flags, "");
    write_term(out, "Lockstep", &text);
    text = values_text(&m->libraries, NULL);
    write_term(out, "Libraries", &text);
    fclose(out);
    return must_have(facts);
}

static void write_roof(FILE *out, const char *term, const roof *over)
{
    if (!over)
        return;
    char *text = text_of("memory %s", bandwidth_figure(over->bandwidth).text);
    EACH (rate, over->flops)
        text_add(&text, ", %s %s", rate->name, flops_figure(rate->number).text);
    if (over->upload > 0)
        text_add(&text, ", upload %s, download %s", bandwidth_figure(over->upload).text,
                 bandwidth_figure(over->download).text);
    write_term(out, term, &text);
}

static void write_run(report *r, const recorded_run *run)
{
    char *when = text_of("%s", or_empty(run->start.date));
    if (run->start.command)
        text_join(&when, ", ", "seed %" PRId64, run->start.seed);
    int shards = run->shards.texts.count;
    html(r->body, "<dt>%s</dt><dd><code>%s</code> <span class=\"faint\">%s", run->file,
         or_empty(run->start.command), when);
    html(r->body, shards ? ", merged from %d shards</span></dd>\n" : "</span></dd>\n", shards);
    free(when);
}

void write_machines(report *r)
{
    text_set machines = {0};
    int *ran_on = keep(&r->pool, zeroed(r->runs->count, sizeof *ran_on));
    for (int i = 0; i < r->runs->count; i++)
        ran_on[i] = set_add(&machines, keep(&r->pool, facts_of(&r->runs->at[i].start)));
    html(r->body, "<section id=\"machine\"><h2>The machine</h2>\n");
    for (int m = 0; m < machines.texts.count; m++) {
        fprintf(r->body, "<dl class=\"machine\">\n%s", machines.texts.at[m]);
        const ceilings *probed = NULL;
        for (int i = 0; i < r->runs->count; i++)
            if (ran_on[i] == m && run_ceilings(&r->runs->at[i]))
                probed = run_ceilings(&r->runs->at[i]);
        write_roof(r->body, "GPU ceilings", roof_of(probed, "cuda"));
        write_roof(r->body, "CPU ceilings", roof_of(probed, "host"));
        for (int i = 0; i < r->runs->count; i++)
            if (ran_on[i] == m)
                write_run(r, &r->runs->at[i]);
        html(r->body, "</dl>\n");
    }
    html(r->body, "</section>\n");
    set_free(&machines);
}
