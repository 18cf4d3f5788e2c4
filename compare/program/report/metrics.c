/* The figures that several charts and tables share. */
#include "compare/program/report/report.h"

#include <math.h>

const axis time_axis = {.column = "seconds", .show = seconds_figure};
const axis bar_axis = {.column = "seconds", .show = seconds_figure, .scale = SCALE_LINEAR};
const axis gain_axis = {.column = "speed_up", .show = times_figure, .rule = 1};
const axis error_axis = {.column = "error_share", .show = percent_figure, .rule = 1, .least = 1e-4};

double seconds_of(const entry *e)
{
    return has_time(e->result) ? timing_of(e)->seconds : NAN;
}

static double rate_of(const entry *e, double work)
{
    return work > 0 ? work / seconds_of(e) : NAN;
}

double flop_rate(const entry *e)
{
    return rate_of(e, timing_of(e)->flops);
}

double byte_rate(const entry *e)
{
    return rate_of(e, timing_of(e)->bytes);
}

/* A crash or an unwritten element has no share, and the shares of the problems that passed would mislead. */
const char *worst_error_text(pool *p, const variant_results *c, double worst)
{
    return c->wrong && !(worst > 1) ? "-"
           : worst == 0             ? "exact"
                                    : kept_text(p, "%s", percent_figure(worst).text);
}

const char *tuning_of(pool *p, const entry *e)
{
    return keep(p, values_text(&e->result->tuning, NULL));
}
