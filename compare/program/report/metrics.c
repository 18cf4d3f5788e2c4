/* The figures that several charts and tables share. */
#include "compare/program/report/report.h"

#include "common/samples.h"

#include <math.h>
#include <stdlib.h>

const axis time_axis = {.column = "seconds", .show = seconds_figure};
const axis bar_axis = {.column = "seconds", .show = seconds_figure, .scale = SCALE_LINEAR};
const axis gain_axis = {.column = "speed_up", .show = times_figure, .rule = 1};
const axis error_axis = {.column = "error_share", .show = percent_figure, .rule = 1, .least = 1e-4};

double seconds_of(const entry *e)
{
    return result_is_timed(e->result) ? get_number(e->result, "seconds") : NAN;
}

static double rate_of(const entry *e, const char *work)
{
    return get_number(e->result, work) > 0 ? get_number(e->result, work) / seconds_of(e) : NAN;
}

double flop_rate(const entry *e)
{
    return rate_of(e, "flops");
}

double byte_rate(const entry *e)
{
    return rate_of(e, "bytes");
}

void spread_of(const entry *e, double *low, double *high)
{
    int count = 0;
    double *times = result_samples(e->result, &count);
    *low = quantile(times, count, 0.1);
    *high = quantile(times, count, 0.9);
    free(times);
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
    return keep(p, params_as_text(json_object_get(e->result, "tuning"), NULL));
}
