/* executorch#22323: GELU's tanh is a quotient of exponentials, which is Inf / Inf once |x| passes about 13.
 */
#include "../port.h"

static void describe(lks_problem *p)
{
    int64_t n = lks_int(p, "n");
    lks_input(p, "x", LKS_F32, LKS_SHAPE(n));
    lks_output(p, "y", LKS_F32, LKS_SHAPE(n));
}

static float quotient(float z)
{
    float up = expf(z), down = expf(-z);
    return (up - down) / (up + down);
}

static float clamped_quotient(float z)
{
    return quotient(z > 15 ? 15 : z < -15 ? -15 : z);
}

static int gelu(lks_problem *p, float (*squash)(float))
{
    const float *x = lks_data(p, "x");
    float *y = lks_data(p, "y");
    for (int64_t i = 0, n = lks_int(p, "n"); i < n; i++)
        y[i] = 0.5f * x[i] * (1 + squash(0.79788456f * x[i] * (1 + 0.044715f * x[i] * x[i])));
    return 0;
}

static int reference(lks_problem *p)
{
    return gelu(p, tanhf);
}
static int unclamped(lks_problem *p)
{
    return gelu(p, quotient);
}
static int clamped(lks_problem *p)
{
    return gelu(p, clamped_quotient);
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "gelu", describe, reference);
    lks_add_size(c, "n", 1, 1 << 16);
    lks_add_variant(c, "bad-unclamped", LKS_HOST, unclamped);
    lks_add_variant(c, "ok-clamped", LKS_HOST, clamped);
}
