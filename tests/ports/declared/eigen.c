/* Eigenvalues (ascending) and eigenvectors (rows) of a symmetric matrix, by Jacobi's method. Each vector's
 * sign is free. ok-other-order  visits the pairs in another order bad-three-sweeps stops before it has
 * converged bad-unsorted-vectors sorts the values and not the vectors */
#include "../port.h"

static void describe(lks_problem *p)
{
    int64_t n = lks_int(p, "n");
    lks_input(p, "a", LKS_F32, LKS_SHAPE(n, n));
    lks_output(p, "w", LKS_F32, LKS_SHAPE(n));
    lks_allow_any_sign(lks_output(p, "v", LKS_F32, LKS_SHAPE(n, n)), 1);
}

static int jacobi(lks_problem *p, int backwards, int sweeps, int sort_vectors)
{
    int n = lks_int(p, "n");
    float(*in)[n] = lks_data(p, "a"), (*v)[n] = lks_data(p, "v"), *w = lks_data(p, "w"), a[n][n], t;
    FOR (i, n)
        FOR (j, n)
            a[i][j] = i > j ? in[i][j] : in[j][i], v[i][j] = i == j;
    FOR (sweep, sweeps)
        FOR (y, n)
            FOR (x, y) {
                int i = backwards ? n - 1 - y : x, j = backwards ? n - 1 - x : y;
                if (fabsf(a[i][j]) <= 1e-9f * (fabsf(a[i][i]) + fabsf(a[j][j])))
                    continue;
                float z = (a[j][j] - a[i][i]) / (2 * a[i][j]),
                      tangent = copysignf(1, z) / (fabsf(z) + sqrtf(1 + z * z));
                float c = 1 / sqrtf(1 + tangent * tangent), s = tangent * c;
                FOR (k, n)
                    t = a[i][k], a[i][k] = c * t - s * a[j][k], a[j][k] = s * t + c * a[j][k];
                FOR (k, n)
                    t = a[k][i], a[k][i] = c * t - s * a[k][j], a[k][j] = s * t + c * a[k][j];
                FOR (k, n)
                    t = v[i][k], v[i][k] = c * t - s * v[j][k], v[j][k] = s * t + c * v[j][k];
            }
    FOR (i, n)
        w[i] = a[i][i];
    FOR (i, n)
        FOR (j, i)
            if (w[i] < w[j]) {
                t = w[i], w[i] = w[j], w[j] = t;
                FOR (k, n * sort_vectors)
                    t = v[i][k], v[i][k] = v[j][k], v[j][k] = t;
            }
    return 0;
}

static int reference(lks_problem *p)
{
    return jacobi(p, 0, 10, 1);
}

static int port(lks_problem *p)
{
    return jacobi(p, is_port(p, "ok-other-order"), is_port(p, "bad-three-sweeps") ? 3 : 10,
                  !is_port(p, "bad-unsorted-vectors"));
}

LKS_PLUGIN(registry)
{
    static const char *const names[] = {"ok-other-order", "bad-three-sweeps", "bad-unsorted-vectors"};
    lks_case *c = lks_add_case(registry, "eigen", describe, reference);
    lks_add_size(c, "n", 1, 12);
    FOR (i, 3) {
        lks_variant *v = lks_add_variant(c, names[i], LKS_HOST, port);
        lks_set_user(v, (void *)names[i]);
        lks_accept(v, "n", "1..12"); /* or a failure is retried at up to 1024, which is slow */
    }
}
