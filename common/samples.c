#include "common/samples.h"

#include "common/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Every result's samples are sorted when it is read, and for so few, insertion is several times faster. */
void sort_values(double *values, int count)
{
    if (count > MAX_SAMPLES) {
        qsort(values, count, sizeof *values, ascending);
        return;
    }
    for (int i = 1; i < count; i++) {
        double value = values[i];
        int at = i;
        for (; at > 0 && values[at - 1] > value; at--)
            values[at] = values[at - 1];
        values[at] = value;
    }
}

double sorted_quantile(const double *sorted, int count, double fraction)
{
    if (count < 1)
        return NAN;
    double place = fmin(fmax(fraction, 0), 1) * (count - 1);
    int below = (int)place, above = LESSER(below + 1, count - 1);
    return sorted[below] + (sorted[above] - sorted[below]) * (place - below);
}

double quantile(const double *values, int count, double fraction)
{
    if (count < 1)
        return NAN;
    double *sorted = memcpy(zeroed(count, sizeof *sorted), values, count * sizeof *sorted);
    sort_values(sorted, count);
    double value = sorted_quantile(sorted, count, fraction);
    free(sorted);
    return value;
}

double samples_median(const samples *s)
{
    return quantile(s->at, s->count, 0.5);
}

/* The count of samples below the true median is binomial, with a deviation of sqrt(n) / 2. */
double samples_uncertainty(const samples *s)
{
    return 1.96 * median_deviation(s->at, s->count) / samples_median(s);
}

double median_deviation(const double *values, int count)
{
    double reach = 0.98 / sqrt(count);
    return (quantile(values, count, 0.5 + reach) - quantile(values, count, 0.5 - reach)) / (2 * 1.96);
}

bool samples_enough(const samples *s, double spent, double budget)
{
    if (s->count < 3)
        return false;
    return s->count == MAX_SAMPLES || spent >= budget || (s->count >= 21 && samples_uncertainty(s) <= 0.01);
}
