/* A reference that has the memory for one run, and for none of those that would measure an allowance. */
#include <lockstep.h>

static void describe(lks_problem *p)
{
    lks_input(p, "x", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
    lks_output(p, "y", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
}

static int scale(lks_problem *p, float factor)
{
    const float *x = lks_data(p, "x");
    float *y = lks_data(p, "y");
    for (int64_t i = 0; i < lks_int(p, "n"); i++)
        y[i] = factor * x[i];
    return 0;
}

static int reference(lks_problem *p)
{
    static int runs;
    return runs++ ? lks_forward(p, (lks_status){LKS_ERROR_MEMORY, "out of memory"}) : scale(p, 3);
}

static int negates(lks_problem *p)
{
    return scale(p, -3);
}

/* Only a measured allowance could tell whether this is rounding. */
static int nearly(lks_problem *p)
{
    return scale(p, 3.0001F);
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "cramped", describe, reference);
    lks_add_size(c, "n", 1, 1000);
    lks_add_variant(c, "negates", LKS_HOST, negates);
    lks_add_variant(c, "nearly", LKS_HOST, nearly);
}
