/* The indices of the 8 highest byte scores, best first. Among equal scores any index will do, as in
 * torch.topk. ok-first-tie  takes the first of equals, as the reference happens to ok-last-tie   takes the
 * last of equals bad-one-per-lane each of 32 lanes offers only its best bad-skips-equal  looks for scores
 * strictly below the last, and so loses duplicates */
#include "../port.h"

static void describe(lks_problem *p)
{
    lks_buffer *x = lks_input(p, "x", LKS_U8, LKS_SHAPE(lks_int(p, "n")));
    lks_allow_any_tie(lks_output(p, "at", LKS_I32, LKS_SHAPE(8)), x);
}

static int choose(lks_problem *p, int last, int lanes, int strict)
{
    int n = lks_int(p, "n"), *at = lks_data(p, "at"), x[n];
    uint8_t *in = lks_data(p, "x");
    FOR (i, n)
        x[i] = in[i];
    FOR (k, 8) {
        int best = 0;
        FOR (i, n)
            best = x[i] > x[best] || (last && x[i] == x[best]) ? i : best;
        at[k] = best;
        FOR (i, n)
            if (i == best || (lanes && i % 32 == best % 32) || (strict && in[i] == in[best]))
                x[i] = -1;
    }
    return 0;
}

static int reference(lks_problem *p)
{
    return choose(p, 0, 0, 0);
}

static int port(lks_problem *p)
{
    return choose(p, is_port(p, "ok-last-tie"), is_port(p, "bad-one-per-lane"),
                  is_port(p, "bad-skips-equal"));
}

LKS_PLUGIN(registry)
{
    static const char *const names[] = {"ok-first-tie", "ok-last-tie", "bad-one-per-lane", "bad-skips-equal"};
    lks_case *c = lks_add_case(registry, "topk", describe, reference);
    lks_add_size(c, "n", 8, 2048);
    FOR (i, 4) {
        lks_variant *v = lks_add_variant(c, names[i], LKS_HOST, port);
        lks_set_user(v, (void *)names[i]);
    }
}
