/* out[index[i]] += x[i].
 * ok-atomic       in another order
 * ok-private      eight private copies, then merged
 * bad-lost-update of two neighbours with one index, the first is lost
 * bad-last-bin    the merge misses the last bin */
#include "../port.h"

static void describe(lks_problem *p)
{
    int64_t n = lks_int(p, "n"), bins = lks_int(p, "bins");
    lks_input(p, "x", LKS_F32, LKS_SHAPE(n));
    lks_inout(p, "out", LKS_F32, LKS_SHAPE(bins));
    lks_set_range(lks_input(p, "index", LKS_I32, LKS_SHAPE(n)), 0, bins > 1 ? bins - 1 : 1);
}

static int reference(lks_problem *p)
{
    int n = lks_int(p, "n"), *index = lks_data(p, "index");
    float *x = lks_data(p, "x"), *out = lks_data(p, "out");
    FOR (i, n)
        out[index[i]] += x[i];
    return 0;
}

static int port(lks_problem *p)
{
    int n = lks_int(p, "n"), bins = lks_int(p, "bins"), *index = lks_data(p, "index"),
        lose = is_port(p, "bad-lost-update");
    float *x = lks_data(p, "x"), *out = lks_data(p, "out"), own[8][bins];
    if (is_port(p, "ok-atomic")) {
        FOR (l, 32)
            for (int i = 31 - l; i < n; i += 32)
                out[index[i]] += x[i];
        return 0;
    }
    memset(own, 0, sizeof own);
    FOR (i, n)
        if (!(lose && i % 2 == 0 && i + 1 < n && index[i] == index[i + 1]))
            own[i / 32 % 8][index[i]] += x[i];
    bins -= is_port(p, "bad-last-bin");
    FOR (k, 8)
        FOR (b, bins)
            out[b] += own[k][b];
    return 0;
}

LKS_PLUGIN(registry)
{
    static const char *const names[] = {"ok-atomic", "ok-private", "bad-lost-update", "bad-last-bin"};
    lks_case *c = lks_add_case(registry, "scatter_add", describe, reference);
    lks_add_size(c, "n", 1, 16384);
    lks_add_size(c, "bins", 2, 1024);
    FOR (i, 4) {
        lks_variant *v = lks_add_variant(c, names[i], LKS_HOST, port);
        lks_set_user(v, (void *)names[i]);
    }
}
