/* GELU by erf.
 * ok-erfc       0.5 x erfc(-x / sqrt 2)
 * ok-polynomial Abramowitz and Stegun 7.1.26 (1.5e-7), with __expf
 * bad-tanh      the tanh formula, which is another function (5e-4)
 * bad-saturated gives x or 0 beyond 3, as a short table would (4e-3) */
#include "../port.h"

static void describe(lks_problem *p)
{
    lks_input(p, "x", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
    lks_output(p, "y", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
}

static int reference(lks_problem *p)
{
    float *x = lks_data(p, "x"), *y = lks_data(p, "y");
    for (int i = 0, n = lks_int(p, "n"); i < n; i++)
        y[i] = 0.5f * x[i] * (1 + erff(x[i] * 0.70710678f));
    return 0;
}

static int port(lks_problem *p)
{
    int n = lks_int(p, "n"), poly = is_port(p, "ok-polynomial"), th = is_port(p, "bad-tanh"),
        cut = is_port(p, "bad-saturated");
    float *in = lks_data(p, "x"), *y = lks_data(p, "y");
    FOR (i, n) {
        float x = in[i], z = fabsf(x) * 0.70710678f, t = 1 / (1 + 0.3275911f * z);
        float series = t * (0.254829592f + t * (-0.284496736f +
                                                t * (1.421413741f + t * (-1.453152027f + t * 1.061405429f))));
        y[i] = poly                  ? 0.5f * x * (1 + copysignf(1 - series * fast_exp(-z * z), x))
               : th                  ? 0.5f * x * (1 + tanhf(0.79788456f * (x + 0.044715f * x * x * x)))
               : cut && fabsf(x) > 3 ? fmaxf(x, 0)
                                     : 0.5f * x * approximate(erfcf(-x * 0.70710678f));
    }
    return 0;
}

LKS_PLUGIN(registry)
{
    static const char *const names[] = {"ok-erfc", "ok-polynomial", "bad-tanh", "bad-saturated"};
    lks_case *c = lks_add_case(registry, "gelu", describe, reference);
    lks_add_size(c, "n", 1, 16384);
    FOR (i, 4) {
        lks_variant *v = lks_add_variant(c, names[i], LKS_HOST, port);
        lks_set_user(v, (void *)names[i]);
    }
}
