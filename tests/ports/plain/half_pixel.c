/* opencv#4728: the reference of a bilinear resize lines up pixel centres, and the port pixel corners. */
#include "../port.h"

static void describe(lks_problem *p)
{
    lks_input(p, "src", LKS_F32, LKS_SHAPE(lks_int(p, "src_h"), lks_int(p, "src_w")));
    lks_output(p, "dst", LKS_F32, LKS_SHAPE(lks_int(p, "dst_h"), lks_int(p, "dst_w")));
}

typedef struct {
    int64_t lo, hi;
    float part;
} tap;

static tap locate(int64_t i, int64_t from, int64_t to, double centre)
{
    double at = fmin(fmax(((double)i + centre) * (double)from / (double)to - centre, 0), (double)(from - 1));
    int64_t lo = (int64_t)at;
    return (tap){lo, lo + 1 < from ? lo + 1 : lo, (float)(at - (double)lo)};
}

static float mix(float a, float b, float part)
{
    return a * (1 - part) + b * part;
}

static int resize(lks_problem *p, double centre, int columns_first)
{
    int64_t sh = lks_int(p, "src_h"), sw = lks_int(p, "src_w"), h = lks_int(p, "dst_h"),
            w = lks_int(p, "dst_w");
    const float *src = lks_data(p, "src");
    float *dst = lks_data(p, "dst");
    for (int64_t i = 0; i < h; i++) {
        tap y = locate(i, sh, h, centre);
        const float *up = src + y.lo * sw, *down = src + y.hi * sw;
        for (int64_t j = 0; j < w; j++) {
            tap x = locate(j, sw, w, centre);
            float a = up[x.lo], b = up[x.hi], c = down[x.lo], d = down[x.hi];
            dst[i * w + j] = columns_first ? mix(mix(a, c, y.part), mix(b, d, y.part), x.part)
                                           : mix(mix(a, b, x.part), mix(c, d, x.part), y.part);
        }
    }
    return 0;
}

static int reference(lks_problem *p)
{
    return resize(p, 0.5, 0);
}
static int corners(lks_problem *p)
{
    return resize(p, 0, 1);
}
static int centres(lks_problem *p)
{
    return resize(p, 0.5, 1);
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "bilinear", describe, reference);
    lks_add_size(c, "src_h", 1, 128);
    lks_add_size(c, "src_w", 1, 128);
    lks_add_size(c, "dst_h", 1, 128);
    lks_add_size(c, "dst_w", 1, 128);
    lks_add_variant(c, "bad-corners", LKS_HOST, corners);
    lks_add_variant(c, "ok-centres", LKS_HOST, centres);
}
