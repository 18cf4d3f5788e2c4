#include "reference/fftconv/oracle.h"

#include "common/status.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static long double element_of(const lks_fftconv_options *o, const void *array, int64_t i)
{
    return o->type == LKS_F32 ? ((const float *)array)[i] : ((const double *)array)[i];
}

int64_t fftconv_length(const lks_fftconv_options *o, int axis)
{
    int64_t x = o->x_shape[axis], h = o->h_shape[axis];
    return o->mode == LKS_FFTCONV_FULL ? x + h - 1 : o->mode == LKS_FFTCONV_SAME ? x : llabs(x - h) + 1;
}

double fftconv_oracle(const lks_fftconv_options *o, const void *x, const void *h, int64_t element)
{
    /* y is the middle of the full result, where `at` is this element. It sums h[t] x[at - t] from lo to hi.
     */
    int64_t xs[3] = {1, 1, 1}, hs[3] = {1, 1, 1}, at[3] = {0}, lo[3] = {0}, hi[3] = {0};
    for (int axis = o->rank - 1, a = 2; axis >= 0; axis--, a--) {
        int64_t length = fftconv_length(o, axis);
        xs[a] = o->x_shape[axis];
        hs[a] = o->h_shape[axis];
        at[a] = element % length + (xs[a] + hs[a] - 1 - length) / 2;
        lo[a] = GREATER(at[a] - xs[a] + 1, 0);
        hi[a] = LESSER(at[a], hs[a] - 1);
        element /= length;
    }
    long double sum = 0;
    for (int64_t i = lo[0]; i <= hi[0]; i++)
        for (int64_t j = lo[1]; j <= hi[1]; j++)
            for (int64_t k = lo[2]; k <= hi[2]; k++)
                sum += element_of(o, h, (i * hs[1] + j) * hs[2] + k) *
                       element_of(o, x, ((at[0] - i) * xs[1] + at[1] - j) * xs[2] + at[2] - k);
    return (double)sum;
}

typedef struct {
    long double one, two, largest;
    int64_t count;
} norms;

static norms norms_of(const lks_fftconv_options *o, const void *array, const int64_t *shape)
{
    norms n = {.count = 1};
    for (int axis = 0; axis < o->rank; axis++)
        n.count *= shape[axis];
    for (int64_t i = 0; i < n.count; i++) {
        long double magnitude = fabsl(element_of(o, array, i));
        n.one += magnitude;
        n.two += magnitude * magnitude;
        n.largest = GREATER(n.largest, magnitude);
    }
    n.two = sqrtl(n.two);
    return n;
}

/* An FFT spreads its rounding over the whole array, so the error is a share of the largest output that the
 * inputs' sizes allow, which Hoelder's inequality bounds in three ways. Each of the log2(n) levels of the
 * transforms adds a rounding or two. A spectrum that underflows loses up to the least subnormal at each
 * frequency. */
double fftconv_error_bound(const lks_fftconv_options *o, const void *x, const void *h,
                           double declared_roundoff)
{
    norms a = norms_of(o, x, o->x_shape), b = norms_of(o, h, o->h_shape);
    double roundoff = (o->type == LKS_F32 ? FLT_EPSILON : DBL_EPSILON) / 2, n = (double)(a.count + b.count);
    long double largest = fminl(a.two * b.two, fminl(a.largest * b.one, a.one * b.largest));
    long double least = o->type == LKS_F32 ? FLT_TRUE_MIN : DBL_TRUE_MIN;
    return (double)((2 * log2(n) + 8) * fmax(roundoff, declared_roundoff) * largest +
                    least * n * (1 + a.two + b.two));
}
