/* SwiGLU: silu(gate) * up.
 * ok-fast      __expf and __fdividef
 * ok-tanh      sigmoid(x) = 0.5 + 0.5 tanh(x / 2)
 * bad-ratio    e^x / (1 + e^x), which is NaN above 88
 * bad-clamped  the exponent is clamped at -10, so the negative tail grows again
 * bad-shortcut takes the sigmoid as 1 above 5 and 0 below -5 (3e-2) */
#include "../port.h"

static void describe(lks_problem *p)
{
    lks_shape s = LKS_SHAPE(lks_int(p, "n"));
    lks_input(p, "gate", LKS_F32, s);
    lks_input(p, "up", LKS_F32, s);
    lks_output(p, "y", LKS_F32, s);
}

static int reference(lks_problem *p)
{
    float *g = lks_data(p, "gate"), *u = lks_data(p, "up"), *y = lks_data(p, "y");
    for (int i = 0, n = lks_int(p, "n"); i < n; i++)
        y[i] = g[i] / (1 + expf(-g[i])) * u[i];
    return 0;
}

static int port(lks_problem *p)
{
    int n = lks_int(p, "n"), th = is_port(p, "ok-tanh"), ratio = is_port(p, "bad-ratio"),
        clamp = is_port(p, "bad-clamped"), cut = is_port(p, "bad-shortcut");
    float *g = lks_data(p, "gate"), *u = lks_data(p, "up"), *y = lks_data(p, "y");
    FOR (i, n) {
        float x = g[i], s = th      ? 0.5f + 0.5f * tanhf(0.5f * x)
                            : ratio ? expf(x) / (1 + expf(x))
                            : cut && fabsf(x) > 5
                                ? x > 0
                                : approximate(1 / (1 + fast_exp(-(clamp ? fmaxf(x, -10) : x))));
        y[i] = x * u[i] * s;
    }
    return 0;
}

LKS_PLUGIN(registry)
{
    static const char *const names[] = {"ok-fast", "ok-tanh", "bad-ratio", "bad-clamped", "bad-shortcut"};
    lks_case *c = lks_add_case(registry, "swiglu", describe, reference);
    lks_add_size(c, "n", 1, 16384);
    FOR (i, 5) {
        lks_variant *v = lks_add_variant(c, names[i], LKS_HOST, port);
        lks_set_user(v, (void *)names[i]);
    }
}
