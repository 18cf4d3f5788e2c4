/* A filter of about a millisecond on one core, which does EXTRA percent of its outputs twice. */
#include <lockstep.h>

#ifndef EXTRA
#define EXTRA 0
#endif

enum { COUNT = 4000, TAPS = 256 };
/* Volatile, so that both builds have the same code. */
static volatile int extra = EXTRA;

static void describe(lks_problem *p)
{
    lks_input(p, "x", LKS_F32, LKS_SHAPE(COUNT + TAPS));
    lks_output(p, "y", LKS_F32, LKS_SHAPE(COUNT));
}

static int filter(lks_problem *p)
{
    const float *x = lks_data(p, "x");
    float *y = lks_data(p, "y");
    for (int i = 0, count = COUNT * (100 + extra) / 100; i < count; i++) {
        double sum = 0;
        for (int k = 1; k <= TAPS; k++)
            sum += x[i % COUNT + k] / (double)k;
        y[i % COUNT] = (float)sum;
    }
    return 0;
}

LKS_PLUGIN(registry)
{
    lks_add_variant(lks_add_case(registry, "filter", describe, filter), "port", LKS_HOST, filter);
}
