/* Comparing two arrays element by element, in one pass and in bounded memory. */
#ifndef COMPARE_WORKER_JUDGE_MISMATCH_H
#define COMPARE_WORKER_JUDGE_MISMATCH_H

#include "common/array.h"
#include "compare/records/result.h"

/* A scalar may be off by max(absolute + relative |expected|, scale each[i]), and by `steps` of the actual
 * array's own spacing besides. */
typedef struct {
    double absolute, relative;
    const double *each; /* or NULL */
    double scale, steps;
    double least; /* whatever the rest say */
    basis basis;
} allowance;

typedef struct {
    const array *expected, *actual; /* of one shape, but any two types */
    allowance allowed;
} comparison;

typedef struct {
    int64_t wrong;           /* elements */
    int64_t first, last;     /* the first and last wrong elements */
    int64_t worst;           /* the scalar that uses the greatest share of its allowance */
    int64_t low[6], high[6]; /* the box that holds the wrong elements */
    int64_t depth;           /* how far from the border they reach */
    int64_t non_finite;      /* wrong scalars where either side is NaN or infinite */
    double share, ulps, relative_l2;
    bool zeros_pass;  /* an output of zeros would be within the allowance */
    bool truncated;   /* a coarse type was cut, not rounded */
    double mean_step; /* the mean signed error, in steps of a coarse type */
} mismatch;

double allowed_error(const comparison *c, int64_t position, double expected);
/* Non-finite values must match in kind, unless there is no limit at all. */
bool values_agree(long double expected, long double actual, double allowed);
mismatch compare_arrays(const comparison *c);

/* The median magnitude of the finite, non-zero values in a sample; 0 if there are none. */
double typical_magnitude(const array *a);
/* Of a few hundred of the values. */
double sample_quantile(const double *values, int64_t count, double fraction);
double peak_magnitude(const array *a);
/* What rounding alone explains with nothing measured: a few dozen roundoffs of an element or a typical one.
 * Subnormal results may be flushed to zero, unless underflow must be `gradual`. */
allowance rounding_allowance(const array *expected, double roundoff, bool gradual);

#endif
