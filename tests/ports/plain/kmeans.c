/* The nearest of k centroids to each point in 16 dimensions.
 * ok-tree        tree sums of squares
 * ok-gemm        |c|^2 - 2 x.c, as a GEMM would give
 * bad-half-distances compares distances in half precision
 * bad-odd-k      takes centroids in pairs and misses an odd last one */
#include "../port.h"

static void describe(lks_problem *p)
{
    lks_input(p, "x", LKS_F32, LKS_SHAPE(lks_int(p, "n"), 16));
    lks_input(p, "c", LKS_F32, LKS_SHAPE(lks_int(p, "k"), 16));
    lks_output(p, "label", LKS_I32, LKS_SHAPE(lks_int(p, "n")));
}

static int reference(lks_problem *p)
{
    int n = lks_int(p, "n"), k = lks_int(p, "k"), *label = lks_data(p, "label");
    float *x = lks_data(p, "x"), *c = lks_data(p, "c");
    FOR (i, n) {
        float least = INFINITY;
        FOR (j, k) {
            float sum = 0;
            FOR (t, 16)
                sum += (x[16 * i + t] - c[16 * j + t]) * (x[16 * i + t] - c[16 * j + t]);
            if (sum < least)
                least = sum, label[i] = j;
        }
    }
    return 0;
}

static int port(lks_problem *p)
{
    int n = lks_int(p, "n"), k = lks_int(p, "k") & ~is_port(p, "bad-odd-k"), *label = lks_data(p, "label");
    int gemm = is_port(p, "ok-gemm"), half = is_port(p, "bad-half-distances");
    float *x = lks_data(p, "x"), *c = lks_data(p, "c"), t[16];
    FOR (i, n) {
        float least = INFINITY;
        FOR (j, k) {
            FOR (l, 16)
                t[l] = gemm ? c[16 * j + l] * (c[16 * j + l] - 2 * x[16 * i + l])
                            : (x[16 * i + l] - c[16 * j + l]) * (x[16 * i + l] - c[16 * j + l]);
            for (int s = 8; s; s /= 2)
                FOR (l, s)
                    t[l] += t[l + s];
            float sum = half ? (float)(_Float16)t[0] : t[0];
            if (sum < least || !j)
                least = sum, label[i] = j;
        }
    }
    return 0;
}

LKS_PLUGIN(registry)
{
    static const char *const names[] = {"ok-tree", "ok-gemm", "bad-half-distances", "bad-odd-k"};
    lks_case *c = lks_add_case(registry, "kmeans", describe, reference);
    lks_add_size(c, "n", 1, 512);
    lks_add_size(c, "k", 2, 32);
    FOR (i, 4) {
        lks_variant *v = lks_add_variant(c, names[i], LKS_HOST, port);
        lks_set_user(v, (void *)names[i]);
    }
}
