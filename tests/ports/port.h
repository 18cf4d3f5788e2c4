/* What the corpus of ports shares: a GPU's ways of computing, imitated on the host.
 *
 * A variant's name gives its verdict. An ok- one must pass, a bad- one must fail, and a fragile- one must
 * pass with a line that says so. */
#ifndef TESTS_PORTS_PORT_H
#define TESTS_PORTS_PORT_H

#include <float.h>
#include <lockstep.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FOR(i, n) for (int i = 0; (i) < (n); (i)++)

static inline int is_port(lks_problem *p, const char *name)
{
    return !strcmp(lks_user(p), name);
}

static inline uint32_t bits_of(_Float32 x)
{
    uint32_t b;
    memcpy(&b, &x, 4);
    return b;
}

static inline _Float32 float_of(uint32_t b)
{
    _Float32 x;
    memcpy(&x, &b, 4);
    return x;
}

/* An approximate instruction: the rounded result, moved by up to one ULP (1.5 in all). Powers of two are
 * exact. */
static inline float approximate(float x)
{
    return isnormal(x) && bits_of(x) << 9 ? float_of(bits_of(x) + (bits_of(x) * 2654435761u >> 16) % 3 - 1)
                                          : x;
}

static inline float fast_exp(float x) /* __expf */
{
    return approximate(exp2f(x * 1.44269504f));
}

static inline float fast_rsqrt(float x) /* rsqrtf */
{
    return approximate((float)(1 / sqrt(x)));
}

static inline float fast_log(float x) /* __logf: an absolute error below 2^-21.41 near 1 */
{
    return x > 0.5f && x < 2 && x != 1 ? logf(x) + ((int)(bits_of(x) * 2654435761u >> 24) - 128) * 0x1p-29f
                                       : approximate(logf(x));
}

static inline float warp_sum(float *lane)
{
    for (int s = 16; s; s /= 2)
        for (int i = 0; i < s; i++)
            lane[i] += lane[i + s];
    return lane[0];
}

static inline float warp_dot(const float *a, const float *b, int n)
{
    float lane[32] = {0};
    for (int i = 0; i < n; i++)
        lane[i % 32] = fmaf(a[i], b[i], lane[i % 32]);
    return warp_sum(lane);
}

static inline uint64_t scramble(uint64_t z)
{
    z = (z + 0x9e3779b97f4a7c15u) * 0xbf58476d1ce4e5b9u;
    z = (z ^ z >> 29) * 0x94d049bb133111ebu;
    return z ^ z >> 32;
}

static inline double random_unit(uint64_t seed, uint64_t i)
{
    return ((scramble(scramble(seed) + i) >> 11) + 0.5) * 0x1p-53;
}

#endif
