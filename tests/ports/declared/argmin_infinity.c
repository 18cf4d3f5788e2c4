/* cub#642: an arg-minimum starts from the largest finite float, which wins when every value is +Inf. */
#include "../port.h"

static void describe(lks_problem *p)
{
    lks_allow_special(lks_input(p, "x", LKS_F32, LKS_SHAPE(lks_int(p, "n"))));
    lks_output(p, "least", LKS_F32, LKS_SHAPE(1));
    lks_output(p, "place", LKS_I32, LKS_SHAPE(1));
}

static int search(lks_problem *p, float least, int32_t place)
{
    const float *x = lks_data(p, "x");
    for (int32_t i = 0, n = (int32_t)lks_int(p, "n"); i < n; i++)
        if (x[i] < least)
            least = x[i], place = i;
    *(float *)lks_data(p, "least") = least;
    *(int32_t *)lks_data(p, "place") = place;
    return 0;
}

static int from_first(lks_problem *p)
{
    return search(p, *(const float *)lks_data(p, "x"), 0);
}
static int from_largest(lks_problem *p)
{
    return search(p, FLT_MAX, 1);
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "argmin", describe, from_first);
    lks_add_size(c, "n", 1, 1 << 16);
    lks_add_variant(c, "bad-from-largest", LKS_HOST, from_largest);
    lks_add_variant(c, "ok-from-first", LKS_HOST, from_first);
}
