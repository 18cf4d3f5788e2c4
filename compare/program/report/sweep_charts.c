/* Charts against size. */
#include "compare/program/report/report.h"

#include <math.h>

typedef struct {
    const char *kind, *title, *remark;
    axis y;
    double (*value)(const entry *e);
    enum { NO_SPREAD, SPREAD_OF_TIME, SPREAD_OF_RATE } spread;
} metric;

static double own_rate(const entry *e)
{
    return timing_of(e)->rates.count ? timing_of(e)->rates.at->number : NAN;
}

static point point_of(const entry *e, const metric *m)
{
    point p = {series_for(e->by), e->x, m->value(e), .about = e->problem};
    double fast = m->spread ? e->fast : 0, slow = m->spread ? e->slow : 0;
    p.low = m->spread == SPREAD_OF_RATE ? p.y * seconds_of(e) / slow : fast;
    p.high = m->spread == SPREAD_OF_RATE ? p.y * seconds_of(e) / fast : slow;
    p.ringed = m->value == roofline_share && is_above_ceiling(e);
    return p;
}

static chart against_size(report *r, const case_results *s, const section *sweep, const metric *m)
{
    return (chart){.pool = &r->pool,
                   .kind = m->kind,
                   .title = kept_text(&r->pool, "%s: %s", s->name, m->title),
                   .subtitle = sweep->fixed,
                   .remark = m->remark,
                   .x = {sweep->axis, sweep->axis, size_figure, SCALE_SIZES, 0, 0},
                   .y = m->y};
}

static bool show_metric(report *r, const case_results *s, const section *sweep, metric m)
{
    chart c = against_size(r, s, sweep, &m);
    crossover *crossovers = find_crossovers(s, sweep, m.value);
    EACH (e, sweep->entries)
        if (e->chosen) {
            point p = point_of(e, &m);
            p.ringed =
                p.ringed || (m.y.show == times_figure && crossovers[e->by - s->variants].wins_from == e);
            chart_add(&c, p);
        }
    free(crossovers);
    show_chart(r, &c);
    return c.point_count;
}

/* Failures are drawn too, and of several tuning values the worst. */
static void show_errors(report *r, const case_results *s, const section *sweep)
{
    metric m = {"error",
                "error as a share of its bound",
                "The line is the bound. A ring marks a failure.",
                error_axis,
                error_share,
                NO_SPREAD};
    chart c = against_size(r, s, sweep, &m);
    bool inexact = false;
    for (entries rest = sweep->entries, problem; (problem = next_problem(&rest)).count;)
        for (const entry *e = problem.at, *end = e + problem.count; e < end;) {
            point p = point_of(e, &m);
            for (const variant_results *by = e->by; e < end && e->by == by; e++) {
                p.y = fmax(p.y, error_share(e));
                p.ringed = p.ringed || has_failed(e->result);
            }
            inexact = inexact || p.y > 0;
            chart_add(&c, p);
        }
    if (inexact)
        show_chart(r, &c);
}

void show_sweep(report *r, const case_results *s, const section *sweep)
{
    static const char spread[] = "The median, shaded from the 10th to the 90th percentile.";
    const char *over =
        kept_text(&r->pool, "Over %s. A ring marks the size at which it starts to win.", baseline_label(s));
    const char *rate = NULL;
    EACH (e, sweep->entries)
        rate = rate || !timing_of(e)->rates.count ? rate : timing_of(e)->rates.at->name;
    axis flops = {.column = "flops_per_second", .show = flops_figure},
         bytes = {.column = "bytes_per_second", .show = bandwidth_figure},
         own = {.column = rate, .show = rate_figure};
    show_metric(r, s, sweep,
                (metric){"time", "time of one call", spread, time_axis, seconds_of, SPREAD_OF_TIME});
    if (!show_metric(r, s, sweep,
                     (metric){"throughput", "throughput", spread, flops, flop_rate, SPREAD_OF_RATE}))
        show_metric(r, s, sweep,
                    (metric){"throughput", "throughput", spread, bytes, byte_rate, SPREAD_OF_RATE});
    show_metric(r, s, sweep,
                (metric){"speed-up", "speed-up, data in place", over, gain_axis, speed_up, NO_SPREAD});
    show_metric(r, s, sweep,
                (metric){"speed-up-with-transfers", "speed-up with transfers", over, gain_axis,
                         speed_up_with_transfers, NO_SPREAD});
    if (rate)
        show_metric(r, s, sweep, (metric){"rate", rate, spread, own, own_rate, SPREAD_OF_RATE});
    show_errors(r, s, sweep);
    show_metric(r, s, sweep,
                (metric){"roofline-share", "share of the roofline",
                         "Each against its own device. A ring marks a result above a ceiling.", roofline_axis,
                         roofline_share, NO_SPREAD});
}
