/* RMS normalisation of each row, with a weight and eps = 1e-5.
 * ok-warp         tree sum, rsqrtf
 * bad-eps-outside divides by rms + eps
 * bad-eps-1e-6    another model's eps
 * bad-padded-mean divides by the width rounded up to 4 */
#include "../port.h"

static void describe(lks_problem *p)
{
    lks_shape s = LKS_SHAPE(lks_int(p, "rows"), lks_int(p, "d"));
    lks_input(p, "x", LKS_F32, s);
    lks_input(p, "w", LKS_F32, LKS_SHAPE(lks_int(p, "d")));
    lks_output(p, "y", LKS_F32, s);
}

static int reference(lks_problem *p)
{
    int d = lks_int(p, "d");
    const float *x = lks_data(p, "x"), *w = lks_data(p, "w");
    float *y = lks_data(p, "y");
    FOR (r, lks_int(p, "rows")) {
        float sum = 0;
        FOR (i, d)
            sum += x[r * d + i] * x[r * d + i];
        FOR (i, d)
            y[r * d + i] = x[r * d + i] / sqrtf(sum / d + 1e-5f) * w[i];
    }
    return 0;
}

static int port(lks_problem *p)
{
    int d = lks_int(p, "d");
    const float *x = lks_data(p, "x"), *w = lks_data(p, "w");
    float *y = lks_data(p, "y");
    FOR (r, lks_int(p, "rows")) {
        float ms =
            warp_dot(x + r * d, x + r * d, d) * (1.f / (is_port(p, "bad-padded-mean") ? (d + 3) & ~3 : d));
        float inverse = is_port(p, "bad-eps-outside")
                            ? 1 / (sqrtf(ms) + 1e-5f)
                            : fast_rsqrt(ms + (is_port(p, "bad-eps-1e-6") ? 1e-6f : 1e-5f));
        FOR (i, d)
            y[r * d + i] = x[r * d + i] * (inverse * w[i]);
    }
    return 0;
}

LKS_PLUGIN(registry)
{
    static const char *const names[] = {"ok-warp", "bad-eps-outside", "bad-eps-1e-6", "bad-padded-mean"};
    lks_case *c = lks_add_case(registry, "rmsnorm", describe, reference);
    lks_add_size(c, "rows", 1, 8);
    lks_add_size(c, "d", 1, 2048);
    FOR (i, 4) {
        lks_variant *v = lks_add_variant(c, names[i], LKS_HOST, port);
        lks_set_user(v, (void *)names[i]);
    }
}
