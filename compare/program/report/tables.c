/* A section's tables: where each variant starts to win, and every figure behind the charts. */
#include "compare/program/report/report.h"

#include <math.h>

static void write_crossover(report *r, const section *sweep, const crossover *c,
                            double (*gain)(const entry *))
{
    if (!c->last) {
        html(r->body, "<td>-</td>");
        return;
    }
    const char *from = !c->wins_from ? (c->ever_wins ? "loses at the largest size" : "loses at every size")
                       : c->wins_from == c->first ? "wins at every size"
                                                  : kept_text(&r->pool, "wins from %s",
                                                              problem_label(&r->pool, sweep, c->wins_from));
    html(r->body, "<td>%s<span class=\"faint\">; %s at %s</span></td>", from,
         times_figure(gain(c->last)).text, exact_figure(c->last->x).text);
}

void write_crossovers(report *r, const case_results *s, const section *sweep)
{
    crossover *in_place = find_crossovers(s, sweep, speed_up),
              *moved = find_crossovers(s, sweep, speed_up_with_transfers);
    bool opened = false;
    char *baseline = kept_text(&r->pool, "%s", baseline_label(s));
    for (char *bar; (bar = strchr(baseline, '|'));) /* it would part the headings */
        *bar = ' ';
    for (int i = 0; i < s->variant_count; i++) {
        if (!in_place[i].last)
            continue;
        if (!opened)
            html_table(r->body, kept_text(&r->pool, "Against %s|Data in place|With transfers", baseline));
        opened = true;
        html(r->body, "<tr class=\"crossover\"><td>%s</td>", s->variants[i].label);
        write_crossover(r, sweep, &in_place[i], speed_up);
        write_crossover(r, sweep, &moved[i], speed_up_with_transfers);
        html(r->body, "</tr>\n");
    }
    if (opened)
        html_table_end(r->body);
    free(in_place);
    free(moved);
}

static void write_timed_cells(report *r, const entry *e)
{
    const timing *t = timing_of(e);
    double flops = flop_rate(e);
    const figure cells[] = {seconds_figure(seconds_of(e)),
                            seconds_figure(if_taken(t->kernel_seconds)),
                            percent_figure(round(1000 * t->uncertainty) / 1000),
                            flops > 0 ? flops_figure(flops) : bandwidth_figure(byte_rate(e)),
                            seconds_figure(if_taken(t->wall_seconds)),
                            seconds_figure(if_taken(t->pinned.end_to_end_seconds)),
                            times_figure(speed_up(e)),
                            times_figure(speed_up_with_transfers(e)),
                            times_figure(speed_up_over_peer(e)),
                            percent_figure(roofline_share(e)),
                            percent_figure(error_share(e))};
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        html(r->body, "<td class=\"n\">%s</td>", cells[i].text);
    html(r->body, "<td>%s%s%s%s</td>", stopwatch_word(t->stopwatch),
         t->cache == CACHE_WARM ? ", warm cache" : "",
         e->chosen && e->result->tuning.count ? ", the fastest that passes" : "",
         e->tuning_fails ? ", wrong elsewhere" : "");
}

void write_figures(report *r, const section *timed)
{
    html(r->body, "<details class=\"figures\"><summary>The figures</summary>\n");
    html_table(r->body, "Problem|Variant|>Time|>Kernels|>±|>Throughput|>Wall|>End to end|>Speed-up|>With "
                        "transfers|>Over peer|>Roofline|>Error|Timing");
    for (entries rest = timed->entries, problem; (problem = next_problem(&rest)).count;) {
        const char *label = problem_label(&r->pool, timed, problem.at);
        html(r->body, "<tbody>");
        EACH (e, problem) {
            if (!e->by->passed && !e->by->wrong)
                continue;
            html(r->body, "<tr><td>%s</td><td>%s %s</td>", label, e->by->label, tuning_of(&r->pool, e));
            if (has_time(e->result))
                write_timed_cells(r, e);
            else
                html(r->body, "<td colspan=\"12\" class=\"prose\">%s: %s</td>",
                     verdict_word(e->result->verdict), or_empty(e->result->reason));
            html(r->body, "</tr>\n");
            label = "";
        }
        html(r->body, "</tbody>");
    }
    html_table_end(r->body);
    html(r->body, "</details>\n");
}
