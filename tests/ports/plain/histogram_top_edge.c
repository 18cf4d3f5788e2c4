/* cupy#3473: a histogram from the least value to the greatest; the port's last bin is open, so it drops the
 * greatest. */
#include "../port.h"

enum { BINS = 16 };

static void describe(lks_problem *p)
{
    lks_input(p, "x", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
    lks_output(p, "count", LKS_I32, LKS_SHAPE(BINS));
}

static int histogram(lks_problem *p, int closed)
{
    int64_t n = lks_int(p, "n");
    const float *x = lks_data(p, "x");
    int32_t *count = memset(lks_data(p, "count"), 0, BINS * sizeof *count);
    float lo = x[0], hi = x[0];
    for (int64_t i = 0; i < n; i++) {
        lo = x[i] < lo ? x[i] : lo;
        hi = x[i] > hi ? x[i] : hi;
    }
    for (int64_t i = 0; i < n; i++) {
        double at = hi > lo ? ((double)x[i] - lo) / ((double)hi - lo) * BINS : 0;
        if (at < BINS)
            count[(int)at]++;
        else if (closed)
            count[BINS - 1]++;
    }
    return 0;
}

static int open_top(lks_problem *p)
{
    return histogram(p, 0);
}
static int closed_top(lks_problem *p)
{
    return histogram(p, 1);
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "histogram", describe, closed_top);
    lks_add_size(c, "n", 1, 1 << 16);
    lks_add_variant(c, "bad-open-top", LKS_HOST, open_top);
    lks_add_variant(c, "ok-closed-top", LKS_HOST, closed_top);
}
