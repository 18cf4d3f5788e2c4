/* pytorch#10370: among equal maxima, a tree of lanes returns whichever it meets, and the reference the first.
 */
#include "../port.h"

enum { LANES = 32 };

static void describe(lks_problem *p)
{
    int64_t rows = lks_int(p, "rows");
    lks_input(p, "x", LKS_F32, LKS_SHAPE(rows, lks_int(p, "width")));
    lks_output(p, "place", LKS_I32, LKS_SHAPE(rows));
}

static int reference(lks_problem *p)
{
    int64_t rows = lks_int(p, "rows"), width = lks_int(p, "width");
    const float *x = lks_data(p, "x");
    int32_t *place = lks_data(p, "place");
    for (int64_t r = 0; r < rows; r++, x += width) {
        int32_t best = 0;
        for (int32_t i = 1; i < width; i++)
            best = x[i] > x[best] ? i : best;
        place[r] = best;
    }
    return 0;
}

static int tree(lks_problem *p, int breaks_ties)
{
    int64_t rows = lks_int(p, "rows"), width = lks_int(p, "width");
    const float *x = lks_data(p, "x");
    int32_t *place = lks_data(p, "place");
    for (int64_t r = 0; r < rows; r++, x += width) {
        int32_t best[LANES] = {0};
        for (int32_t i = 0; i < width; i++)
            if (i < LANES || x[i] > x[best[i % LANES]])
                best[i % LANES] = i;
        for (int step = LANES / 2; step; step /= 2)
            for (int l = 0; l < step; l++) {
                int32_t mine = best[l], other = best[l + step];
                if (x[other] > x[mine] || (breaks_ties && x[other] == x[mine] && other < mine))
                    best[l] = other;
            }
        place[r] = best[0];
    }
    return 0;
}

static int any_tie(lks_problem *p)
{
    return tree(p, 0);
}
static int first_tie(lks_problem *p)
{
    return tree(p, 1);
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "argmax", describe, reference);
    lks_add_size(c, "rows", 1, 128);
    lks_add_size(c, "width", 1, 2048);
    lks_add_variant(c, "bad-any-tie", LKS_HOST, any_tie);
    lks_add_variant(c, "ok-first-tie", LKS_HOST, first_tie);
}
