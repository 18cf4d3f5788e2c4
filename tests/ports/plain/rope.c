/* Rotary position embedding, with the angle in float, as most CPU code has it.
 * ok-exp2           the frequency by exp2f, not powf
 * ok-exact-table    angles in double: nearer the truth than the reference is
 * bad-half-position the position passes through half precision, which fails above 2048
 * bad-split-pairs   pairs i with i + d/2 */
#include "../port.h"

static void describe(lks_problem *p)
{
    lks_shape s = LKS_SHAPE(lks_int(p, "seq"), lks_int(p, "pairs"), 2);
    lks_input(p, "x", LKS_F32, s);
    lks_output(p, "y", LKS_F32, s);
}

static int reference(lks_problem *p)
{
    int h = lks_int(p, "pairs"), seq = lks_int(p, "seq"), start = lks_int(p, "start");
    float *x = lks_data(p, "x"), *y = lks_data(p, "y");
    FOR (s, seq)
        FOR (i, h) {
            float angle = (start + s) / powf(10000, (float)i / h);
            int a = 2 * (s * h + i);
            y[a] = x[a] * cosf(angle) - x[a + 1] * sinf(angle),
            y[a + 1] = x[a] * sinf(angle) + x[a + 1] * cosf(angle);
        }
    return 0;
}

static int port(lks_problem *p)
{
    int h = lks_int(p, "pairs"), seq = lks_int(p, "seq"), start = lks_int(p, "start");
    int half = is_port(p, "bad-half-position"), split = is_port(p, "bad-split-pairs"),
        exact = is_port(p, "ok-exact-table");
    float *x = lks_data(p, "x"), *y = lks_data(p, "y");
    FOR (i, h) {
        double wide = pow(10000, -(double)i / h);
        float narrow = exp2f(-13.2877124f * i / h);
        FOR (s, seq) {
            double angle =
                exact ? (start + s) * wide : (half ? (float)(_Float16)(start + s) : start + s) * narrow;
            float co = cos(angle), si = sin(angle);
            int a = 2 * s * h + (split ? i : 2 * i), b = a + (split ? h : 1);
            y[a] = x[a] * co - x[b] * si, y[b] = x[a] * si + x[b] * co;
        }
    }
    return 0;
}

LKS_PLUGIN(registry)
{
    static const char *const names[] = {"ok-exp2", "ok-exact-table", "bad-half-position", "bad-split-pairs"};
    lks_case *c = lks_add_case(registry, "rope", describe, reference);
    lks_add_size(c, "seq", 1, 64);
    lks_add_size(c, "pairs", 1, 32);
    lks_add_int(c, "start", 0, 4096);
    FOR (i, 4) {
        lks_variant *v = lks_add_variant(c, names[i], LKS_HOST, port);
        lks_set_user(v, (void *)names[i]);
        lks_accept(v, "seq", "1..64");   /* or a failure is retried at up to 1024, which is slow */
        lks_accept(v, "pairs", "1..32"); /* or a failure is retried at up to 1024, which is slow */
    }
}
