#include "compare/program/diff/change.h"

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

static bool is_on_host(const timing *t)
{
    return t->stopwatch != TIMED_GATED && t->stopwatch != TIMED_UNGATED;
}

static side side_of(timing_list runs, bool by_wall)
{
    side s = {.runs = runs.count};
    EACH (run, runs)
        s.mean += log(by_wall ? (*run)->wall_seconds : (*run)->seconds) / s.runs;
    EACH (run, runs) {
        const timing *t = *run;
        const struct allowance *a = is_on_host(t)                             ? &on_host
                                    : t->stopwatch == TIMED_GATED && !by_wall ? &gated
                                                                              : &ungated;
        double seconds = by_wall ? t->wall_seconds : t->seconds, fast = 0, slow = 0;
        int count = sample_spread(t, 0.25, &fast, &slow);
        /* A normal distribution's quartiles are 1.349 deviations apart, and its median varies pi/2 times as
         * much as its mean. Under three samples show no spread, so a wide one is assumed. */
        double spread = count < 3 ? 0.1 : log(slow / fast) / 1.349;
        s.squares += pow(log(seconds) - s.mean, 2);
        s.sampling += M_PI_2 * spread * spread / GREATER(count, 1) / s.runs;
        s.allowed += (pow(a->share, 2) + pow(fmin(a->seconds / seconds, MOST_ALLOWED), 2) +
                      pow(fmin(a->spread * spread, MOST_ALLOWED), 2)) /
                     s.runs;
    }
    return s;
}

/* As when a file is set against itself. */
static bool are_the_same_runs(timing_list before, timing_list after)
{
    bool same = before.count == after.count;
    for (int i = 0; same && i < before.count; i++) {
        const timing *a = before.at[i], *b = after.at[i];
        same = a->seconds == b->seconds && a->wall_seconds == b->wall_seconds &&
               a->samples.count == b->samples.count;
        for (int j = 0; same && j < a->samples.count; j++)
            same = a->samples.at[j] == b->samples.at[j];
    }
    return same;
}

shift shift_between(timing_list before, timing_list after, bool by_wall)
{
    side a = side_of(before, by_wall), b = side_of(after, by_wall);
    int repeats = a.runs + b.runs - 2;
    double between = repeats ? (a.squares + b.squares) / repeats : 0;
    return (shift){.before = exp(a.mean),
                   .after = exp(b.mean),
                   .measured = are_the_same_runs(before, after)
                                   ? 0
                                   : fmax(a.sampling, between) / a.runs + fmax(b.sampling, between) / b.runs,
                   .allowed = (a.allowed / a.runs + b.allowed / b.runs) * 4 / (4 + repeats),
                   .repeats = repeats,
                   .on_host = is_on_host(before.at[0])};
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
    double widening = s->repeats ? 1 + (reach * reach + 1) / (4 * s->repeats) : 1;
    return exp(reach * sqrt(widening * widening * s->measured + s->allowed));
}

change_kind shift_kind(const shift *s, double reach, double threshold)
{
    double ratio = fmax(s->after / s->before, s->before / s->after);
    if (ratio > 1 + threshold && ratio > shift_margin(s, reach))
        return s->after > s->before ? CHANGE_SLOWER : CHANGE_FASTER;
    return ratio * exp(1.645 * sqrt(s->measured)) <= 1 + threshold ? CHANGE_SAME : CHANGE_UNCLEAR;
}
