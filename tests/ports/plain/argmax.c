/* The index of each row's maximum: the first of equals, as NumPy promises.
 * ok-warp       a warp reduction that breaks ties by index
 * bad-any-tie   the same without the tie-break
 * bad-flt-min   starts from FLT_MIN, the least positive float */
#include "../port.h"

static void describe(lks_problem *p)
{
    lks_input(p, "x", LKS_F32, LKS_SHAPE(lks_int(p, "rows"), lks_int(p, "n")));
    lks_output(p, "at", LKS_I32, LKS_SHAPE(lks_int(p, "rows")));
}

static int reference(lks_problem *p)
{
    int n = lks_int(p, "n"), *at = lks_data(p, "at");
    FOR (r, lks_int(p, "rows")) {
        float *x = (float *)lks_data(p, "x") + r * n;
        at[r] = 0;
        FOR (i, n)
            at[r] = x[i] > x[at[r]] ? i : at[r];
    }
    return 0;
}

static int port(lks_problem *p)
{
    int n = lks_int(p, "n"), *at = lks_data(p, "at"), careful = !is_port(p, "bad-any-tie"), who[32];
    FOR (r, lks_int(p, "rows")) {
        float *x = (float *)lks_data(p, "x") + r * n, top[32],
              start = is_port(p, "bad-flt-min") ? 0x1p-126f : -INFINITY;
        FOR (l, 32)
            top[l] = start, who[l] = 0;
        FOR (i, n)
            if (x[i] > top[i % 32])
                top[i % 32] = x[i], who[i % 32] = i;
        for (int s = 16; s; s /= 2)
            FOR (l, s)
                if (top[l + s] > top[l] || (careful && top[l + s] == top[l] && who[l + s] < who[l]))
                    top[l] = top[l + s], who[l] = who[l + s];
        at[r] = who[0];
    }
    return 0;
}

LKS_PLUGIN(registry)
{
    static const char *const names[] = {"ok-warp", "bad-any-tie", "bad-flt-min"};
    lks_case *c = lks_add_case(registry, "argmax", describe, reference);
    lks_add_size(c, "rows", 1, 16);
    lks_add_size(c, "n", 1, 1024);
    FOR (i, 3) {
        lks_variant *v = lks_add_variant(c, names[i], LKS_HOST, port);
        lks_set_user(v, (void *)names[i]);
    }
}
