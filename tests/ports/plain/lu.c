/* LU factors with partial pivoting, and the pivots.
 * ok-reciprocal multiplies by 1 / pivot, and sums each entry's updates before it subtracts them
 * bad-signed-pivot takes the greatest value, not the greatest magnitude
 * bad-swaps-right  swaps only the columns from k on */
#include "../port.h"

static void describe(lks_problem *p)
{
    lks_inout(p, "a", LKS_F32, LKS_SHAPE(lks_int(p, "n"), lks_int(p, "n")));
    lks_output(p, "pivot", LKS_I32, LKS_SHAPE(lks_int(p, "n")));
}

static int reference(lks_problem *p)
{
    int n = lks_int(p, "n"), *pivot = lks_data(p, "pivot");
    float(*a)[n] = lks_data(p, "a"), t;
    FOR (k, n) {
        int best = k;
        for (int i = k; i < n; i++)
            best = fabsf(a[i][k]) > fabsf(a[best][k]) ? i : best;
        pivot[k] = best;
        FOR (j, n)
            t = a[k][j], a[k][j] = a[best][j], a[best][j] = t;
        for (int i = k + 1; i < n; i++) {
            t = a[i][k] /= a[k][k];
            for (int j = k + 1; j < n; j++)
                a[i][j] -= t * a[k][j];
        }
    }
    return 0;
}

static int port(lks_problem *p)
{
    int n = lks_int(p, "n"), *pivot = lks_data(p, "pivot"), sign = is_port(p, "bad-signed-pivot"),
        right = is_port(p, "bad-swaps-right");
    float(*a)[n] = lks_data(p, "a"), t, column[n];
    FOR (k, n) {
        int best = k;
        FOR (i, n)
            column[i] = a[i][k] -= warp_dot(a[i], column, i < k ? i : k);
        for (int i = k; i < n; i++)
            best = (sign ? a[i][k] > a[best][k] : fabsf(a[i][k]) > fabsf(a[best][k])) ? i : best;
        pivot[k] = best;
        FOR (j, n)
            if (!right || j >= k)
                t = a[k][j], a[k][j] = a[best][j], a[best][j] = t;
        t = 1 / a[k][k];
        for (int i = k + 1; i < n; i++)
            a[i][k] *= t;
    }
    return 0;
}

LKS_PLUGIN(registry)
{
    static const char *const names[] = {"ok-reciprocal", "bad-signed-pivot", "bad-swaps-right"};
    lks_case *c = lks_add_case(registry, "lu", describe, reference);
    lks_add_size(c, "n", 1, 96);
    FOR (i, 3) {
        lks_variant *v = lks_add_variant(c, names[i], LKS_HOST, port);
        lks_set_user(v, (void *)names[i]);
        lks_accept(v, "n", "1..96"); /* or a failure is retried at up to 1024, which is slow */
    }
}
