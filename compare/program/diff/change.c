#include "compare/program/diff/change.h"

#include "common/samples.h"

#include <math.h>
#include <stdlib.h>

static const double false_alarm_rate = 1e-3;

/* The deviation of a median from run to run that no run's own samples show: a share, a time, and a multiple
 * of the samples' spread, since a disturbance tends to last for many samples. A CPU shares its cores, caches
 * and clock with other work; behind a gate, a GPU's time depends on little but its clock. */
static const struct allowance {
    double share, seconds, spread;
} on_host = {0.08, 1e-6, 1}, ungated = {0.02, 2e-6, 0.5}, gated = {0.003, 0.4e-6, 0.25};

typedef struct {
    double mean, squares;     /* of the logarithms of the runs' medians */
    double sampling, allowed; /* variances of one run's */
    int runs;
} side;

static side side_of(const json_t *results, const char *field)
{
    side s = {.runs = (int)json_array_size(results)};
    size_t i;
    json_t *result;
    json_array_foreach (results, i, result)
        s.mean += log(get_number(result, field)) / s.runs;
    json_array_foreach (results, i, result) {
        const struct allowance *a =
            field_is(result, "timing", "gated") && text_is(field, "seconds")               ? &gated
            : field_is(result, "timing", "gated") || field_is(result, "timing", "ungated") ? &ungated
                                                                                           : &on_host;
        int count = 0;
        double *times = result_samples(result, &count), seconds = get_number(result, field);
        /* A normal distribution's quartiles are 1.349 deviations apart, and its median varies pi/2 times as
         * much as its mean. Under three samples show no spread, so a wide one is assumed. */
        double spread =
            count < 3 ? 0.1 : log(quantile(times, count, 0.75) / quantile(times, count, 0.25)) / 1.349;
        free(times);
        s.squares += pow(log(seconds) - s.mean, 2);
        s.sampling += M_PI_2 * spread * spread / GREATER(count, 1) / s.runs;
        s.allowed += (pow(a->share, 2) + pow(fmin(a->seconds / seconds, MOST_ALLOWED), 2) +
                      pow(fmin(a->spread * spread, MOST_ALLOWED), 2)) /
                     s.runs;
    }
    return s;
}

shift shift_between(const json_t *before, const json_t *after, const char *field)
{
    side a = side_of(before, field), b = side_of(after, field);
    int repeats = a.runs + b.runs - 2;
    double between = repeats ? (a.squares + b.squares) / repeats : 0;
    const json_t *first = json_array_get(before, 0);
    return (shift){.before = exp(a.mean),
                   .after = exp(b.mean),
                   .measured = json_equal(before, after)
                                   ? 0
                                   : fmax(a.sampling, between) / a.runs + fmax(b.sampling, between) / b.runs,
                   .allowed = (a.allowed / a.runs + b.allowed / b.runs) * 4 / (4 + repeats),
                   .repeats = repeats,
                   .on_host = !field_is(first, "timing", "gated") && !field_is(first, "timing", "ungated")};
}

/* Bonferroni's rule. */
double noise_reach(int comparisons)
{
    double low = 0, high = 10;
    for (int i = 0; i < 40; i++) {
        double middle = (low + high) / 2;
        *(erfc(middle / M_SQRT2) * comparisons > false_alarm_rate ? &low : &high) = middle;
    }
    return high;
}

/* A variance taken from a few repeats may be too small by chance. This is the first term of Student's
 * correction. */
double shift_margin(const shift *s, double reach)
{
    double caution = s->repeats ? 1 + (reach * reach + 1) / (4 * s->repeats) : 1;
    return exp(reach * sqrt(caution * caution * s->measured + s->allowed));
}

change_kind shift_kind(const shift *s, double reach, double threshold)
{
    double ratio = fmax(s->after / s->before, s->before / s->after);
    if (ratio > 1 + threshold && ratio > shift_margin(s, reach))
        return s->after > s->before ? CHANGE_SLOWER : CHANGE_FASTER;
    return ratio * exp(1.645 * sqrt(s->measured)) <= 1 + threshold ? CHANGE_SAME : CHANGE_UNCLEAR;
}
