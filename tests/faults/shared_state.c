/* Ports that change what their reference depends on. In one process with it, each would move the expected
 * answer to its own. */
#include "port.h"

#include <fenv.h>

static int rounds(lks_problem *p)
{
    work w = vector_work(p);
    for (int64_t i = 0; i < w.n; i++)
        w.y[i] = (float)lrintf(100 * w.x[i]);
    return 0;
}

static int leaves_rounding_mode(lks_problem *p)
{
    fesetround(FE_UPWARD);
    return rounds(p);
}

static float weight = 0.5F;

static int weighs(lks_problem *p)
{
    work w = vector_work(p);
    for (int64_t i = 0; i < w.n; i++)
        w.y[i] = weight * w.x[i];
    return 0;
}

static int overwrites_constant(lks_problem *p)
{
    weight = 0.25F;
    return weighs(p);
}

/* Whoever calls first fills the table. */
static int adds_from_table(lks_problem *p, float step)
{
    static float table[4];
    static int filled;
    for (; filled < 4; filled++)
        table[filled] = step * (float)(filled + 1);
    work w = vector_work(p);
    for (int64_t i = 0; i < w.n; i++)
        w.y[i] = w.x[i] + table[i % 4];
    return 0;
}

static int adds(lks_problem *p)
{
    return adds_from_table(p, 1);
}

static int fills_table_wrongly(lks_problem *p)
{
    return adds_from_table(p, 2);
}

/* Each case also has its reference as a port, which comes after the wrong one and is right. */
static void add_ports(lks_registry *registry, const char *name, lks_run_fn *reference, lks_run_fn *wrong)
{
    lks_case *c = add_case(registry, name, describe_vector, reference, 0, 40);
    lks_add_variant(c, "wrong", BACKEND, wrong);
    lks_add_variant(c, "right", BACKEND, reference);
}

LKS_PLUGIN(registry)
{
    add_ports(registry, "rounding_mode", rounds, leaves_rounding_mode);
    add_ports(registry, "constant", weighs, overwrites_constant);
    add_ports(registry, "lazy_table", adds, fills_table_wrongly);
}
