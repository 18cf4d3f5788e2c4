/* European calls and puts, over the CUDA sample's ranges, against a reference that computes in double.
 * ok-float        erfcf, logf and expf
 * ok-cuda-sample  Abramowitz and Stegun 26.2.17 (7.5e-8), with __expf, __logf and rsqrtf
 * bad-three-terms their 26.2.16 (1e-5)
 * bad-typo        1.781477937 is typed 1.781747937 */
#include "../port.h"

static void describe(lks_problem *p)
{
    lks_shape s = LKS_SHAPE(lks_int(p, "n"));
    lks_set_range(lks_input(p, "spot", LKS_F32, s), 5, 30);
    lks_set_range(lks_input(p, "strike", LKS_F32, s), 1, 100);
    lks_set_range(lks_input(p, "years", LKS_F32, s), 0.25, 10);
    lks_allow_error(lks_output(p, "call", LKS_F32, s), 5e-5);
    lks_allow_error(lks_output(p, "put", LKS_F32, s), 5e-5);
}

static int reference(lks_problem *p)
{
    float *spot = lks_data(p, "spot"), *strike = lks_data(p, "strike"), *years = lks_data(p, "years"),
          *call = lks_data(p, "call"), *put = lks_data(p, "put");
    for (int i = 0, n = lks_int(p, "n"); i < n; i++) {
        double s = spot[i], k = strike[i], t = years[i], w = 0.3 * sqrt(t), d1 = (log(s / k) + 0.065 * t) / w,
               d2 = d1 - w;
        double now = k * exp(-0.02 * t), n1 = 0.5 * erfc(-d1 * M_SQRT1_2), n2 = 0.5 * erfc(-d2 * M_SQRT1_2);
        call[i] = s * n1 - now * n2, put[i] = now * (1 - n2) - s * (1 - n1);
    }
    return 0;
}

static float normal(float d, int how)
{
    if (how == 0)
        return 0.5f * erfcf(-d * 0.70710678f);
    float k = 1 / (1 + (how == 2 ? 0.33267f : 0.2316419f) * fabsf(d));
    float series =
        how == 2 ? k * (0.4361836f + k * (-0.1201676f + k * 0.9372980f))
                 : k * (0.31938153f + k * (-0.356563782f + k * ((how == 3 ? 1.781747937f : 1.781477937f) +
                                                                k * (-1.821255978f + k * 1.330274429f))));
    float tail = 0.39894228f * fast_exp(-0.5f * d * d) * series;
    return d > 0 ? 1 - tail : tail;
}

static int port(lks_problem *p)
{
    int how = is_port(p, "ok-cuda-sample") + 2 * is_port(p, "bad-three-terms") + 3 * is_port(p, "bad-typo");
    float *spot = lks_data(p, "spot"), *strike = lks_data(p, "strike"), *years = lks_data(p, "years"),
          *call = lks_data(p, "call"), *put = lks_data(p, "put");
    for (int i = 0, n = lks_int(p, "n"); i < n; i++) {
        float s = spot[i], k = strike[i], t = years[i], w = 0.3f * (how ? 1 / fast_rsqrt(t) : sqrtf(t));
        float d1 = ((how ? fast_log(s / k) : logf(s / k)) + 0.065f * t) / w,
              now = k * (how ? fast_exp(-0.02f * t) : expf(-0.02f * t));
        float n1 = normal(d1, how), n2 = normal(d1 - w, how);
        call[i] = s * n1 - now * n2, put[i] = now * (1 - n2) - s * (1 - n1);
    }
    return 0;
}

LKS_PLUGIN(registry)
{
    static const char *const names[] = {"ok-float", "ok-cuda-sample", "bad-three-terms", "bad-typo"};
    lks_case *c = lks_add_case(registry, "black_scholes", describe, reference);
    lks_add_size(c, "n", 1, 8192);
    FOR (i, 4) {
        lks_variant *v = lks_add_variant(c, names[i], LKS_HOST, port);
        lks_set_user(v, (void *)names[i]);
    }
}
