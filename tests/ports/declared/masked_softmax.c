/* flashinfer#1178: an online softmax meets a leading tile that is all masked, and takes exp(-Inf - -Inf). */
#include "../port.h"

static void describe(lks_problem *p)
{
    int64_t rows = lks_int(p, "rows"), width = lks_int(p, "width");
    lks_allow_special(lks_input(p, "x", LKS_F32, LKS_SHAPE(rows, width)));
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

enum { TILE = 32 };

static int online(lks_problem *p, int guarded)
{
    int64_t rows = lks_int(p, "rows"), width = lks_int(p, "width");
    const float *x = lks_data(p, "x");
    float *y = lks_data(p, "y");
    for (int64_t r = 0; r < rows; r++, x += width, y += width) {
        float top = -INFINITY, sum = 0;
        for (int64_t start = 0; start < width; start += TILE) {
            int64_t end = start + TILE < width ? start + TILE : width;
            float next = top, part = 0;
            for (int64_t i = start; i < end; i++)
                next = x[i] > next ? x[i] : next;
            for (int64_t i = start; i < end; i++)
                part += guarded && x[i] == -INFINITY ? 0 : expf(x[i] - next);
            sum = (guarded && next == -INFINITY ? sum : sum * expf(top - next)) + part;
            top = next;
        }
        for (int64_t i = 0; i < width; i++)
            y[i] = expf(x[i] - top) / sum;
    }
    return 0;
}

static int unguarded(lks_problem *p)
{
    return online(p, 0);
}
static int guarded(lks_problem *p)
{
    return online(p, 1);
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "softmax", describe, reference);
    lks_add_size(c, "rows", 1, 32);
    lks_add_size(c, "width", 1, 2048);
    lks_add_variant(c, "bad-unguarded", LKS_HOST, unguarded);
    lks_add_variant(c, "ok-guarded", LKS_HOST, guarded);
}
