/* Repeated measurements of one thing: their quantiles, and when to stop taking them. */
#ifndef COMMON_SAMPLES_H
#define COMMON_SAMPLES_H

#include <stdbool.h>

enum { MAX_SAMPLES = 101 };

typedef struct {
    int count;
    double at[MAX_SAMPLES];
} samples;

/* Interpolates between neighbours; NaN when there are no values. */
double quantile(const double *values, int count, double fraction);
/* Compares two doubles, for qsort and bsearch. */
int ascending(const void *a, const void *b);
void sort_values(double *values, int count);
double sorted_quantile(const double *sorted, int count, double fraction);
double samples_median(const samples *s);
/* Half the width of the median's 95% interval, as a share of the median. It assumes no distribution. */
double samples_uncertainty(const samples *s);
/* The standard deviation of their median, from that same interval. */
double median_deviation(const double *values, int count);
/* Stop when the median is known to 1%, or the budget is spent; but take three in any case. */
bool samples_enough(const samples *s, double spent, double budget);

#endif
