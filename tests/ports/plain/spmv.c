/* CSR sparse matrix times vector.
 * ok-warp-per-row a tree sum for each row
 * ok-by-entry     walks the entries, backwards, and adds atomically
 * bad-empty-row   an empty row is left unwritten
 * bad-long-row    only a row's first 1024 entries count */
#include "../port.h"

static int ascending(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static void row_starts(lks_problem *p, void *data, uint64_t seed)
{
    int rows = lks_int(p, "rows"), nnz = lks_int(p, "nnz"), *start = data;
    FOR (r, rows)
        start[r] = r ? scramble(seed + r) % (nnz + 1) : 0;
    start[rows] = nnz;
    qsort(start, rows + 1, sizeof *start, ascending);
}

static void describe(lks_problem *p)
{
    int64_t rows = lks_int(p, "rows"), nnz = lks_int(p, "nnz");
    lks_set_generator(lks_input(p, "start", LKS_I32, LKS_SHAPE(rows + 1)), row_starts);
    lks_set_range(lks_input(p, "column", LKS_I32, LKS_SHAPE(nnz)), 0, rows - 1);
    lks_input(p, "a", LKS_F32, LKS_SHAPE(nnz));
    lks_input(p, "x", LKS_F32, LKS_SHAPE(rows));
    lks_output(p, "y", LKS_F32, LKS_SHAPE(rows));
}

static int reference(lks_problem *p)
{
    int rows = lks_int(p, "rows"), *start = lks_data(p, "start"), *column = lks_data(p, "column");
    float *a = lks_data(p, "a"), *x = lks_data(p, "x"), *y = lks_data(p, "y");
    FOR (r, rows) {
        y[r] = 0;
        for (int k = start[r]; k < start[r + 1]; k++)
            y[r] += a[k] * x[column[k]];
    }
    return 0;
}

static int port(lks_problem *p)
{
    int rows = lks_int(p, "rows"), *start = lks_data(p, "start"), *column = lks_data(p, "column");
    int entry = is_port(p, "ok-by-entry"), skip = is_port(p, "bad-empty-row"),
        most = is_port(p, "bad-long-row") ? 1024 : 1 << 30;
    float *a = lks_data(p, "a"), *x = lks_data(p, "x"), *y = lks_data(p, "y");
    FOR (r, rows) {
        float lane[32] = {0};
        int length = start[r + 1] - start[r];
        FOR (i, length < most ? length : most) {
            int k = entry ? start[r + 1] - 1 - i : start[r] + i;
            lane[entry ? 0 : i % 32] += a[k] * x[column[k]];
        }
        if (length || !skip)
            y[r] = warp_sum(lane);
    }
    return 0;
}

LKS_PLUGIN(registry)
{
    static const char *const names[] = {"ok-warp-per-row", "ok-by-entry", "bad-empty-row", "bad-long-row"};
    lks_case *c = lks_add_case(registry, "spmv", describe, reference);
    lks_add_size(c, "rows", 2, 1024);
    lks_add_size(c, "nnz", 1, 16384);
    FOR (i, 4) {
        lks_variant *v = lks_add_variant(c, names[i], LKS_HOST, port);
        lks_set_user(v, (void *)names[i]);
    }
}
