/* LightLLM#1467: an RMS norm honours the column stride while summing, and forgets it while scaling. */
#include "../port.h"

static void describe(lks_problem *p)
{
    int64_t rows = lks_int(p, "rows"), width = lks_int(p, "width");
    lks_allow_pitch(lks_input(p, "x", LKS_F32, LKS_SHAPE(rows, width)), 1);
    lks_output(p, "y", LKS_F32, LKS_SHAPE(rows, width));
}

static int rms_norm(lks_problem *p, int strided_twice)
{
    int64_t rows = lks_int(p, "rows"), width = lks_int(p, "width"), stride = lks_pitch(p, "x");
    const float *x = lks_data(p, "x");
    float *y = lks_data(p, "y");
    for (int64_t r = 0; r < rows; r++, x += width * stride, y += width) {
        float squares = 0;
        for (int64_t i = 0; i < width; i++)
            squares += x[i * stride] * x[i * stride];
        float scale = 1 / sqrtf(squares / (float)width + 1e-5f);
        for (int64_t i = 0; i < width; i++)
            y[i] = x[strided_twice ? i * stride : i] * scale;
    }
    return 0;
}

static int strided_once(lks_problem *p)
{
    return rms_norm(p, 0);
}
static int strided_twice(lks_problem *p)
{
    return rms_norm(p, 1);
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "rms_norm", describe, strided_twice);
    lks_add_size(c, "rows", 1, 32);
    lks_add_size(c, "width", 1, 1024);
    lks_add_variant(c, "bad-strided-once", LKS_HOST, strided_once);
    lks_add_variant(c, "ok-strided-twice", LKS_HOST, strided_twice);
}
