/* The order of the page, and putting it together. */
#include "compare/program/report/report.h"

#include "common/embed.h"
#include "common/output_file.h"

#include <stdlib.h>
#include <string.h>

EMBED(page_template, "plots/page.html");

static const char body_mark[] = "<!-- body -->";

static void write_header(report *r)
{
    text_set machines = {0};
    html(r->body, "<header><h1>Lockstep report</h1>\n");
    EACH (run, *r->runs)
        if (set_add_new(&machines, run->machine_name))
            html(r->body, "<p class=\"faint\">%s</p>\n", run->machine_name);
    r->machine_count = machines.texts.count;
    html(r->body, "<nav>");
    for (int n = 0; n < r->cases.count; n++)
        html(r->body, "<a href=\"#case-%d\">%s</a> ", n + 1, r->cases.at[n].name);
    html(r->body, "<a href=\"#machine\">the machine</a></nav></header>\n");
    set_free(&machines);
}

static void write_section(report *r, const case_results *s, const section *timed, bool charted)
{
    const char *what = timed->axis ? kept_text(&r->pool, "Along %s", timed->axis)
                       : *problem_label(&r->pool, timed, timed->entries.at) ? "Single problems"
                                                                            : "One problem";
    html(r->body, "<h3>%s <span class=\"params\">%s</span></h3>\n", what, timed->fixed);
    if (timed->axis)
        write_crossovers(r, s, timed);
    if (charted) {
        html(r->body, "<div class=\"charts%s\">", timed->axis ? "" : " uneven");
        (timed->axis ? show_sweep : show_standings)(r, s, timed);
        show_roofline(r, s, timed);
        show_choices(r, s, timed);
        if (timed->axis)
            html(r->body,
                 "</div>\n<details><summary>At the largest size: what a first call and transfers cost"
                 "</summary><div class=\"charts uneven\">");
        show_overheads(r, s, timed);
        html(r->body, timed->axis ? "</div></details>\n" : "</div>\n");
    }
    write_figures(r, timed);
}

static void write_case(report *r, const case_results *s, bool all_charts)
{
    html(r->body, "<section id=\"case-%d\"><h2>%s</h2>\n", (int)(s - r->cases.at) + 1, s->name);
    for (int i = 0; s->source_count > 1 && i < s->source_count; i++)
        html(r->body, "<p class=\"faint\"><b>%s</b>: %s</p>\n", s->sources[i].label,
             s->sources[i].run->machine_name);
    write_findings(r, s);
    r->stem = kept_text(&r->pool, "%.80s", s->name);
    html(r->body, "<div class=\"charts\">");
    write_pictures(r, s);
    show_checked_errors(r, s);
    html(r->body, "</div>\n");
    for (int i = 0; i < s->section_count; i++) {
        if (i == MOST_CHARTED_SECTIONS && !all_charts)
            html(r->body,
                 "<p class=\"notice\">The other %d of this case's sweeps have tables only; "
                 "<code>--all-charts</code> draws them too.</p>\n",
                 s->section_count - i);
        r->stem = kept_text(&r->pool, "%.80s-%d", s->name, i + 1);
        write_section(r, s, &s->sections[i], all_charts || i < MOST_CHARTED_SECTIONS);
    }
    write_traces(r, s);
    html(r->body, "</section>\n");
}

static lks_status write_page(report *r, const char *path, const char *body, const lks_status *drawn)
{
    output_file file;
    TRY(output_open(&file, path));
    const char *mark = strstr(page_template, body_mark);
    fwrite(page_template, 1, mark - page_template, file.stream);
    if (drawn->code)
        html(file.stream,
             "<p class=\"notice\">%s. The charts' data and scripts are in the folder charts.</p>\n",
             drawn->message);
    long done = 0;
    for (const placed_chart *c = r->charts; c < r->charts + r->chart_count; done = c++->offset) {
        fwrite(body + done, 1, c->offset - done, file.stream);
        write_figure(r, c, file.stream);
    }
    fprintf(file.stream, "%s%s", body + done, mark + strlen(body_mark));
    return output_close(&file, success());
}

static lks_status finish(report *r, const char *folder, const char *body)
{
    TRY(r->status);
    lks_status drawn = draw_charts(r);
    const char *path = kept_text(&r->pool, "%s/index.html", folder);
    TRY(write_page(r, path, body, &drawn));
    if (drawn.code == LKS_ERROR_UNAVAILABLE)
        fprintf(stderr, "lockstep: %s\n", drawn.message);
    else if (drawn.code)
        return with_code(LKS_ERROR_UNAVAILABLE, drawn);
    printf(drawn.code ? "Wrote %s\n" : "Wrote %s, with %d chart%s\n", path, r->chart_count,
           plural(r->chart_count));
    return success();
}

lks_status write_report(run_list *runs, const char *folder, bool all_charts)
{
    char *body = NULL;
    size_t size = 0;
    report r = {.runs = runs, .body = must_have(open_memstream(&body, &size))};
    r.folder = kept_text(&r.pool, "%s/charts", folder);
    r.status = make_directories(r.folder);
    lend_ceilings(runs);
    r.cases = cases_open(&r.pool, runs);
    write_header(&r);
    write_verdicts(&r);
    EACH (s, r.cases)
        write_case(&r, s, all_charts);
    cases_close(&r.cases);
    write_machines(&r);
    lks_status status = fclose(r.body) ? out_of_memory("the page") : finish(&r, folder, body);
    set_free(&r.stems);
    pool_free(&r.pool);
    free(body);
    return status;
}
