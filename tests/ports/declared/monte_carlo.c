/* The Monte Carlo price of an at-the-money call. Any good random stream will do.
 * ok-other-stream another stream of random numbers
 * bad-no-ito      the drift lacks -sigma^2 / 2
 * bad-shared-seed every 32 paths share one stream position */
#include "../port.h"

static void describe(lks_problem *p)
{
    lks_set_range(lks_input(p, "sigma", LKS_F32, LKS_SHAPE(4)), 0.2, 0.4);
    lks_buffer *seed = lks_input(p, "seed", LKS_I32, LKS_SHAPE(1));
    lks_allow_random(lks_output(p, "price", LKS_F32, LKS_SHAPE(4)), seed);
}

static int simulate(lks_problem *p, uint64_t stream, float ito, int share)
{
    int paths = lks_int(p, "paths");
    float *sigma = lks_data(p, "sigma"), *price = lks_data(p, "price");
    stream += (uint64_t) * (uint32_t *)lks_data(p, "seed") << 8;
    double sum[4] = {0};
    FOR (i, paths) {
        float z = sqrtf(-2 * logf(random_unit(stream, i / share * 2))) *
                  cosf(6.2831853f * (float)random_unit(stream, i / share * 2 + 1));
        FOR (k, 4)
            sum[k] += fmaxf(expf(sigma[k] * z - ito * sigma[k] * sigma[k]) - 1, 0);
    }
    FOR (k, 4)
        price[k] = 100 * sum[k] / paths;
    return 0;
}

static int reference(lks_problem *p)
{
    return simulate(p, 1, 0.5f, 1);
}

static int port(lks_problem *p)
{
    return simulate(p, 2, is_port(p, "bad-no-ito") ? 0 : 0.5f, is_port(p, "bad-shared-seed") ? 32 : 1);
}

LKS_PLUGIN(registry)
{
    static const char *const names[] = {"ok-other-stream", "bad-no-ito", "bad-shared-seed"};
    lks_case *c = lks_add_case(registry, "monte_carlo", describe, reference);
    lks_add_size(c, "paths", 1000, 8000);
    FOR (i, 3) {
        lks_variant *v = lks_add_variant(c, names[i], LKS_HOST, port);
        lks_set_user(v, (void *)names[i]);
    }
}
