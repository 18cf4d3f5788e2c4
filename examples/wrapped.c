/* Two existing functions with a signature of their own, wrapped unchanged. One's file has its own main.
 *
 * lockstep-sources: existing/smooth.c existing/smooth_fast.cpp
 */
#include <lockstep.h>

typedef void smoother(double *out, const double *samples, int count, int window);
smoother moving_average, moving_average_fast;

static void describe(lks_problem *p)
{
    lks_input(p, "samples", LKS_F64, LKS_SHAPE(lks_int(p, "count")));
    lks_output(p, "out", LKS_F64, LKS_SHAPE(lks_int(p, "count")));
}

static int call(lks_problem *p, smoother *smooth)
{
    smooth(lks_data(p, "out"), lks_data(p, "samples"), (int)lks_int(p, "count"), (int)lks_int(p, "window"));
    return 0;
}

static int plain(lks_problem *p)
{
    return call(p, moving_average);
}

static int fast(lks_problem *p)
{
    return call(p, moving_average_fast);
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "smooth", describe, plain);
    lks_add_size(c, "count", 1, 1 << 18);
    lks_add_int(c, "window", 1, 32);
    lks_set_default(c, "window", 20);
    lks_add_variant(c, "blocks", LKS_HOST, fast);
}
