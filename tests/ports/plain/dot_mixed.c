/* A dot product of floats that is accumulated and returned in double, as BLAS's dsdot is.
 * ok-tree          double lanes
 * bad-float-sum    accumulates in float, which is the one thing that dsdot is there to avoid
 * bad-float-product rounds each product to float */
#include "../port.h"

static void describe(lks_problem *p)
{
    lks_shape s = LKS_SHAPE(lks_int(p, "n"));
    lks_input(p, "x", LKS_F32, s);
    lks_input(p, "y", LKS_F32, s);
    lks_output(p, "dot", LKS_F64, LKS_SHAPE(1));
}

static int reference(lks_problem *p)
{
    float *x = lks_data(p, "x"), *y = lks_data(p, "y");
    double sum = 0;
    for (int i = 0, n = lks_int(p, "n"); i < n; i++)
        sum += (double)x[i] * y[i];
    *(double *)lks_data(p, "dot") = sum;
    return 0;
}

static int port(lks_problem *p)
{
    int n = lks_int(p, "n"), narrow = is_port(p, "bad-float-product");
    float *x = lks_data(p, "x"), *y = lks_data(p, "y");
    double lane[32] = {0}, sum = 0;
    FOR (i, n)
        lane[i % 32] += narrow ? x[i] * y[i] : (double)x[i] * y[i];
    FOR (l, 32)
        sum += lane[l];
    *(double *)lks_data(p, "dot") = is_port(p, "bad-float-sum") ? warp_dot(x, y, n) : sum;
    return 0;
}

LKS_PLUGIN(registry)
{
    static const char *const names[] = {"ok-tree", "bad-float-sum", "bad-float-product"};
    lks_case *c = lks_add_case(registry, "dot_mixed", describe, reference);
    lks_add_size(c, "n", 1, 16384);
    FOR (i, 3) {
        lks_variant *v = lks_add_variant(c, names[i], LKS_HOST, port);
        lks_set_user(v, (void *)names[i]);
    }
}
