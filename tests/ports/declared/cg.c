/* Conjugate gradients on a shifted 1-D Laplacian, until |r| <= 1e-4 |b|.
 * ok-tree-dots    tree dot products
 * ok-every-fourth reads the residual back only every fourth iteration, and so ends nearer the solution
 * ok-jacobi       with a diagonal preconditioner
 * bad-unsquared   compares |r|^2 with 1e-4 |b|^2
 * bad-capped      gives up after 12 iterations */
#include "../port.h"

static double residual(lks_problem *p, const void *answer)
{
    int n = lks_int(p, "n");
    const float *x = answer, *d = lks_data(p, "diagonal"), *b = lks_data(p, "b");
    double r = 0, s = 0;
    FOR (i, n) {
        double t = b[i] - (double)d[i] * x[i] + (i ? x[i - 1] : 0) + (i + 1 < n ? x[i + 1] : 0);
        r += t * t;
        s += (double)b[i] * b[i];
    }
    return r ? sqrt(r / s) : 0;
}
static void describe(lks_problem *p)
{
    lks_shape s = LKS_SHAPE(lks_int(p, "n"));
    lks_set_range(lks_input(p, "diagonal", LKS_F32, s), 2.01, 2.5);
    lks_input(p, "b", LKS_F32, s);
    lks_set_residual(lks_output(p, "x", LKS_F32, s), residual, 2e-4);
}

static float plain_dot(const float *a, const float *b, int n)
{
    float sum = 0;
    FOR (i, n)
        sum += a[i] * b[i];
    return sum;
}

static int iterate(lks_problem *p, float (*dot)(const float *, const float *, int), int every, int jacobi,
                   float goal, int most)
{
    int n = lks_int(p, "n");
    float *d = lks_data(p, "diagonal"), *b = lks_data(p, "b"), *x = lks_data(p, "x"), r[n], z[n], s[n], q[n],
          last = 1;
    FOR (i, n)
        x[i] = s[i] = 0, r[i] = b[i];
    goal *= dot(b, b, n);
    for (int k = 0; k < most && (k % every || dot(r, r, n) > goal); k++) {
        FOR (i, n)
            z[i] = jacobi ? r[i] / d[i] : r[i];
        float rz = dot(r, z, n);
        if (rz < 1e-30f)
            break;
        FOR (i, n)
            s[i] = z[i] + rz / last * s[i];
        FOR (i, n)
            q[i] = d[i] * s[i] - (i ? s[i - 1] : 0) - (i + 1 < n ? s[i + 1] : 0);
        float alpha = (last = rz) / dot(s, q, n);
        FOR (i, n)
            x[i] += alpha * s[i], r[i] -= alpha * q[i];
    }
    return 0;
}

static int reference(lks_problem *p)
{
    return iterate(p, plain_dot, 1, 0, 1e-8f, 1000);
}

static float tree_dot(const float *a, const float *b, int n)
{
    return warp_dot(a, b, n);
}

static int port(lks_problem *p)
{
    return iterate(p, tree_dot, is_port(p, "ok-every-fourth") ? 4 : 1, is_port(p, "ok-jacobi"),
                   is_port(p, "bad-unsquared") ? 1e-4f : 1e-8f, is_port(p, "bad-capped") ? 12 : 1000);
}

LKS_PLUGIN(registry)
{
    static const char *const names[] = {"ok-tree-dots", "ok-every-fourth", "ok-jacobi", "bad-unsquared",
                                        "bad-capped"};
    lks_case *c = lks_add_case(registry, "cg", describe, reference);
    lks_add_size(c, "n", 1, 512);
    FOR (i, 5) {
        lks_variant *v = lks_add_variant(c, names[i], LKS_HOST, port);
        lks_set_user(v, (void *)names[i]);
    }
}
