/* Stream compaction that keeps the positive elements in order, and counts them.
 * ok-blocked     counts each block, then scatters
 * bad-keeps-zero keeps x >= 0
 * bad-full-block a block's count is held in a byte, so 256 survivors count as none */
#include "../port.h"

static void describe(lks_problem *p)
{
    lks_input(p, "x", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
    lks_allow_unwritten(lks_output(p, "kept", LKS_F32, LKS_SHAPE(lks_int(p, "n"))));
    lks_output(p, "count", LKS_I32, LKS_SHAPE(1));
}

static int reference(lks_problem *p)
{
    int n = lks_int(p, "n"), count = 0;
    float *x = lks_data(p, "x"), *kept = lks_data(p, "kept");
    FOR (i, n)
        if (x[i] > 0)
            kept[count++] = x[i];
    *(int *)lks_data(p, "count") = count;
    return 0;
}

static int port(lks_problem *p)
{
    int n = lks_int(p, "n"), count = 0, zero = is_port(p, "bad-keeps-zero");
    float *x = lks_data(p, "x"), *kept = lks_data(p, "kept");
    for (int at = 0; at < n; at += 256) {
        int own = 0;
        for (int i = at; i < at + 256 && i < n; i++)
            if (zero ? x[i] >= 0 : x[i] > 0)
                kept[count + own++] = x[i];
        count += is_port(p, "bad-full-block") ? (uint8_t)own : own;
    }
    *(int *)lks_data(p, "count") = count;
    return 0;
}

LKS_PLUGIN(registry)
{
    static const char *const names[] = {"ok-blocked", "bad-keeps-zero", "bad-full-block"};
    lks_case *c = lks_add_case(registry, "compact", describe, reference);
    lks_add_size(c, "n", 1, 16384);
    FOR (i, 3) {
        lks_variant *v = lks_add_variant(c, names[i], LKS_HOST, port);
        lks_set_user(v, (void *)names[i]);
    }
}
