/* Results against the machine's ceilings. */
#include "compare/program/report/report.h"

#include "compare/records/json_review.h"

#include <math.h>

const axis roofline_axis = {
    .column = "roofline_share", .show = percent_figure, .scale = SCALE_LINEAR, .rule = 1};

static const json_t *roof_of(const entry *e)
{
    return json_object_get(e->result, "roofline");
}

double roofline_share(const entry *e)
{
    return get_number(roof_of(e), "share");
}

static double intensity_of(const entry *e)
{
    return flop_rate(e) / byte_rate(e);
}

static bool is_under_a_roof(const chart *c, const entry *e)
{
    return e->chosen && axis_can_show(&c->x, intensity_of(e)) && get_number(roof_of(e), "flops") > 0 &&
           get_number(roof_of(e), "bandwidth") > 0;
}

/* Roofs go by name, so variants that have the same ceilings share one. */
static void add_roof(chart *c, const entry *e, double least, double most)
{
    double bandwidth = get_number(roof_of(e), "bandwidth"), flops = get_number(roof_of(e), "flops");
    series roof = {kept_text(c->pool, "%s: %s, %s", field_is(e->result, "backend", "cuda") ? "GPU" : "CPU",
                             bandwidth_figure(bandwidth).text, flops_figure(flops).text),
                   e->by->colour, e->by->source, .no_symbols = true};
    for (int i = 0; i < c->series_count; i++)
        if (text_is(c->series[i].name, roof.name))
            return;
    const double corners[] = {least, flops / bandwidth, most};
    for (size_t i = 0; i < COUNT_OF(corners); i++)
        chart_add(c, (point){roof, corners[i], fmin(flops, corners[i] * bandwidth), .about = ""});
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
    EACH_ENTRY (e, timed->entries) {
        if (!is_under_a_roof(&c, e))
            continue;
        double ridge = get_number(roof_of(e), "flops") / get_number(roof_of(e), "bandwidth");
        least = fmin(least, fmin(intensity_of(e), ridge));
        most = fmax(most, fmax(intensity_of(e), ridge));
        point p = {series_for(e->by), intensity_of(e), flop_rate(e), .ringed = is_above_ceiling(e),
                   .about = e->problem};
        p.series.no_line = true;
        chart_add(&c, p);
    }
    EACH_ENTRY (e, timed->entries)
        if (is_under_a_roof(&c, e))
            add_roof(&c, e, least / 2, most * 2);
    show_chart(r, &c);
}

void lend_ceilings(report *r, json_t *run)
{
    const json_t *ceilings = NULL;
    json_t *other, *result;
    size_t i;
    json_array_foreach (r->runs, i, other)
        if (run_ceilings(other) &&
            text_is(keep(&r->pool, run_machine(run)), keep(&r->pool, run_machine(other))))
            ceilings = run_ceilings(other);
    json_array_foreach (ceilings && !run_ceilings(run) ? run_records(run, "result") : NULL, i, result) {
        json_object_del(result, "cautions"); /* they are found again */
        json_review_result(result, ceilings);
    }
}

bool is_above_ceiling(const entry *e)
{
    size_t i;
    json_t *caution;
    json_array_foreach (json_object_get(e->result, "cautions"), i, caution)
        if (field_is(caution, "kind", "above-ceiling"))
            return true;
    return false;
}
