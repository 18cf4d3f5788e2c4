/* Results against the machine's ceilings. */
#include "compare/program/report/report.h"

#include "compare/records/review.h"

#include <math.h>

const axis roofline_axis = {
    .column = "roofline_share", .show = percent_figure, .scale = SCALE_LINEAR, .rule = 1};

double roofline_share(const entry *e)
{
    return timing_of(e)->roofline ? timing_of(e)->roofline->share : NAN;
}

static double intensity_of(const entry *e)
{
    return flop_rate(e) / byte_rate(e);
}

static bool is_under_a_roof(const chart *c, const entry *e)
{
    const roofline_place *place = timing_of(e)->roofline;
    return e->chosen && axis_can_show(&c->x, intensity_of(e)) && place && place->flops > 0 &&
           place->bandwidth > 0;
}

/* Roofs go by name, so variants that have the same ceilings share one. */
static void add_roof(chart *c, const entry *e, double least, double most)
{
    double bandwidth = timing_of(e)->roofline->bandwidth, flops = timing_of(e)->roofline->flops;
    series line = {kept_text(c->pool, "%s: %s, %s", text_is(e->result->backend, "cuda") ? "GPU" : "CPU",
                             bandwidth_figure(bandwidth).text, flops_figure(flops).text),
                   e->by->colour, e->by->source, .no_symbols = true};
    for (int i = 0; i < c->series_count; i++)
        if (text_is(c->series[i].name, line.name))
            return;
    const double corners[] = {least, flops / bandwidth, most};
    for (size_t i = 0; i < COUNT_OF(corners); i++)
        chart_add(c, (point){line, corners[i], fmin(flops, corners[i] * bandwidth), .about = ""});
}

void show_roofline(report *r, const case_results *s, const section *timed)
{
    chart c = {.pool = &r->pool,
               .kind = "roofline",
               .title = kept_text(&r->pool, "%s: roofline", s->name),
               .subtitle = timed->fixed,
               .remark = "The lines are measured ceilings. A ring marks a result above its own.",
               .x = {"flops_per_byte", "FLOPs for each byte", plain_figure, SCALE_LOG, 0, 0},
               .y = {.column = "flops_per_second", .show = flops_figure}};
    double least = INFINITY, most = 0;
    EACH (e, timed->entries) {
        if (!is_under_a_roof(&c, e))
            continue;
        double ridge = timing_of(e)->roofline->flops / timing_of(e)->roofline->bandwidth;
        least = fmin(least, fmin(intensity_of(e), ridge));
        most = fmax(most, fmax(intensity_of(e), ridge));
        point p = {series_for(e->by), intensity_of(e), flop_rate(e), .ringed = is_above_ceiling(e),
                   .about = e->problem};
        p.series.no_line = true;
        chart_add(&c, p);
    }
    EACH (e, timed->entries)
        if (is_under_a_roof(&c, e))
            add_roof(&c, e, least / 2, most * 2);
    show_chart(r, &c);
}

static void review_again(result *r, const ceilings *known)
{
    if (!r->timing)
        return;
    EACH (c, r->timing->cautions)
        free(c->text);
    r->timing->cautions.count = 0;
    review_result(r, known);
}

void lend_ceilings(run_list *runs)
{
    text_set machines = {0};
    const ceilings **latest = zeroed(runs->count, sizeof(const ceilings *));
    EACH (run, *runs)
        if (run_ceilings(run))
            latest[set_add(&machines, run->machine_name)] = run_ceilings(run);
    EACH (run, *runs) {
        int lender = set_find(&machines, run->machine_name);
        if (lender >= 0 && !run_ceilings(run))
            EACH (r, run->results)
                review_again(r, latest[lender]);
    }
    free(latest);
    set_free(&machines);
}

bool is_above_ceiling(const entry *e)
{
    EACH (c, timing_of(e)->cautions)
        if (c->kind == CAUTION_ABOVE_CEILING)
            return true;
    return false;
}
