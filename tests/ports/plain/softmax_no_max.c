/* DeepLearningExamples#169: a softmax does not subtract the maximum, so exp overflows on logits above 88. */
#include "../port.h"

static void describe(lks_problem *p)
{
    int64_t rows = lks_int(p, "rows"), width = lks_int(p, "width");
    lks_input(p, "x", LKS_F32, LKS_SHAPE(rows, width));
    lks_output(p, "y", LKS_F32, LKS_SHAPE(rows, width));
}

static int reference(lks_problem *p)
{
    int64_t rows = lks_int(p, "rows"), width = lks_int(p, "width");
    const float *x = lks_data(p, "x");
    float *y = lks_data(p, "y");
    for (int64_t r = 0; r < rows; r++, x += width, y += width) {
        float top = -INFINITY;
        double sum = 0;
        for (int64_t i = 0; i < width; i++)
            top = x[i] > top ? x[i] : top;
        for (int64_t i = 0; i < width; i++)
            sum += y[i] = expf(x[i] - top);
        for (int64_t i = 0; i < width; i++)
            y[i] = (float)(y[i] / sum);
    }
    return 0;
}

static int in_float(lks_problem *p, int shifted)
{
    int64_t rows = lks_int(p, "rows"), width = lks_int(p, "width");
    const float *x = lks_data(p, "x");
    float *y = lks_data(p, "y");
    for (int64_t r = 0; r < rows; r++, x += width, y += width) {
        float top = shifted ? x[0] : 0, sum = 0;
        for (int64_t i = 0; shifted && i < width; i++)
            top = x[i] > top ? x[i] : top;
        for (int64_t i = 0; i < width; i++)
            sum += y[i] = expf(x[i] - top);
        for (int64_t i = 0; i < width; i++)
            y[i] /= sum;
    }
    return 0;
}

static int unshifted(lks_problem *p)
{
    return in_float(p, 0);
}
static int shifted(lks_problem *p)
{
    return in_float(p, 1);
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "softmax", describe, reference);
    lks_add_size(c, "rows", 1, 8);
    lks_add_size(c, "width", 1, 1024);
    lks_add_variant(c, "bad-unshifted", LKS_HOST, unshifted);
    lks_add_variant(c, "ok-shifted", LKS_HOST, shifted);
}
