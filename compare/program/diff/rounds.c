#include "compare/program/diff/rounds.h"

#include "common/samples.h"

#include <assert.h>
#include <math.h>

double threshold_for(const timing *t, double given)
{
    return !isnan(given) ? given : t && t->in_turns && t->stopwatch == TIMED_GATED ? 0.005 : 0.03;
}

/* A disturbance falls on both calls of a pair, or makes it an outlier, and neither moves the median ratio. */
static shift shift_of_round(const timing *before, const timing *after)
{
    int count = LESSER(before->samples.count, after->samples.count);
    double *ratios = zeroed(count, sizeof *ratios);
    for (int i = 0; i < count; i++)
        ratios[i] = log(after->samples.at[i] / before->samples.at[i]);
    shift s = {.before = before->seconds,
               .after = before->seconds * exp(quantile(ratios, count, 0.5)),
               .measured = pow(median_deviation(ratios, count), 2)};
    free(ratios);
    return s;
}

static int by_ratio(const void *a, const void *b)
{
    const shift *x = a, *y = b;
    double difference = x->after / x->before - y->after / y->before;
    return (difference > 0) - (difference < 0);
}

/* A first round that finds nothing is enough. Anything else needs a majority of the most that there can be.
 */
rounds_verdict judge_rounds(timing_list before, timing_list after, double threshold)
{
    enum { MAJORITY = MOST_ROUNDS / 2 + 1 };
    int rounds = LESSER(LESSER(before.count, after.count), MOST_ROUNDS), votes[CHANGE_KINDS] = {0};
    shift shifts[MOST_ROUNDS];
    change_kind best = CHANGE_SAME;
    assert(rounds > 0);
    for (int i = 0; i < rounds; i++) {
        shifts[i] = shift_of_round(before.at[i], after.at[i]);
        change_kind kind = shift_kind(&shifts[i], noise_reach(1), threshold_for(before.at[i], threshold));
        votes[kind]++;
        best = kind != CHANGE_UNCLEAR && votes[kind] > votes[best] ? kind : best;
    }
    qsort(shifts, rounds, sizeof *shifts, by_ratio);
    bool decided = votes[best] >= MAJORITY || votes[CHANGE_SAME] == rounds;
    return (rounds_verdict){decided ? best : CHANGE_UNCLEAR,
                            decided || votes[best] + MOST_ROUNDS - rounds < MAJORITY, shifts[rounds / 2]};
}
