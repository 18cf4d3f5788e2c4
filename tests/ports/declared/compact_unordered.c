/* Stream compaction in any order, as with an atomic counter. What lies beyond the count means nothing.
 * ok-atomic       warps append in another order
 * ok-dirty-tail   in order, but branch-free, which leaves a rejected value just beyond the count
 * bad-last-warp   the last partial warp is dropped
 * bad-overwrites  each warp starts one slot early */
#include "../port.h"

static void describe(lks_problem *p)
{
    lks_input(p, "x", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
    lks_buffer *k = lks_output(p, "kept", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
    lks_allow_any_order(k, 0);
    lks_set_valid_count(k, lks_output(p, "count", LKS_I32, LKS_SHAPE(1)));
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
    int n = lks_int(p, "n"), count = 0, dirty = is_port(p, "ok-dirty-tail"),
        warps = is_port(p, "bad-last-warp") ? n / 32 : (n + 31) / 32;
    float *x = lks_data(p, "x"), *kept = lks_data(p, "kept");
    FOR (w, warps) {
        count -= count && is_port(p, "bad-overwrites");
        for (int at = 32 * (dirty ? w : warps - 1 - w), i = at; i < at + 32 && i < n; i++) {
            if (dirty || x[i] > 0)
                kept[count] = x[i];
            count += x[i] > 0;
        }
    }
    *(int *)lks_data(p, "count") = count;
    return 0;
}

LKS_PLUGIN(registry)
{
    static const char *const names[] = {"ok-atomic", "ok-dirty-tail", "bad-last-warp", "bad-overwrites"};
    lks_case *c = lks_add_case(registry, "compact_unordered", describe, reference);
    lks_add_size(c, "n", 1, 16384);
    FOR (i, 4) {
        lks_variant *v = lks_add_variant(c, names[i], LKS_HOST, port);
        lks_set_user(v, (void *)names[i]);
    }
}
