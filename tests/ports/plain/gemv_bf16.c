/* A matrix times a vector, stored in bfloat16 against a float reference.
 * ok-float-sum   tree sum in float, rounded once
 * bad-bf16-sum   each lane accumulates in bfloat16
 * bad-truncated  the result is cut, not rounded
 * bad-last-term  drops the last term of rows longer than 1024 */
#include "../port.h"

static uint16_t to_bf16(float x)
{
    return (bits_of(x) + 0x7fff + (bits_of(x) >> 16 & 1)) >> 16;
}

static float from_bf16(uint16_t h)
{
    return float_of((uint32_t)h << 16);
}

static void describe(lks_problem *p)
{
    int64_t rows = lks_int(p, "rows"), n = lks_int(p, "n");
    lks_input(p, "a", LKS_F32, LKS_SHAPE(rows, n));
    lks_input(p, "x", LKS_F32, LKS_SHAPE(n));
    lks_output(p, "y", LKS_F32, LKS_SHAPE(rows));
}

static int reference(lks_problem *p)
{
    int n = lks_int(p, "n");
    float *a = lks_data(p, "a"), *x = lks_data(p, "x"), *y = lks_data(p, "y");
    FOR (r, lks_int(p, "rows")) {
        y[r] = 0;
        FOR (i, n)
            y[r] += a[r * n + i] * x[i];
    }
    return 0;
}

static int port(lks_problem *p)
{
    int n = lks_int(p, "n"), narrow = is_port(p, "bad-bf16-sum"),
        terms = n - (n > 1024 && is_port(p, "bad-last-term"));
    uint16_t *a = lks_data(p, "a"), *x = lks_data(p, "x"), *y = lks_data(p, "y");
    FOR (r, lks_int(p, "rows")) {
        float lane[32] = {0};
        FOR (i, terms) {
            float sum = lane[i % 32] + from_bf16(a[r * n + i]) * from_bf16(x[i]);
            lane[i % 32] = narrow ? from_bf16(to_bf16(sum)) : sum;
        }
        y[r] = is_port(p, "bad-truncated") ? bits_of(warp_sum(lane)) >> 16 : to_bf16(warp_sum(lane));
    }
    return 0;
}

LKS_PLUGIN(registry)
{
    static const char *const names[] = {"ok-float-sum", "bad-bf16-sum", "bad-truncated", "bad-last-term"};
    lks_case *c = lks_add_case(registry, "gemv_bf16", describe, reference);
    lks_add_size(c, "rows", 1, 64);
    lks_add_size(c, "n", 1, 2048);
    FOR (i, 4) {
        lks_variant *v = lks_add_variant(c, names[i], LKS_HOST, port);
        lks_set_user(v, (void *)names[i]);
        lks_store_as(v, NULL, LKS_BF16);
    }
}
