/* One AdamW step, in place.
 * ok-fused           the corrections are worked out on the host in double, as PyTorch does
 * bad-eps-inside     sqrt(v + eps), which stalls parameters with small gradients
 * bad-eps-uncorrected eps is added before the bias correction, so it is up to 32 times too large
 * bad-step-late      corrects for step + 1 */
#include "../port.h"

static void describe(lks_problem *p)
{
    lks_shape s = LKS_SHAPE(lks_int(p, "n"));
    lks_inout(p, "w", LKS_F32, s);
    lks_input(p, "g", LKS_F32, s);
    lks_inout(p, "m", LKS_F32, s);
    lks_set_range(lks_inout(p, "v", LKS_F32, s), 0, 1);
}

static int reference(lks_problem *p)
{
    int n = lks_int(p, "n"), t = lks_int(p, "step");
    float *w = lks_data(p, "w"), *g = lks_data(p, "g"), *m = lks_data(p, "m"), *v = lks_data(p, "v");
    float b1 = 0.9f, b2 = 0.999f, lr = 1e-3f, c1 = 1 - powf(b1, t), c2 = 1 - powf(b2, t);
    FOR (i, n) {
        m[i] = b1 * m[i] + (1 - b1) * g[i], v[i] = b2 * v[i] + (1 - b2) * g[i] * g[i];
        w[i] -= lr * (m[i] / c1 / (sqrtf(v[i] / c2) + 1e-8f) + 0.01f * w[i]);
    }
    return 0;
}

static int port(lks_problem *p)
{
    int n = lks_int(p, "n"), t = lks_int(p, "step") + is_port(p, "bad-step-late");
    int inside = is_port(p, "bad-eps-inside"), early = is_port(p, "bad-eps-uncorrected");
    float *w = lks_data(p, "w"), *g = lks_data(p, "g"), *m = lks_data(p, "m"), *v = lks_data(p, "v");
    float b1 = 0.9f, b2 = 0.999f, size = 1e-3 / (1 - pow(b1, t)), r = 1 / sqrt(1 - pow(b2, t));
    FOR (i, n) {
        m[i] = fmaf(1 - b1, g[i] - m[i], m[i]), v[i] = fmaf(b2, v[i], (1 - b2) * (g[i] * g[i]));
        float below = inside  ? sqrtf(v[i] * r * r + 1e-8f)
                      : early ? (sqrtf(v[i]) + 1e-8f) * r
                              : sqrtf(v[i]) * r + 1e-8f;
        w[i] = w[i] * (float)(1 - 1e-5) - size * approximate(m[i] / below);
    }
    return 0;
}

LKS_PLUGIN(registry)
{
    static const char *const names[] = {"ok-fused", "bad-eps-inside", "bad-eps-uncorrected", "bad-step-late"};
    lks_case *c = lks_add_case(registry, "adam", describe, reference);
    lks_add_size(c, "n", 1, 16384);
    lks_add_int(c, "step", 1, 1000);
    FOR (i, 4) {
        lks_variant *v = lks_add_variant(c, names[i], LKS_HOST, port);
        lks_set_user(v, (void *)names[i]);
    }
}
