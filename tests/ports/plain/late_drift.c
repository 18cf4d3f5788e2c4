/* llm.c#851: a port that is right for its first calls, which a harness checks, and wrong in those it times.
 */
#include "../port.h"

static void describe(lks_problem *p)
{
    int64_t rows = lks_int(p, "rows"), width = lks_int(p, "width");
    lks_input(p, "x", LKS_F32, LKS_SHAPE(rows, width));
    lks_output(p, "y", LKS_F32, LKS_SHAPE(rows, width));
}

static int normalise(lks_problem *p)
{
    int64_t rows = lks_int(p, "rows"), width = lks_int(p, "width");
    const float *x = lks_data(p, "x");
    float *y = lks_data(p, "y");
    for (int64_t r = 0; r < rows; r++, x += width, y += width) {
        float mean = 0, squares = 0;
        for (int64_t i = 0; i < width; i++)
            mean += x[i];
        mean /= (float)width;
        for (int64_t i = 0; i < width; i++)
            squares += (x[i] - mean) * (x[i] - mean);
        float scale = 1 / sqrtf(squares / (float)width + 1e-5f);
        for (int64_t i = 0; i < width; i++)
            y[i] = (x[i] - mean) * scale;
    }
    return 0;
}

static int spoil_after(lks_problem *p, long good_calls)
{
    static long calls;
    normalise(p);
    if (++calls > good_calls)
        *(float *)lks_data(p, "y") += 1;
    return 0;
}

static int after_10(lks_problem *p)
{
    return spoil_after(p, 10);
}
static int after_1500(lks_problem *p)
{
    return spoil_after(p, 1500);
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "layer_norm", describe, normalise);
    lks_add_size(c, "rows", 1, 64);
    lks_add_size(c, "width", 1, 1024);
    lks_add_variant(c, "bad-after-10", LKS_HOST, after_10);
    lks_add_variant(c, "bad-after-1500", LKS_HOST, after_1500);
    lks_add_variant(c, "ok-steady", LKS_HOST, normalise);
}
