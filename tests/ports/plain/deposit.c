/* Nearest-cell deposition of weighted particles on a line of length 3: a histogram with weights.
 * ok-reciprocal  multiplies by cells / length, and adds in another order
 * bad-last-particle drops the last particle when there are over 1024
 * bad-half-position the position passes through half precision when there are over 1024 particles */
#include "../port.h"

static void describe(lks_problem *p)
{
    lks_shape s = LKS_SHAPE(lks_int(p, "n"));
    lks_set_range(lks_input(p, "x", LKS_F32, s), 0, 3);
    lks_set_range(lks_input(p, "w", LKS_F32, s), 0.5, 1);
    lks_output(p, "rho", LKS_F32, LKS_SHAPE(lks_int(p, "cells")));
}

static int reference(lks_problem *p)
{
    int n = lks_int(p, "n"), cells = lks_int(p, "cells");
    float *x = lks_data(p, "x"), *w = lks_data(p, "w"), *rho = lks_data(p, "rho"), dx = 3.f / cells;
    FOR (i, cells)
        rho[i] = 0;
    FOR (i, n)
        rho[(int)fminf(x[i] / dx, cells - 1)] += w[i];
    return 0;
}

static int port(lks_problem *p)
{
    int n = lks_int(p, "n"), cells = lks_int(p, "cells"), half = n > 1024 && is_port(p, "bad-half-position");
    float *x = lks_data(p, "x"), *w = lks_data(p, "w"), *rho = lks_data(p, "rho"), inverse = cells / 3.f;
    FOR (i, cells)
        rho[i] = 0;
    for (int i = n - 1 - (n > 1024 && is_port(p, "bad-last-particle")); i >= 0; i--)
        rho[(int)fminf((half ? (float)(_Float16)x[i] : x[i]) * inverse, cells - 1)] += w[i];
    return 0;
}

LKS_PLUGIN(registry)
{
    static const char *const names[] = {"ok-reciprocal", "bad-last-particle", "bad-half-position"};
    lks_case *c = lks_add_case(registry, "deposit", describe, reference);
    lks_add_size(c, "n", 1, 16384);
    lks_add_size(c, "cells", 1, 1000);
    FOR (i, 3) {
        lks_variant *v = lks_add_variant(c, names[i], LKS_HOST, port);
        lks_set_user(v, (void *)names[i]);
    }
}
