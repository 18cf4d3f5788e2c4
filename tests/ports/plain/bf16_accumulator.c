/* llm.c#476: a bias gradient, stored in bfloat16, is also accumulated in it, and not in float. */
#include "../port.h"

static void describe(lks_problem *p)
{
    int64_t width = lks_int(p, "width");
    lks_input(p, "dy", LKS_F32, LKS_SHAPE(lks_int(p, "rows"), width));
    lks_output(p, "dbias", LKS_F32, LKS_SHAPE(width));
}

static int reference(lks_problem *p)
{
    int64_t rows = lks_int(p, "rows"), width = lks_int(p, "width");
    const float *dy = lks_data(p, "dy");
    float *dbias = memset(lks_data(p, "dbias"), 0, (size_t)width * sizeof *dbias);
    for (int64_t r = 0; r < rows; r++)
        for (int64_t i = 0; i < width; i++)
            dbias[i] += dy[r * width + i];
    return 0;
}

static float widen(uint16_t half)
{
    uint32_t bits = (uint32_t)half << 16;
    float v;
    memcpy(&v, &bits, sizeof v);
    return v;
}

static uint16_t narrow(float v)
{
    uint32_t bits;
    memcpy(&bits, &v, sizeof bits);
    return (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

static int accumulate(lks_problem *p, int in_float)
{
    int64_t rows = lks_int(p, "rows"), width = lks_int(p, "width");
    const uint16_t *dy = lks_data(p, "dy");
    uint16_t *dbias = lks_data(p, "dbias");
    for (int64_t i = 0; i < width; i++) {
        float sum = 0;
        for (int64_t r = rows - 1; r >= 0; r--) {
            sum += widen(dy[r * width + i]);
            sum = in_float ? sum : widen(narrow(sum));
        }
        dbias[i] = narrow(sum);
    }
    return 0;
}

static int in_bf16(lks_problem *p)
{
    return accumulate(p, 0);
}
static int in_float(lks_problem *p)
{
    return accumulate(p, 1);
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "bias_gradient", describe, reference);
    lks_add_size(c, "rows", 1, 2048);
    lks_add_size(c, "width", 1, 64);
    lks_store_as(lks_add_variant(c, "bad-in-bf16", LKS_HOST, in_bf16), NULL, LKS_BF16);
    lks_store_as(lks_add_variant(c, "ok-in-float", LKS_HOST, in_float), NULL, LKS_BF16);
}
