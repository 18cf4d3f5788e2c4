/* A section's tables: where each variant starts to win, and every figure behind the charts. */
#include "compare/program/report/report.h"

#include <math.h>

static void write_crossover(report *r, const section *sweep, const variant_results *by,
                            double (*gain)(const entry *))
{
    const entry *first = NULL, *last = NULL, *wins = crossover(sweep, by, gain);
    bool ever = false;
    EACH_ENTRY (e, sweep->entries)
        if (e->by == by && !isnan(gain(e))) {
            first = first ? first : e;
            last = e;
            ever = ever || gain(e) > 1;
        }
    if (!last) {
        html(r->body, "<td>-</td>");
        return;
    }
    const char *from = !wins ? (ever ? "loses at the largest size" : "loses at every size")
                       : wins == first
                           ? "wins at every size"
                           : kept_text(&r->pool, "wins from %s", problem_label(&r->pool, sweep, wins));
    html(r->body, "<td>%s<span class=\"faint\">; %s at %s</span></td>", from, times_figure(gain(last)).text,
         exact_figure(last->x).text);
}

void write_crossovers(report *r, const case_results *s, const section *sweep)
{
    bool opened = false;
    for (const variant_results *by = s->variants; by < s->variants + s->variant_count; by++) {
        bool compared = false;
        EACH_ENTRY (e, sweep->entries)
            compared = compared || (e->by == by && !isnan(speed_up(e)));
        if (!compared)
            continue;
        if (!opened)
            html_table(r->body, "Against the reference|Data in place|With transfers");
        opened = true;
        html(r->body, "<tr class=\"crossover\"><td>%s</td>", by->label);
        write_crossover(r, sweep, by, speed_up);
        write_crossover(r, sweep, by, speed_up_with_transfers);
        html(r->body, "</tr>\n");
    }
    if (opened)
        html_table_end(r->body);
}

static void write_timed_cells(report *r, const entry *e)
{
    double flops = flop_rate(e);
    const figure cells[] = {seconds_figure(seconds_of(e)),
                            percent_figure(round(1000 * get_number(e->result, "uncertainty")) / 1000),
                            flops > 0 ? flops_figure(flops) : bandwidth_figure(byte_rate(e)),
                            seconds_figure(get_number(e->result, "wall_seconds")),
                            seconds_figure(get_number(e->result, "end_to_end_seconds")),
                            times_figure(speed_up(e)),
                            times_figure(speed_up_with_transfers(e)),
                            percent_figure(roofline_share(e)),
                            percent_figure(error_share(e))};
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        html(r->body, "<td class=\"n\">%s</td>", cells[i].text);
    html(r->body, "<td>%s%s%s%s</td>", get_text(e->result, "timing"),
         field_is(e->result, "cache", "warm") ? ", warm cache" : "",
         e->chosen && *tuning_of(&r->pool, e) ? ", the fastest that passes" : "",
         tuning_fails(e) ? ", wrong elsewhere" : "");
}

void write_figures(report *r, const section *timed)
{
    html(r->body, "<details class=\"figures\"><summary>The figures</summary>\n");
    html_table(r->body, "Problem|Variant|>Time|>±|>Throughput|>Wall|>End to end|>Speed-up|>With "
                        "transfers|>Roofline|>Error|Timing");
    for (entries rest = timed->entries, problem; (problem = next_problem(&rest)).count;) {
        const char *label = problem_label(&r->pool, timed, problem.at);
        html(r->body, "<tbody>");
        EACH_ENTRY (e, problem) {
            if (!e->by->passed && !e->by->wrong)
                continue;
            html(r->body, "<tr><td>%s</td><td>%s %s</td>", label, e->by->label, tuning_of(&r->pool, e));
            if (result_is_timed(e->result))
                write_timed_cells(r, e);
            else
                html(r->body, "<td colspan=\"10\" class=\"prose\">%s: %s</td>",
                     get_text(e->result, "verdict"), get_text(e->result, "reason"));
            html(r->body, "</tr>\n");
            label = "";
        }
        html(r->body, "</tbody>");
    }
    html_table_end(r->body);
    html(r->body, "</details>\n");
}
