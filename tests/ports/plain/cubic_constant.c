/* opencv#24165: a bicubic port takes -0.5 for the kernel's constant where the reference takes -0.75, and
 * lines up pixel corners where the reference lines up centres. */
#include "../port.h"

static void describe(lks_problem *p)
{
    lks_input(p, "src", LKS_F32, LKS_SHAPE(lks_int(p, "src_h"), lks_int(p, "src_w")));
    lks_output(p, "dst", LKS_F32, LKS_SHAPE(lks_int(p, "dst_h"), lks_int(p, "dst_w")));
}

typedef struct {
    int64_t at[4];
    float weight[4];
} taps;

static taps locate(int64_t i, int64_t from, int64_t to, double a, double centre)
{
    double at = ((double)i + centre) * (double)from / (double)to - centre;
    int64_t first = (int64_t)floor(at) - 1;
    taps t;
    for (int64_t k = 0, s = first; k < 4; k++, s++) {
        double d = fabs(at - (double)s);
        t.at[k] = s < 0 ? 0 : s < from ? s : from - 1;
        t.weight[k] = (float)(d <= 1 ? 1 + d * d * ((a + 2) * d - a - 3) : a * (d - 1) * (d - 2) * (d - 2));
    }
    return t;
}

static int resize(lks_problem *p, double a, double centre, int columns_first)
{
    int64_t sh = lks_int(p, "src_h"), sw = lks_int(p, "src_w"), h = lks_int(p, "dst_h"),
            w = lks_int(p, "dst_w");
    const float *src = lks_data(p, "src");
    float *dst = lks_data(p, "dst");
    for (int64_t i = 0; i < h; i++) {
        taps y = locate(i, sh, h, a, centre);
        for (int64_t j = 0; j < w; j++) {
            taps x = locate(j, sw, w, a, centre);
            float sum = 0;
            for (int k = 0; k < 16; k++) {
                int r = columns_first ? k % 4 : k / 4, s = columns_first ? k / 4 : k % 4;
                sum += y.weight[r] * x.weight[s] * src[y.at[r] * sw + x.at[s]];
            }
            dst[i * w + j] = sum;
        }
    }
    return 0;
}

static int reference(lks_problem *p)
{
    return resize(p, -0.75, 0.5, 0);
}
static int constant(lks_problem *p)
{
    return resize(p, -0.5, 0.5, 1);
}
static int both(lks_problem *p)
{
    return resize(p, -0.5, 0, 1);
}
static int matched(lks_problem *p)
{
    return resize(p, -0.75, 0.5, 1);
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "bicubic", describe, reference);
    lks_add_size(c, "src_h", 1, 96);
    lks_add_size(c, "src_w", 1, 96);
    lks_add_size(c, "dst_h", 1, 96);
    lks_add_size(c, "dst_w", 1, 96);
    lks_add_variant(c, "bad-constant", LKS_HOST, constant);
    lks_add_variant(c, "bad-constant-and-corners", LKS_HOST, both);
    lks_add_variant(c, "ok-matched", LKS_HOST, matched);
}
