/* Inclusive prefix sum.
 * ok-blocked    Hillis-Steele in blocks of 256, with a carry
 * bad-carry     each block's carry misses its last element
 * bad-two-level the carry is lost after 256 blocks */
#include "../port.h"

static void describe(lks_problem *p)
{
    lks_input(p, "x", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
    lks_output(p, "y", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
}

static int reference(lks_problem *p)
{
    float *x = lks_data(p, "x"), *y = lks_data(p, "y"), sum = 0;
    for (int i = 0, n = lks_int(p, "n"); i < n; i++)
        y[i] = sum += x[i];
    return 0;
}

static int port(lks_problem *p)
{
    float *x = lks_data(p, "x"), *y = lks_data(p, "y"), carry = 0, t[256];
    for (int at = 0, n = lks_int(p, "n"); at < n; at += 256) {
        FOR (i, 256)
            t[i] = at + i < n ? x[at + i] : 0;
        for (int s = 1; s < 256; s *= 2)
            for (int i = 255; i >= s; i--)
                t[i] += t[i - s];
        carry = at % 65536 == 0 && is_port(p, "bad-two-level") ? 0 : carry;
        FOR (i, n - at < 256 ? n - at : 256)
            y[at + i] = carry + t[i];
        carry += t[255 - is_port(p, "bad-carry")];
    }
    return 0;
}

LKS_PLUGIN(registry)
{
    static const char *const names[] = {"ok-blocked", "bad-carry", "bad-two-level"};
    lks_case *c = lks_add_case(registry, "scan", describe, reference);
    lks_add_size(c, "n", 1, 100000);
    FOR (i, 3) {
        lks_variant *v = lks_add_variant(c, names[i], LKS_HOST, port);
        lks_set_user(v, (void *)names[i]);
    }
}
