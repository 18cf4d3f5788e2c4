#include "compare/program/charts/axis.h"

#include "common/samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static figure three_digits(double value, const char *unit)
{
    figure shown = {"-"};
    if (isfinite(value))
        snprintf(shown.text, sizeof shown.text, value >= 999.5 && value < 1e6 ? "%.0f%s" : "%.3g%s", value,
                 unit);
    return shown;
}

figure times_figure(double ratio)
{
    return three_digits(ratio, "×");
}

figure percent_figure(double share)
{
    return share >= 10 ? times_figure(share) : three_digits(100 * share, "%");
}

figure plain_figure(double value)
{
    return three_digits(value, "");
}

figure size_figure(double size)
{
    static const struct {
        double unit;
        const char *suffix;
    } units[] = {{1e9, "G"}, {0x1p30, "Gi"}, {1e6, "M"}, {0x1p20, "Mi"}, {1e3, "k"}, {0x1p10, "Ki"}};
    for (size_t i = 0; size >= 10000 && i < COUNT_OF(units); i++)
        if (fmod(size, units[i].unit) == 0 && size / units[i].unit < 1000)
            return three_digits(size / units[i].unit, units[i].suffix);
    return exact_figure(size);
}

figure flops_figure(double rate)
{
    return scaled_figure(rate, "FLOP/s");
}

figure bandwidth_figure(double rate)
{
    return scaled_figure(rate, "B/s");
}

figure rate_figure(double rate)
{
    return scaled_figure(rate, "/s");
}

/* gnuplot gives up on a range near the limits of a double. */
static const double tiny = 1e-30;

bool axis_can_show(const axis *a, double value)
{
    return fabs(value) < 1 / tiny && (a->scale == SCALE_SIZES || value > tiny ||
                                      (value >= 0 && (a->least || a->scale == SCALE_LINEAR)));
}

/* "2.50 us" becomes "2.5 us". gnuplot takes a tick's label as a format, so '%' is doubled. */
static void add_tick(char **ticks, const axis *a, double value)
{
    figure shown = a->show(value);
    int digits = (int)strspn(shown.text, "-0123456789."), kept = digits;
    while (memchr(shown.text, '.', kept) && strchr("0.", shown.text[kept - 1]))
        kept--;
    text_join(ticks, ", ", "'%s%.*s%s%s' %.12g", a->least && value <= a->least * 1.01 ? "≤" : "", kept,
              shown.text, value ? shown.text + digits : "", value && strchr(shown.text, '%') ? "%" : "",
              value);
}

/* Step 0 is 1, and the next are 2, 5, 10, 20 and so on. */
static double round_number(int step)
{
    static const double leading[] = {1, 2, 5};
    int decade = (int)floor(step / 3.0);
    return leading[step - 3 * decade] * pow(10, decade);
}

static int step_below(double value)
{
    int step = 3 * (int)floor(log10(value)) + 3;
    while (round_number(step) > value * (1 + 1e-9))
        step--;
    return step;
}

static char *log_ticks(const axis *a, double *range, int most)
{
    int first = step_below(range[0] / 1.1), last = step_below(range[1] * 1.1) + 1;
    int stride = last - first <= most ? 1 : 3 * ((last - first - 1) / (3 * most + 3) + 1);
    range[0] = fmax(round_number(first), a->least / 1.5);
    range[1] = round_number(last);
    char *ticks = NULL;
    for (int step = first; step <= last; step++)
        if (step % stride == 0 && round_number(step) >= range[0])
            add_tick(&ticks, a, round_number(step));
    range[0] /= 1.001; /* or gnuplot's rounding drops the ticks at the ends */
    range[1] *= 1.001;
    return ticks;
}

static char *linear_ticks(const axis *a, double *range, int most)
{
    range[0] = 0;
    range[1] = range[1] > 0 ? 1.04 * range[1] : 1;
    double gap = round_number(step_below(range[1] / most) + 1);
    char *ticks = NULL;
    for (int i = 0; i * gap <= range[1]; i++)
        add_tick(&ticks, a, i * gap);
    return ticks;
}

static char *size_ticks(const axis *a, const double *values, int count, bool logarithmic, double *range,
                        int most)
{
    double (*place)(double) = logarithmic ? log2 : NULL, last = -INFINITY;
    double span =
        place ? place(range[1] / range[0]) : fmax(range[1] - range[0], 1e-6 * fabs(range[1]) + 1e-9);
    char *ticks = NULL;
    for (int i = 0; i < count; i++) {
        double here = place ? place(values[i]) : values[i];
        if (here - last >= span / (most + 2.5)) {
            add_tick(&ticks, a, values[i]);
            last = here;
        }
    }
    range[0] = place ? range[0] / exp2(0.04 * span) : range[0] - 0.04 * span;
    range[1] = place ? range[1] * exp2(0.04 * span) : range[1] + 0.04 * span;
    return ticks;
}

void axis_write(FILE *out, char name, const axis *a, const double *values, int count, int most_ticks)
{
    double range[] = {quantile(values, count, 0), quantile(values, count, 1)};
    for (int end = 0; end < 2; end++) {
        range[end] = a->least ? fmax(range[end], a->least) : range[end];
        range[end] = !a->rule ? range[end] : end ? fmax(range[end], a->rule) : fmin(range[end], a->rule);
    }
    bool logarithmic =
        a->scale == SCALE_LOG || (a->scale == SCALE_SIZES && range[0] > tiny && range[1] >= 4 * range[0]);
    char *ticks = a->scale == SCALE_LOG      ? log_ticks(a, range, most_ticks)
                  : a->scale == SCALE_LINEAR ? linear_ticks(a, range, most_ticks)
                                             : size_ticks(a, values, count, logarithmic, range, most_ticks);
    if (logarithmic)
        fprintf(out, "set logscale %c\n", name);
    fprintf(out, "set %crange [%.12g:%.12g]\nset %ctics (%s)\n", name, range[0], range[1], name,
            ticks ? ticks : "1");
    fprintf(out, "%c_rule = %g\n%c_least = %g\n", name, a->rule, name, a->least ? a->least : -1e30);
    free(ticks);
}
