/* clBLAS#201: with beta = 0 the port still multiplies the old C, so a NaN left in it survives. */
#include "../port.h"
#include <complex.h>

static void describe(lks_problem *p)
{
    int64_t m = lks_int(p, "m"), n = lks_int(p, "n"), k = lks_int(p, "k");
    lks_input(p, "a", LKS_C64, LKS_SHAPE(m, k));
    lks_input(p, "b", LKS_C64, LKS_SHAPE(k, n));
    lks_buffer *c = lks_inout(p, "c", LKS_C64, LKS_SHAPE(m, n));
    if (lks_real(p, "beta") == 0)
        lks_set_unread(c);
}

static int product(lks_problem *p, int backwards, int always_reads)
{
    int64_t m = lks_int(p, "m"), n = lks_int(p, "n"), k = lks_int(p, "k");
    const float complex *a = lks_data(p, "a"), *b = lks_data(p, "b");
    float complex *c = lks_data(p, "c");
    float beta = (float)lks_real(p, "beta");
    for (int64_t i = 0; i < m; i++)
        for (int64_t j = 0; j < n; j++) {
            float complex sum = 0;
            for (int64_t t = 0; t < k; t++) {
                int64_t l = backwards ? k - 1 - t : t;
                sum += a[i * k + l] * b[l * n + j];
            }
            c[i * n + j] = beta != 0 || always_reads ? sum + beta * c[i * n + j] : sum;
        }
    return 0;
}

static int reference(lks_problem *p)
{
    return product(p, 0, 0);
}
static int reads_c(lks_problem *p)
{
    return product(p, 1, 1);
}
static int skips_c(lks_problem *p)
{
    return product(p, 1, 0);
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "cgemm", describe, reference);
    lks_add_size(c, "m", 1, 40);
    lks_add_size(c, "n", 1, 40);
    lks_add_size(c, "k", 1, 40);
    lks_add_real(c, "beta", "1,0,-0.5");
    lks_add_variant(c, "bad-reads-c", LKS_HOST, reads_c);
    lks_add_variant(c, "ok-skips-c", LKS_HOST, skips_c);
}
