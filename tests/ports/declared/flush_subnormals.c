/* cupy#8382: the port is built to flush subnormal floats, so a tiny operand or product becomes zero. */
#include "../port.h"

static void describe(lks_problem *p)
{
    int64_t n = lks_int(p, "n");
    lks_allow_special(lks_input(p, "a", LKS_F32, LKS_SHAPE(n)));
    lks_input(p, "b", LKS_F32, LKS_SHAPE(n));
    lks_output(p, "y", LKS_F32, LKS_SHAPE(n));
}

static float flush(float v)
{
    return fabsf(v) < FLT_MIN ? copysignf(0, v) : v;
}

static int multiply(lks_problem *p, int flushing)
{
    const float *a = lks_data(p, "a"), *b = lks_data(p, "b");
    float *y = lks_data(p, "y");
    for (int64_t i = 0, n = lks_int(p, "n"); i < n; i++)
        y[i] = flushing ? flush(flush(a[i]) * flush(b[i])) : a[i] * b[i];
    return 0;
}

static int gradual(lks_problem *p)
{
    return multiply(p, 0);
}
static int flushed(lks_problem *p)
{
    return multiply(p, 1);
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "multiply", describe, gradual);
    lks_add_size(c, "n", 1, 1 << 16);
    lks_add_variant(c, "bad-flushed", LKS_HOST, flushed);
    lks_add_variant(c, "ok-gradual", LKS_HOST, gradual);
}
