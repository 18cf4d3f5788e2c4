/* pytorch#31421: a product whose inner size is 0 returns early, and leaves rubbish where zeros belong. */
#include "../port.h"

static void describe(lks_problem *p)
{
    int64_t m = lks_int(p, "m"), k = lks_int(p, "k");
    lks_input(p, "a", LKS_F32, LKS_SHAPE(m, k));
    lks_input(p, "x", LKS_F32, LKS_SHAPE(k));
    lks_output(p, "y", LKS_F32, LKS_SHAPE(m));
}

static int product(lks_problem *p)
{
    int64_t m = lks_int(p, "m"), k = lks_int(p, "k");
    const float *a = lks_data(p, "a"), *x = lks_data(p, "x");
    float *y = lks_data(p, "y");
    for (int64_t i = 0; i < m; i++) {
        float sum = 0;
        for (int64_t l = 0; l < k; l++)
            sum += a[i * k + l] * x[l];
        y[i] = sum;
    }
    return 0;
}

static int returns_early(lks_problem *p)
{
    return lks_int(p, "k") == 0 ? 0 : product(p);
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "matvec", describe, product);
    lks_add_size(c, "m", 1, 256);
    lks_add_size(c, "k", 0, 256);
    lks_add_variant(c, "bad-returns-early", LKS_HOST, returns_early);
    lks_add_variant(c, "ok-writes-zeros", LKS_HOST, product);
}
