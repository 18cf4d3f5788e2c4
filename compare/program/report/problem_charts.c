/* Charts of single problems, a row to a variant. */
#include "compare/program/report/report.h"

#include <assert.h>
#include <math.h>

/* A sweep is shown by the largest size at which a variant other than the reference was timed. */
static entries in_focus(const section *timed)
{
    entries focus = timed->entries;
    bool contested = false;
    for (entries rest = focus, problem; timed->axis && (problem = next_problem(&rest)).count;) {
        bool here = false;
        EACH (e, problem)
            here = here || (e->by->colour && has_time(e->result));
        focus = here || !contested ? problem : focus;
        contested = contested || here;
    }
    assert(focus.at);
    return focus;
}

static chart rows_chart(report *r, const case_results *s, const section *timed, const char *kind,
                        const char *title, axis x)
{
    return (chart){.pool = &r->pool,
                   .form = CHART_DOTS,
                   .kind = kind,
                   .title = kept_text(&r->pool, "%s: %s", s->name, title),
                   .subtitle = timed->axis ? in_focus(timed).at->problem : timed->fixed,
                   .x = x};
}

/* Adds each problem's rows, under a heading where there are several problems. */
static void show_rows(report *r, chart c, const section *timed, void (*add)(chart *c, entries problem))
{
    for (entries rest = in_focus(timed), problem; (problem = next_problem(&rest)).count;) {
        const char *label = timed->axis ? "" : problem_label(&r->pool, timed, problem.at);
        int rows = c.row_count, points = c.point_count;
        if (*label)
            chart_add_row(&c, label, NULL);
        add(&c, problem);
        c.row_count = c.point_count > points ? c.row_count : rows;
    }
    show_chart(r, &c);
}

static const char *kept_figure(const chart *c, figure shown)
{
    return kept_text(c->pool, "%s", shown.text);
}

static void add_dot(chart *c, const entry *e, const char *name, int colour, double value)
{
    chart_add(c, (point){{.name = name, .colour = colour}, value, .about = e->problem});
}

static point time_point(const entry *e)
{
    return (point){series_for(e->by), seconds_of(e), .low = e->fast, .high = e->slow, .about = e->problem};
}

static void add_times(chart *c, entries problem)
{
    c->no_key = true;
    EACH (e, problem)
        if (e->chosen) {
            chart_add_row(c, e->by->label, kept_figure(c, seconds_figure(seconds_of(e))));
            chart_add(c, time_point(e));
        }
}

static void add_gains(chart *c, entries problem)
{
    EACH (e, problem) {
        if (isnan(speed_up(e)))
            continue;
        double moved = speed_up_with_transfers(e);
        chart_add_row(c, e->by->label,
                      kept_text(c->pool, isnan(moved) ? "%s" : "%s; %s", times_figure(speed_up(e)).text,
                                times_figure(moved).text));
        add_dot(c, e, "data in place", 1, speed_up(e));
        add_dot(c, e, "with transfers", 2, moved);
    }
}

static void add_roofline_shares(chart *c, entries problem)
{
    c->no_key = true;
    EACH (e, problem)
        if (e->chosen && roofline_share(e) > 0) {
            chart_add_row(c, e->by->label,
                          kept_text(c->pool, "%s of %s", percent_figure(roofline_share(e)).text,
                                    bound_word(timing_of(e)->roofline->bound)));
            chart_add(c, (point){series_for(e->by), roofline_share(e), .ringed = is_above_ceiling(e),
                                 .about = e->problem});
        }
}

