/* Right ports that rely on their inputs' domain, and so fail if a timed call's inputs leave it. */
#include "../faults/port.h"

#include <stddef.h>
#include <stdlib.h>

/* ---- scatter: y[order[i]] = x[i], for a permutation and an x in [2, 3) ---- */

static void shuffle(lks_problem *p, void *data, uint64_t seed)
{
    int32_t *order = (int32_t *)data;
    for (int64_t i = 0, n = lks_int(p, "n"); i < n; i++)
        order[i] = (int32_t)((i + seed % n) % n);
}

static void describe_scatter(lks_problem *p)
{
    lks_shape shape = LKS_SHAPE(lks_int(p, "n"));
    lks_set_range(lks_input(p, "x", LKS_F32, shape), 2, 3);
    lks_set_generator(lks_input(p, "order", LKS_I32, shape), shuffle);
    lks_output(p, "y", LKS_F32, shape);
}

static int scatter(lks_problem *p)
{
    work w = vector_work(p);
    const int32_t *order = (const int32_t *)lks_data(p, "order");
    for (int64_t i = 0; i < w.n; i++) {
        if (!(w.x[i] >= 2 && w.x[i] < 3) || order[i] != (order[0] + i) % w.n)
            abort();
        w.y[order[i]] = w.x[i];
    }
    return 0;
}

/* ---- widths: of intervals, which are structs whose ends are generated together ---- */

typedef struct {
    float low, high, width;
} interval;

static void order_ends(lks_problem *p, void *data, uint64_t seed)
{
    (void)seed;
    float *low = (float *)lks_data(p, "low"), *high = (float *)data;
    for (int64_t i = 0; i < lks_int(p, "n"); i++) {
        float least = fminf(low[i], high[i]);
        high[i] = fmaxf(low[i], high[i]);
        low[i] = least;
    }
}

static void describe_widths(lks_problem *p)
{
    lks_shape shape = LKS_SHAPE(lks_int(p, "n"));
    lks_buffer *all = lks_structs(p, "intervals", lks_int(p, "n"), sizeof(interval));
    lks_set_field(lks_input(p, "low", LKS_F32, shape), all, offsetof(interval, low));
    lks_buffer *high = lks_input(p, "high", LKS_F32, shape);
    lks_set_field(high, all, offsetof(interval, high));
    lks_set_generator(high, order_ends);
    lks_set_field(lks_output(p, "width", LKS_F32, shape), all, offsetof(interval, width));
}

static int widths(lks_problem *p)
{
    interval *all = (interval *)lks_data(p, "intervals");
    for (int64_t i = 0; i < lks_int(p, "n"); i++)
        all[i].width = fabsf(all[i].high - all[i].low);
    return 0;
}

static int ordered_widths(lks_problem *p)
{
    interval *all = (interval *)lks_data(p, "intervals");
    for (int64_t i = 0; i < lks_int(p, "n"); i++)
        all[i].width = all[i].high - all[i].low;
    return 0;
}

/* ---- signs: every x is 1 or -1, so it is its own reciprocal ---- */

static void make_signs(lks_problem *p, void *data, uint64_t seed)
{
    (void)seed;
    for (int64_t i = 0, n = lks_int(p, "n"); i < n; i++)
        ((float *)data)[i] = copysignf(1, ((float *)data)[i]);
}

static void describe_signs(lks_problem *p)
{
    lks_set_generator(lks_input(p, "x", LKS_F32, LKS_SHAPE(lks_int(p, "n"))), make_signs);
    lks_output(p, "y", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
}

REFERENCE(reciprocal, vector_work, w.n)
{
    w.y[i] = 1 / w.x[i];
}

PORT(copies, vector_work, w.n)
{
    w.y[i] = w.x[i];
}

static int run_validates(lks_problem *p)
{
    return fabsf(*vector_work(p).x) == 1 ? run_reciprocal(p) : lks_fail(p, "that is no sign");
}

/* ---- scaled: y = weight x, where set-up reads the weight ---- */

static void describe_scaled(lks_problem *p)
{
    describe_vector(p);
    lks_set_constant(lks_input(p, "weight", LKS_F32, LKS_SHAPE(1)));
    lks_allow_split(p, "n", 1);
}

KERNEL(scale)
{
    w.y[i] = w.extra * w.x[i];
}

static int run_scale(lks_problem *p)
{
    work w = vector_work(p);
    w.extra = *(const float *)lks_data(p, "weight");
    LOOP(scale, w.n, w);
    return 0;
}

static int read_weight(lks_problem *p)
{
    lks_set_state(p, malloc(sizeof(float)));
#ifdef __CUDACC__
    return cudaMemcpy(lks_state(p), lks_data(p, "weight"), sizeof(float), cudaMemcpyDefault);
#else
    return !memcpy(lks_state(p), lks_data(p, "weight"), sizeof(float));
#endif
}

static int forget_weight(lks_problem *p)
{
    free(lks_state(p));
    return 0;
}

static int run_planned(lks_problem *p)
{
    work w = vector_work(p);
    w.extra = *(const float *)lks_state(p);
    LAUNCH(scale, w.n, w);
    return 0;
}

static int decline(lks_problem *p)
{
    return lks_skip(p, "no plan suits this weight");
}

LKS_PLUGIN(registry)
{
    lks_add_variant(add_case(registry, "scatter", describe_scatter, scatter, 0, 99), "port", LKS_HOST,
                    scatter);
    lks_add_variant(add_case(registry, "widths", describe_widths, widths, 0, 99), "ordered", LKS_HOST,
                    ordered_widths);
    lks_case *signs = add_case(registry, "signs", describe_signs, run_reciprocal, 0, 99);
    ADD(signs, copies);
    lks_add_variant(signs, "validates", LKS_HOST, run_validates);
    lks_case *scaled = add_case(registry, "scaled", describe_scaled, run_scale, 0, 99);
    lks_set_setup(lks_add_variant(scaled, "picky", BACKEND, run_planned), decline, NULL);
    lks_set_setup(ADD(scaled, planned), read_weight, forget_weight);
}
