/* tt-metal#55438: batch norm's running variance is fed the sum of squares over n, not over n - 1. */
#include "../port.h"

static void describe(lks_problem *p)
{
    int64_t channels = lks_int(p, "channels");
    lks_input(p, "x", LKS_F32, LKS_SHAPE(channels, lks_int(p, "n")));
    lks_set_range(lks_inout(p, "running", LKS_F32, LKS_SHAPE(channels)), 0, 2);
}

static int update(lks_problem *p, int lost, int backwards)
{
    int64_t channels = lks_int(p, "channels"), n = lks_int(p, "n");
    const float *x = lks_data(p, "x");
    float *running = lks_data(p, "running");
    for (int64_t c = 0; c < channels; c++, x += n) {
        float mean = 0, squares = 0;
        for (int64_t i = 0; i < n; i++)
            mean += x[backwards ? n - 1 - i : i];
        mean /= (float)n;
        for (int64_t i = 0; i < n; i++) {
            float d = x[backwards ? n - 1 - i : i] - mean;
            squares += d * d;
        }
        running[c] = 0.9f * running[c] + 0.1f * squares / (float)(n > 1 ? n - lost : 1);
    }
    return 0;
}

static int reference(lks_problem *p)
{
    return update(p, 1, 0);
}
static int biased(lks_problem *p)
{
    return update(p, 0, 1);
}
static int unbiased(lks_problem *p)
{
    return update(p, 1, 1);
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "running_variance", describe, reference);
    lks_add_size(c, "channels", 1, 32);
    lks_add_size(c, "n", 2, 4096);
    lks_add_variant(c, "bad-biased", LKS_HOST, biased);
    lks_add_variant(c, "ok-unbiased", LKS_HOST, unbiased);
}