static void add_error_rows(chart *c, const case_results *s, entries list)
{
    bool inexact = false;
    c->no_key = true;
    for (const variant_results *by = s->variants; by < s->variants + s->variant_count; by++) {
        double worst = NAN;
        EACH (e, list)
            worst = e->by == by ? fmax(worst, error_share(e)) : worst;
        if (isnan(worst))
            continue;
        inexact = inexact || worst > 0;
        chart_add_row(c, by->label, worst_error_text(c->pool, by, worst));
        EACH (e, list)
            if (e->by == by)
                chart_add(c, (point){series_for(by), error_share(e), .ringed = has_failed(e->result),
                                     .about = e->problem});
    }
    c->point_count = inexact ? c->point_count : 0;
}

void show_checked_errors(report *r, const case_results *s)
{
    section checked = {.fixed = ""};
    chart c = rows_chart(r, s, &checked, "error", "error as a share of its bound", error_axis);
    c.remark = "A dot for each problem checked. A ring marks a failure.";
    add_error_rows(&c, s, s->untimed);
    show_chart(r, &c);
}

void show_standings(report *r, const case_results *s, const section *timed)
{
    show_rows(r, rows_chart(r, s, timed, "time", "time of one call", time_axis), timed, add_times);
    show_rows(r,
              rows_chart(r, s, timed, "speed-up", kept_text(&r->pool, "speed-up over %s", baseline_label(s)),
                         gain_axis),
              timed, add_gains);
    show_rows(r, rows_chart(r, s, timed, "roofline-share", "share of the roofline", roofline_axis), timed,
              add_roofline_shares);
    chart c = rows_chart(r, s, timed, "error", "error as a share of its bound", error_axis);
    add_error_rows(&c, s, timed->entries);
    show_chart(r, &c);
}

static void add_tunings(chart *c, entries problem)
{
    c->no_key = true;
    const variant_results *last = NULL;
    EACH (e, problem) {
        const char *tuning = tuning_of(c->pool, e);
        if (!*tuning || !e->by->passed)
            continue;
        if (e->by != last) {
            const char *best = "none";
            for (const entry *other = e; other < problem.at + problem.count && other->by == e->by; other++)
                best = other->chosen ? tuning_of(c->pool, other) : best;
            chart_add_row(c, kept_text(c->pool, "%s: the fastest that passes is %s", e->by->label, best),
                          NULL);
        }
        last = e->by;
        bool fails = e->tuning_fails;
        chart_add_row(c, tuning,
                      fails                 ? "fails"
                      : has_time(e->result) ? kept_figure(c, seconds_figure(seconds_of(e)))
                                            : "skipped");
        point p = time_point(e);
        p.ringed = e->chosen;
        if (!fails)
            chart_add(c, p);
    }
}

static double relative_error(const entry *e)
{
    return e->result->error ? e->result->error->relative_l2 : NAN;
}

static void show_speed_against_error(report *r, const case_results *s, entries problem)
{
    bool by_flops = false;
    EACH (e, problem)
        by_flops = by_flops || flop_rate(e) > 0;
    chart c = {.pool = &r->pool,
               .kind = "speed-against-error",
               .title = kept_text(&r->pool, "%s: speed against error", s->name),
               .subtitle = problem.at->problem,
               .remark = "Best is at the top left.",
               .x = {"relative_l2", "relative L2 error", plain_figure, SCALE_LOG, 0, 0},
               .y = {.column = by_flops ? "flops_per_second" : "bytes_per_second",
                     .show = by_flops ? flops_figure : bandwidth_figure}};
    double least = INFINITY;
    bool exact = false;
    EACH (e, problem) {
        double error = relative_error(e);
        least = e->chosen && error > 1e-28 ? fmin(least, error) : least;
        exact = exact || (e->chosen && error == 0);
    }
    c.x.least = exact ? pow(10, floor(log10(least)) - 1) : 0;
    EACH (e, problem) {
        point p = {series_for(e->by), relative_error(e), by_flops ? flop_rate(e) : byte_rate(e),
                   .about = e->problem};
        p.series.no_line = true;
        if (e->chosen && isfinite(least))
            chart_add(&c, p);
    }
    if (c.point_count > 1)
        show_chart(r, &c);
}

