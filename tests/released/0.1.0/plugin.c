/* A plug-in as one was written for this release. It is compiled against the headers beside it. */
#include <lockstep.h>

#include <stdlib.h>

static void describe(lks_problem *p)
{
    int64_t rows = lks_int(p, "rows"), n = lks_int(p, "n");
    lks_buffer *x = lks_input(p, "x", LKS_F32, LKS_SHAPE(rows, n));
    lks_set_range(x, -2, 2);
    lks_allow_pitch(x, 0);
    lks_output(p, "y", LKS_F32, LKS_SHAPE(rows));
    lks_set_work(p, 2.0 * (double)(rows * n), 0);
}

static void add_rows(lks_problem *p, int64_t first, int64_t step)
{
    const float *x = lks_data(p, "x");
    float *y = lks_data(p, "y");
    int64_t n = lks_int(p, "n"), pitch = lks_pitch(p, "x");
    for (int64_t row = 0; row < lks_int(p, "rows"); row++) {
        float sum = 0;
        for (int64_t i = first; i >= 0 && i < n; i += step)
            sum += x[row * pitch + i];
        y[row] = (float)lks_real(p, "scale") * sum;
    }
}

static int forwards(lks_problem *p)
{
    add_rows(p, 0, 1);
    return 0;
}

static int backwards(lks_problem *p)
{
    if (!lks_state(p))
        return lks_fail(p, "set-up did not run");
    add_rows(p, lks_int(p, "n") - 1, -1);
    return 0;
}

static int drops_the_first(lks_problem *p)
{
    add_rows(p, 1, 1);
    return 0;
}

static int set_up(lks_problem *p)
{
    lks_set_state(p, malloc(1));
    return 0;
}

static int tear_down(lks_problem *p)
{
    free(lks_state(p));
    return 0;
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "row-sum", describe, forwards);
    lks_add_size(c, "rows", 1, 40);
    lks_add_size(c, "n", 1, 300);
    lks_add_real(c, "scale", "1,-0.5");
    lks_set_setup(lks_add_variant(c, "backwards", LKS_HOST, backwards), set_up, tear_down);
    lks_add_variant(c, "drops_the_first", LKS_HOST, drops_the_first);
}
