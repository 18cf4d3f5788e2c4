/* A host port, which needs no GPU: a dot product in vector registers, with the count of accumulators to tune.
 *
 *     lockstep sweep examples/simd.c n=65536 */
#include <lockstep.h>
#include <string.h>

enum { LANES = 4, MOST_SUMS = 8 };
typedef float lanes __attribute__((vector_size(LANES * sizeof(float))));

static void describe(lks_problem *p)
{
    int64_t n = lks_int(p, "n");
    lks_input(p, "x", LKS_F32, LKS_SHAPE(n));
    lks_input(p, "y", LKS_F32, LKS_SHAPE(n));
    lks_output(p, "dot", LKS_F32, LKS_SHAPE(1));
    lks_set_work(p, 2.0 * (double)n, 0);
}

static int reference(lks_problem *p)
{
    const float *x = lks_data(p, "x"), *y = lks_data(p, "y");
    float dot = 0;
    for (int64_t i = 0, n = lks_int(p, "n"); i < n; i++)
        dot += x[i] * y[i];
    *(float *)lks_data(p, "dot") = dot;
    return 0;
}

static inline float dot_with(int64_t sums, const float *x, const float *y, int64_t n)
{
    lanes sum[MOST_SUMS] = {0}, a, b;
    int64_t i = 0;
    while (i + sums * LANES <= n)
        for (int s = 0; s < sums; s++, i += LANES) {
            memcpy(&a, x + i, sizeof a);
            memcpy(&b, y + i, sizeof b);
            sum[s] += a * b;
        }
    float dot = 0;
    for (int s = 0; s < sums * LANES; s++)
        dot += sum[s / LANES][s % LANES];
    for (; i < n; i++)
        dot += x[i] * y[i];
    return dot;
}

/* Each count is a constant in its own call, so that the accumulators stay in registers. */
static int vectorised(lks_problem *p)
{
    const float *x = lks_data(p, "x"), *y = lks_data(p, "y");
    int64_t n = lks_int(p, "n"), sums = lks_int(p, "sums");
    if (sums != 1 && sums != 2 && sums != 4 && sums != 8)
        return lks_skip(p, "sums must be 1, 2, 4 or 8");
    *(float *)lks_data(p, "dot") = sums == 1   ? dot_with(1, x, y, n)
                                   : sums == 2 ? dot_with(2, x, y, n)
                                   : sums == 4 ? dot_with(4, x, y, n)
                                               : dot_with(8, x, y, n);
    return 0;
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "dot", describe, reference);
    lks_add_size(c, "n", 1, 1 << 20);
    lks_add_tuning(lks_add_variant(c, "simd", LKS_HOST, vectorised), "sums", "1..8");
}
