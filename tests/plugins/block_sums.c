/* A long sum against a reference in double. The port is right: it adds the sums of blocks to one float, as
 * atomics do. */
#include "../ports/port.h"

enum { BLOCK = 512 };

static void describe(lks_problem *p)
{
    lks_input(p, "x", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
    lks_output(p, "total", LKS_F32, LKS_SHAPE(1));
}

static int reference(lks_problem *p)
{
    const float *x = lks_data(p, "x");
    int n = lks_int(p, "n");
    double total = 0;
    FOR (i, n)
        total += x[i];
    *(float *)lks_data(p, "total") = (float)total;
    return 0;
}

static int port(lks_problem *p)
{
    const float *x = lks_data(p, "x");
    int n = lks_int(p, "n");
    float total = 0;
    for (int first = 0; first < n; first += BLOCK) {
        float lane[32] = {0};
        for (int i = first; i < n && i < first + BLOCK; i++)
            lane[i % 32] += x[i];
        total += warp_sum(lane);
    }
    *(float *)lks_data(p, "total") = total;
    return 0;
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "block_sums", describe, reference);
    lks_add_size(c, "n", 1, 4096);
    lks_add_variant(c, "blocks", LKS_HOST, port);
}
