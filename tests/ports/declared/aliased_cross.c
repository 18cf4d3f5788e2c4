/* pytorch#87551: a cross product stores each component as it goes, which is wrong if the output is an input.
 */
#include "../port.h"

static void describe(lks_problem *p)
{
    int64_t n = lks_int(p, "n");
    lks_buffer *a = lks_input(p, "a", LKS_F32, LKS_SHAPE(n, 3));
    lks_input(p, "b", LKS_F32, LKS_SHAPE(n, 3));
    lks_allow_alias(lks_output(p, "y", LKS_F32, LKS_SHAPE(n, 3)), a);
}

static int cross(lks_problem *p, int loads_first)
{
    const float *a = lks_data(p, "a"), *b = lks_data(p, "b");
    float *y = lks_data(p, "y");
    for (int64_t i = 0, n = lks_int(p, "n"); i < n; i++, a += 3, b += 3, y += 3) {
        const float held_a[3] = {a[0], a[1], a[2]}, held_b[3] = {b[0], b[1], b[2]};
        const float *u = loads_first ? held_a : a, *v = loads_first ? held_b : b;
        for (int k = 0; k < 3; k++)
            y[k] = u[(k + 1) % 3] * v[(k + 2) % 3] - u[(k + 2) % 3] * v[(k + 1) % 3];
    }
    return 0;
}

static int stores_early(lks_problem *p)
{
    return cross(p, 0);
}
static int loads_first(lks_problem *p)
{
    return cross(p, 1);
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "cross", describe, loads_first);
    lks_add_size(c, "n", 1, 1 << 14);
    lks_add_variant(c, "bad-stores-early", LKS_HOST, stores_early);
    lks_add_variant(c, "ok-loads-first", LKS_HOST, loads_first);
}
