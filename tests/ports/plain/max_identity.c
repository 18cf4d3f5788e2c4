/* raft#2226: idle lanes of a maximum hold the smallest positive float, not the lowest float. */
#include "../port.h"

enum { LANES = 32, BUSY = 8 };

static void describe(lks_problem *p)
{
    lks_input(p, "x", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
    lks_output(p, "top", LKS_F32, LKS_SHAPE(1));
}

static int reference(lks_problem *p)
{
    const float *x = lks_data(p, "x");
    float top = x[0];
    for (int64_t i = 1, n = lks_int(p, "n"); i < n; i++)
        top = x[i] > top ? x[i] : top;
    *(float *)lks_data(p, "top") = top;
    return 0;
}

static int reduce(lks_problem *p, float idle)
{
    const float *x = lks_data(p, "x");
    float lane[LANES];
    for (int l = 0; l < LANES; l++)
        lane[l] = l < BUSY ? x[0] : idle;
    for (int64_t i = 0, n = lks_int(p, "n"); i < n; i++)
        lane[i % BUSY] = fmaxf(lane[i % BUSY], x[i]);
    for (int step = LANES / 2; step; step /= 2)
        for (int l = 0; l < step; l++)
            lane[l] = fmaxf(lane[l], lane[l + step]);
    *(float *)lks_data(p, "top") = lane[0];
    return 0;
}

static int smallest_positive(lks_problem *p)
{
    return reduce(p, FLT_MIN);
}
static int minus_infinity(lks_problem *p)
{
    return reduce(p, -INFINITY);
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "maximum", describe, reference);
    lks_add_size(c, "n", 1, 1 << 16);
    lks_add_variant(c, "bad-smallest-positive", LKS_HOST, smallest_positive);
    lks_add_variant(c, "ok-minus-infinity", LKS_HOST, minus_infinity);
}