void show_choices(report *r, const case_results *s, const section *timed)
{
    show_rows(r, rows_chart(r, s, timed, "tuning", "tuning values", time_axis), timed, add_tunings);
    entries last = {0};
    for (entries rest = in_focus(timed); rest.count;)
        last = next_problem(&rest);
    if (last.count)
        show_speed_against_error(r, s, last);
}

static const char *const phase_names[] = {"upload", "compute", "download"};

static void add_phases_row(chart *c, const entry *e, const char *label, const round_trip_times *times,
                           size_t first)
{
    double lengths[] = {first ? 0 : times->upload_seconds, times->compute_seconds, times->download_seconds};
    double start = 0;
    char *note = NULL;
    for (size_t i = first; i < COUNT_OF(phase_names); i++)
        text_join(&note, " + ", "%s", seconds_figure(lengths[i]).text);
    keep(c->pool, note);
    double total = lengths[0] + lengths[1] + lengths[2];
    if (isnan(total) || !(times->download_seconds > 0))
        return;
    chart_add_row(c, label, first ? note : kept_figure(c, seconds_figure(total)));
    for (size_t i = first; i < COUNT_OF(phase_names); i++) {
        series phase = {.name = phase_names[i], .colour = (int)i + 1};
        chart_add(c,
                  (point){phase, lengths[i], .low = start, .high = start + lengths[i], .about = e->problem});
        start += lengths[i];
    }
}

/* Transfers are the same for every variant, so each source's fastest stands for all. */
static bool is_fastest_on_gpu(const entry *e, entries problem)
{
    if (!e->chosen || !(timing_of(e)->pinned.compute_seconds > 0))
        return false;
    EACH (other, problem)
        if (other->chosen && other->by->source == e->by->source && seconds_of(other) < seconds_of(e) &&
            timing_of(other)->pinned.compute_seconds > 0)
            return false;
    return true;
}

static void add_phases(chart *c, entries problem)
{
    c->form = CHART_BARS;
    EACH (e, problem)
        if (is_fastest_on_gpu(e, problem)) {
            add_phases_row(c, e, kept_text(c->pool, "%s, pinned", e->by->label), &timing_of(e)->pinned, 0);
            add_phases_row(c, e, "pageable", &timing_of(e)->pageable, 0);
        }
}

static void add_naive_readings(chart *c, entries problem)
{
    c->form = CHART_BARS;
    EACH (e, problem)
        if (is_fastest_on_gpu(e, problem) && timing_of(e)->naive_timer.download_seconds > 0) {
            add_phases_row(c, e, kept_text(c->pool, "%s, in truth", e->by->label), &timing_of(e)->pageable,
                           1);
            add_phases_row(c, e, "a naive timer", &timing_of(e)->naive_timer, 1);
        }
}

static void add_first_calls(chart *c, entries problem)
{
    EACH (e, problem) {
        double first = if_taken(timing_of(e)->first_call_seconds),
               later = if_taken(timing_of(e)->wall_seconds);
        if (!e->chosen || isnan(first))
            continue;
        chart_add_row(c, e->by->label,
                      kept_text(c->pool, "%s; %s", seconds_figure(first).text, seconds_figure(later).text));
        add_dot(c, e, "first call", 2, first);
        add_dot(c, e, "later calls", 1, later);
        add_dot(c, e, "set-up", NEUTRAL_COLOUR, timing_of(e)->setup_seconds);
    }
}

void show_overheads(report *r, const case_results *s, const section *timed)
{
    show_rows(r, rows_chart(r, s, timed, "phases", "there and back, by phase", bar_axis), timed, add_phases);
    show_rows(r, rows_chart(r, s, timed, "naive-timer", "timing with no synchronisation", bar_axis), timed,
              add_naive_readings);
    show_rows(r, rows_chart(r, s, timed, "first-call", "the first call", time_axis), timed, add_first_calls);
}
