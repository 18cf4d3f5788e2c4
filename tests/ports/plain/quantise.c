/* Symmetric int8 quantisation of each row by its largest magnitude. A row of zeros gets the scale 1.
 * ok-reciprocal multiplies by 127 / max
 * bad-plus-half (int)(v + 0.5), which is wrong for negatives
 * bad-zero-row  a row of zeros gets the scale 0
 * bad-half-scale divides by the scale rounded to half precision */
#include "../port.h"

static void describe(lks_problem *p)
{
    lks_shape s = LKS_SHAPE(lks_int(p, "rows"), lks_int(p, "n"));
    lks_input(p, "x", LKS_F32, s);
    lks_output(p, "q", LKS_I8, s);
    lks_output(p, "scale", LKS_F32, LKS_SHAPE(lks_int(p, "rows")));
}

static int reference(lks_problem *p)
{
    int n = lks_int(p, "n");
    float *x = lks_data(p, "x"), *scale = lks_data(p, "scale");
    int8_t *q = lks_data(p, "q");
    FOR (r, lks_int(p, "rows")) {
        float top = 0;
        FOR (i, n)
            top = fmaxf(top, fabsf(x[r * n + i]));
        scale[r] = top > 0 ? top / 127 : 1;
        FOR (i, n)
            q[r * n + i] = rintf(x[r * n + i] / scale[r]);
    }
    return 0;
}

static int port(lks_problem *p)
{
    int n = lks_int(p, "n"), plus = is_port(p, "bad-plus-half");
    float *x = lks_data(p, "x"), *scale = lks_data(p, "scale");
    int8_t *q = lks_data(p, "q");
    FOR (r, lks_int(p, "rows")) {
        float top = 0;
        FOR (i, n)
            top = fmaxf(top, fabsf(x[r * n + i]));
        top = top > 0 || is_port(p, "bad-zero-row") ? top : 127;
        scale[r] = top * (1.f / 127);
        float inverse = is_port(p, "bad-half-scale") ? 1 / (float)(_Float16)scale[r] : approximate(127 / top);
        FOR (i, n)
            q[r * n + i] = plus ? (int)(x[r * n + i] * inverse + 0.5f) : (int)rintf(x[r * n + i] * inverse);
    }
    return 0;
}

LKS_PLUGIN(registry)
{
    static const char *const names[] = {"ok-reciprocal", "bad-plus-half", "bad-zero-row", "bad-half-scale"};
    lks_case *c = lks_add_case(registry, "quantise", describe, reference);
    lks_add_size(c, "rows", 1, 16);
    lks_add_size(c, "n", 1, 1024);
    FOR (i, 4) {
        lks_variant *v = lks_add_variant(c, names[i], LKS_HOST, port);
        lks_set_user(v, (void *)names[i]);
    }
}
