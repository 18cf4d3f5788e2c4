/* A diagonally dominant tridiagonal system. The domain includes Poisson's (-1, 2, -1).
 * ok-cyclic      parallel cyclic reduction
 * bad-five-steps stops after the five steps that a warp can do, which is 0.3 off on Poisson's matrix
 * bad-floor-log  takes floor(log2 n) steps */
#include "../port.h"

static void describe(lks_problem *p)
{
    lks_shape s = LKS_SHAPE(lks_int(p, "n"));
    lks_set_range(lks_input(p, "a", LKS_F32, s), -1, 0);
    lks_set_range(lks_input(p, "b", LKS_F32, s), 2, 3);
    lks_set_range(lks_input(p, "c", LKS_F32, s), -1, 0);
    lks_input(p, "d", LKS_F32, s);
    lks_output(p, "x", LKS_F32, s);
}

static int reference(lks_problem *p)
{
    int n = lks_int(p, "n");
    float *a = lks_data(p, "a"), *b = lks_data(p, "b"), *c = lks_data(p, "c"), *d = lks_data(p, "d"),
          *x = lks_data(p, "x"), e[n];
    FOR (i, n) {
        float m = i ? b[i] - a[i] * e[i - 1] : b[i];
        e[i] = c[i] / m, x[i] = (i ? d[i] - a[i] * x[i - 1] : d[i]) / m;
    }
    for (int i = n - 2; i >= 0; i--)
        x[i] -= e[i] * x[i + 1];
    return 0;
}

static int port(lks_problem *p)
{
    int n = lks_int(p, "n"), end = is_port(p, "bad-five-steps") && n > 32 ? 32
                                   : is_port(p, "bad-floor-log")          ? n / 2 + 1
                                                                          : n;
    float *in[] = {lks_data(p, "a"), lks_data(p, "b"), lks_data(p, "c"), lks_data(p, "d")},
          *x = lks_data(p, "x"), r[n][4], t[n][4], none[4] = {0, 1, 0, 0};
    FOR (i, n)
        FOR (k, 4)
            r[i][k] = in[k][i];
    r[0][0] = r[n - 1][2] = 0;
    for (int s = 1; s < end; s *= 2) {
        FOR (i, n) {
            float *lo = i >= s ? r[i - s] : none, *hi = i + s < n ? r[i + s] : none, u = -r[i][0] / lo[1],
                  v = -r[i][2] / hi[1];
            t[i][0] = u * lo[0], t[i][1] = r[i][1] + u * lo[2] + v * hi[0], t[i][2] = v * hi[2],
            t[i][3] = r[i][3] + u * lo[3] + v * hi[3];
        }
        memcpy(r, t, sizeof r);
    }
    FOR (i, n)
        x[i] = r[i][3] / r[i][1];
    return 0;
}

LKS_PLUGIN(registry)
{
    static const char *const names[] = {"ok-cyclic", "bad-five-steps", "bad-floor-log"};
    lks_case *c = lks_add_case(registry, "tridiagonal", describe, reference);
    lks_add_size(c, "n", 1, 512);
    FOR (i, 3) {
        lks_variant *v = lks_add_variant(c, names[i], LKS_HOST, port);
        lks_set_user(v, (void *)names[i]);
    }
}
