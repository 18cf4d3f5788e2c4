/* An OpenMP target port. It moves its own data, so to Lockstep it is a host variant. Where OpenMP falls back
 * on the host, Lockstep says so. */
#include <lockstep.h>

static void describe(lks_problem *p)
{
    lks_input(p, "x", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
    lks_output(p, "y", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
}

static int reference(lks_problem *p)
{
    const float *x = lks_data(p, "x");
    float *y = lks_data(p, "y");
    for (int64_t i = 0, n = lks_int(p, "n"); i < n; i++)
        y[i] = x[i] * x[i] * (3 - 2 * x[i]);
    return 0;
}

static int offloaded(lks_problem *p)
{
    const float *x = lks_data(p, "x");
    float *y = lks_data(p, "y");
    int64_t n = lks_int(p, "n");
#pragma omp target teams distribute parallel for map(to : x[:n]) map(from : y[:n])
    for (int64_t i = 0; i < n; i++)
        y[i] = x[i] * x[i] * (3 - 2 * x[i]);
    return 0;
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "smoothstep", describe, reference);
    lks_add_size(c, "n", 1, 1 << 20);
    lks_add_variant(c, "target", LKS_HOST, offloaded);
}
