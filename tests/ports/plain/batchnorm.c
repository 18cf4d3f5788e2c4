/* Batch normalisation in training, over at least 32 samples, which also gives the unbiased variance.
 * ok-two-pass   tree sums, rsqrtf
 * ok-welford    Welford's update, then y = x * a + b
 * fragile-one-pass  E[x^2] - E[x]^2 in float, which collapses when the mean is large beside the spread
 * bad-biased    gives the biased variance */
#include "../port.h"

static void describe(lks_problem *p)
{
    lks_shape s = LKS_SHAPE(lks_int(p, "channels"), lks_int(p, "n"));
    lks_input(p, "x", LKS_F32, s);
    lks_output(p, "y", LKS_F32, s);
    lks_output(p, "variance", LKS_F32, LKS_SHAPE(lks_int(p, "channels")));
}

static int reference(lks_problem *p)
{
    int n = lks_int(p, "n");
    FOR (c, lks_int(p, "channels")) {
        float *x = (float *)lks_data(p, "x") + c * n, *y = (float *)lks_data(p, "y") + c * n, mean = 0,
              m2 = 0;
        FOR (i, n)
            mean += x[i];
        mean /= n;
        FOR (i, n)
            m2 += (x[i] - mean) * (x[i] - mean);
        FOR (i, n)
            y[i] = (x[i] - mean) / sqrtf(m2 / n + 1e-5f);
        ((float *)lks_data(p, "variance"))[c] = m2 / (n - 1);
    }
    return 0;
}

static int port(lks_problem *p)
{
    int n = lks_int(p, "n"), welford = is_port(p, "ok-welford");
    FOR (c, lks_int(p, "channels")) {
        float *x = (float *)lks_data(p, "x") + c * n, *y = (float *)lks_data(p, "y") + c * n, lane[32] = {0};
        FOR (i, n)
            lane[i % 32] += x[i];
        float mean = warp_sum(lane) / n;
        FOR (i, n)
            y[i] = x[i] - mean;
        float m2 = is_port(p, "fragile-one-pass") ? warp_dot(x, x, n) - n * mean * mean : warp_dot(y, y, n);
        if (welford) {
            mean = m2 = 0;
            FOR (i, n) {
                float delta = x[i] - mean;
                mean += delta / (i + 1), m2 += delta * (x[i] - mean);
            }
        }
        float a = fast_rsqrt(m2 / n + 1e-5f);
        FOR (i, n)
            y[i] = welford ? fmaf(x[i], a, -mean * a) : y[i] * a;
        ((float *)lks_data(p, "variance"))[c] = m2 / (is_port(p, "bad-biased") ? n : n - 1);
    }
    return 0;
}

LKS_PLUGIN(registry)
{
    static const char *const names[] = {"ok-two-pass", "ok-welford", "fragile-one-pass", "bad-biased"};
    lks_case *c = lks_add_case(registry, "batchnorm", describe, reference);
    lks_add_size(c, "channels", 1, 8);
    lks_add_size(c, "n", 32, 2048);
    FOR (i, 4) {
        lks_variant *v = lks_add_variant(c, names[i], LKS_HOST, port);
        lks_set_user(v, (void *)names[i]);
    }
}
