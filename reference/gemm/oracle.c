#include "reference/gemm/oracle.h"

#include "common/status.h"

#include <cblas.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

static double element(lks_type type, const void *data, int64_t i)
{
    return type == LKS_F32 ? ((const float *)data)[i] : ((const double *)data)[i];
}

double gemm_oracle(const lks_gemm_options *o, const void *a, const void *b, const void *c, int64_t row,
                   int64_t column)
{
    long double sum = 0;
    for (int64_t l = 0; l < o->k; l++)
        sum += (long double)element(o->type, a, o->transa ? l * o->m + row : row * o->k + l) *
               element(o->type, b, o->transb ? column * o->k + l : l * o->n + column);
    sum *= o->alpha;
    if (o->beta != 0)
        sum += (long double)o->beta * element(o->type, c, row * o->n + column);
    return (double)sum;
}

static double *magnitudes(lks_type type, const void *data, int64_t count)
{
    double *result = malloc(count * sizeof *result);
    if (!result)
        return NULL;
#pragma omp parallel for if (count > 65536)
    for (int64_t i = 0; i < count; i++)
        result[i] = fabs(element(type, data, i));
    return result;
}

/* In any order of summation a term passes through at most k roundings, then one for alpha's product and one
 * for the sum with beta c; a scalar that the type can't hold adds one. So the error is at most
 * (k + 3) u (|alpha||A||B| + |beta||C|). On random data the roundings are independent: a sequential sum of
 * positive terms, the worst order, has a standard deviation below u sqrt(k) / 3 of its value, and 3 sqrt(k)
 * is nine of those. Constant data defeats that, so a user's files get the full bound.
 *
 * Inputs cut to a narrower format are each off by up to twice its roundoff, since tensor cores truncate.
 * They truncate as they accumulate too, which doubles the full bound and leaves no independence. */
static double error_multiple(const lks_gemm_options *o, double input_roundoff, bool random)
{
    double u = o->type == LKS_F32 ? FLT_EPSILON / 2 : DBL_EPSILON / 2, k = (double)o->k;
    if (input_roundoff > u)
        return 4 * input_roundoff * (1 + input_roundoff) + 2 * (k + 3) * fmax(u, FLT_EPSILON / 2);
    return ((random ? fmin(k, 3 * sqrt(k)) : k) + 3) * u;
}

lks_status gemm_error_bound(const lks_gemm_options *o, const void *a, const void *b, const void *c,
                            double input_roundoff, bool random, double *bound)
{
    if (o->m > INT_MAX || o->n > INT_MAX || o->k > INT_MAX)
        return failure(LKS_ERROR_UNAVAILABLE, "OpenBLAS takes m, n and k below 2^31");
    int m = (int)o->m, n = (int)o->n, k = (int)o->k;
    double *abs_a = magnitudes(o->type, a, o->m * k), *abs_b = magnitudes(o->type, b, o->n * k);
    bool allocated = abs_a && abs_b;
    if (allocated)
        cblas_dgemm(CblasRowMajor, o->transa ? CblasTrans : CblasNoTrans,
                    o->transb ? CblasTrans : CblasNoTrans, m, n, k, fabs(o->alpha), abs_a, o->transa ? m : k,
                    abs_b, o->transb ? k : n, 0, bound, n);
    free(abs_a);
    free(abs_b);
    if (!allocated)
        return out_of_memory("the product's error bound");

    double multiple = error_multiple(o, input_roundoff, random);
    double underflow = (k * fabs(o->alpha) + 2) * (o->type == LKS_F32 ? FLT_MIN : DBL_MIN);
#pragma omp parallel for if (o->m * n > 65536)
    for (int64_t i = 0; i < o->m * n; i++)
        bound[i] =
            multiple * (bound[i] + (o->beta != 0 ? fabs(o->beta * element(o->type, c, i)) : 0)) + underflow;
    return success();
}
