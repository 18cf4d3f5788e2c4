/* candle#3271: a sort has one thread for each padded column, so a row beyond 1024 cannot be launched. */
#include "../port.h"

enum { MOST_THREADS = 1024 };

static void describe(lks_problem *p)
{
    int64_t n = lks_int(p, "n");
    lks_input(p, "x", LKS_F32, LKS_SHAPE(n));
    lks_output(p, "y", LKS_F32, LKS_SHAPE(n));
    lks_scratch(p, "padded", LKS_F32, LKS_SHAPE(2 * n));
}

static int ascending(const void *a, const void *b)
{
    float x = *(const float *)a, y = *(const float *)b;
    return (x > y) - (x < y);
}

static int reference(lks_problem *p)
{
    size_t n = (size_t)lks_int(p, "n");
    qsort(memcpy(lks_data(p, "y"), lks_data(p, "x"), n * sizeof(float)), n, sizeof(float), ascending);
    return 0;
}

static int bitonic(lks_problem *p, int threads_loop)
{
    int64_t n = lks_int(p, "n"), size = 1;
    const float *x = lks_data(p, "x");
    float *v = lks_data(p, "padded");
    while (size < n)
        size *= 2;
    if (size > MOST_THREADS && !threads_loop)
        return 0;
    for (int64_t i = 0; i < size; i++)
        v[i] = i < n ? x[i] : INFINITY;
    for (int64_t run = 2; run <= size; run *= 2)
        for (int64_t gap = run / 2; gap; gap /= 2)
            for (int64_t i = 0; i < size; i++)
                if (!(i & gap) && (v[i] > v[i + gap]) == !(i & run)) {
                    float held = v[i];
                    v[i] = v[i + gap];
                    v[i + gap] = held;
                }
    memcpy(lks_data(p, "y"), v, (size_t)n * sizeof *v);
    return 0;
}

static int one_column_each(lks_problem *p)
{
    return bitonic(p, 0);
}
static int many_columns_each(lks_problem *p)
{
    return bitonic(p, 1);
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "sort", describe, reference);
    lks_add_size(c, "n", 1, 4096);
    lks_add_variant(c, "bad-one-column-each", LKS_HOST, one_column_each);
    lks_add_variant(c, "ok-many-columns-each", LKS_HOST, many_columns_each);
}
