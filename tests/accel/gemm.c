#include "tests/support/gemm.h"

#include "common/device.h"
#include "common/random.h"
#include "tests/support/support.h"

#include <float.h>
#include <math.h>

static const lks_gemm_kernel splits[] = {LKS_GEMM_KERNEL_SPLIT, LKS_GEMM_KERNEL_SPLIT_PORTABLE};

/* From this k on, Hopper takes a small product as skinny: it divides k, and packs nothing. */
enum { SKINNY_K = 512 };

static gpu_facts need_capability(int major)
{
    gpu_facts facts;
    need_gpu();
    ASSERT_OK(describe_gpu(&facts));
    if (facts.major < major)
        cr_skip_test("%s is older than sm_%d0", facts.name, major);
    return facts;
}

static gemm_trial float_trial(lks_gemm_kernel kernel, int64_t m, int64_t n, int64_t k, double beta, double lo)
{
    return gemm_trial_of(
        (lks_gemm_options){
            .m = m, .n = n, .k = k, .alpha = 1, .beta = beta, .type = LKS_F32, .kernel = kernel},
        lo);
}

static double run_and_check(gemm_trial *t)
{
    gemm_run(t, true);
    return gemm_assert_right(t);
}

/* Multiplies each element by a power of two within 2^+-reach: its own, its row's or its column's. */
typedef enum { BY_ELEMENT, BY_ROW, BY_COLUMN } scaling;

static void scale_badly(array *a, scaling by, double reach)
{
    float *x = a->data;
    for (int64_t i = 0, columns = a->shape.extent[1]; i < array_scalars(a); i++) {
        int64_t group = by == BY_ROW ? i / columns : by == BY_COLUMN ? i % columns : i;
        x[i] = ldexpf(x[i], (int)lrint(reach * (2 * random_unit(by, group) - 1)));
    }
}

static void scale_all(array *a, int exponent)
{
    float *x = a->data;
    for (int64_t i = 0; i < array_scalars(a); i++)
        x[i] = ldexpf(x[i], exponent);
}

static void assert_kernel(lks_type type, lks_gemm_kernel kernel)
{
    gemm_assert_worked_example(type, kernel, true);
    gemm_assert_every_form(type, kernel, true);
}

Test(gpu_gemm, cublas_and_tiled_match_the_oracle_in_every_form)
{
    need_gpu();
    assert_kernel(LKS_F32, LKS_GEMM_KERNEL_BEST);
    assert_kernel(LKS_F64, LKS_GEMM_KERNEL_CUBLAS);
    assert_kernel(LKS_F32, LKS_GEMM_KERNEL_CUBLAS_TF32);
    assert_kernel(LKS_F32, LKS_GEMM_KERNEL_TILED);
    assert_kernel(LKS_F64, LKS_GEMM_KERNEL_TILED);
}

Test(gpu_gemm, split_matches_the_oracle_in_every_form)
{
    gpu_facts facts = need_capability(8);
    for (const lks_gemm_kernel *kernel = splits; kernel < splits + COUNT_OF(splits); kernel++) {
        assert_kernel(LKS_F32, *kernel);
        /* More tiles than SMs, in an odd number of rows that ends in part of a band. */
        gemm_trial t = float_trial(*kernel, 2100, 128 * (facts.multiprocessors / 17) + 2, 70, 0, -1);
        run_and_check(&t);
    }
}

Test(gpu_gemm, split_is_as_accurate_as_float_arithmetic)
{
    need_capability(8);
    for (int form = 0; form < 8; form++) {
        int data = form % 4, k = form < 4 ? 2048 : SKINNY_K - 1;
        gemm_trial t = float_trial(LKS_GEMM_KERNEL_TILED, 64, 64, k, 0, data == 1 ? 0 : -1);
        if (data >= 2) {
            scale_badly(&t.a, data == 2 ? BY_ROW : BY_ELEMENT, data == 2 ? 50 : 10);
            scale_badly(&t.b, data == 2 ? BY_COLUMN : BY_ELEMENT, data == 2 ? 50 : 10);
        }
        double plain = run_and_check(&t);
        for (const lks_gemm_kernel *kernel = splits; kernel < splits + COUNT_OF(splits); kernel++) {
            t.options.kernel = *kernel;
            double split = run_and_check(&t);
            /* Strictly less: a split that left its tiles to plain float32 would tie. */
            cr_assert(split < plain, "kernel %d, form %d: %g against %g", *kernel, form, split, plain);
        }
    }
}

/* A few lines hold a special value and the rest do not, with c as out. */
static void assert_infinities_and_nans(lks_gemm_kernel kernel, int more)
{
    gemm_trial t = float_trial(kernel, 200, 260, 80 + more, 0.5, -1);
    t.in_place = true;
    gemm_set_a(&t, 3, 5, INFINITY);
    gemm_set_b(&t, 5, 7, 0);
    gemm_set_a(&t, 4, 79 + more, NAN);
    gemm_set_a(&t, 5, 0, -INFINITY);
    gemm_set_a(&t, 5, 70 + more, INFINITY);
    run_and_check(&t);
    t = float_trial(kernel, 200, 260, 80 + more, 0, -1);
    gemm_set_b(&t, 40, 259, -INFINITY);
    for (int l = 0; l < 80 + more; l++)
        gemm_set_a(&t, 150, l, 0);
    run_and_check(&t);

    /* NaN alone, in a row that meets a column of zeros, and in a column. */
    t = float_trial(kernel, 200, 260, 80 + more, 0.5, -1);
    gemm_set_a(&t, 4, 79 + more, NAN);
    gemm_set_b(&t, 0, 200, -NAN);
    for (int l = 0; l < 80 + more; l++)
        gemm_set_b(&t, l, 9, 0);
    run_and_check(&t);

    t = float_trial(kernel, 9, 9, 80 + more, 0.5, -1);
    t.options.alpha = 0;
    gemm_set_a(&t, 0, 0, NAN);
    gemm_run(&t, true);
    cr_assert(array_at(&t.out, 0) == array_at(&t.c, 0) / 2, "a was read though alpha is 0");
}

/* Infinities in every line of one operand meet zeros, each other, and values too small for half precision. */
static void assert_infinities_everywhere(lks_gemm_kernel kernel, int more)
{
    for (int form = 0; form < 4; form++) {
        gemm_trial t = float_trial(kernel, 140, 140, 96 + more, 0, -1);
        t.options.alpha = form < 2 ? 1 : -0x1p-100;
        scale_badly(form % 2 ? &t.a : &t.b, BY_ELEMENT, form < 2 ? 0 : 100);
        for (int i = 0; i < 140; i++) {
            double infinity = i % 3 ? INFINITY : -INFINITY;
            gemm_set_a(&t, i, i % 96, form % 2 ? 0 : infinity);
            gemm_set_b(&t, i * 7 % 96, i, form % 2 ? infinity : 0);
        }
        gemm_set_a(&t, 10, 50, INFINITY);
        gemm_set_b(&t, 50, 20, -INFINITY);
        run_and_check(&t);
    }
}

static void assert_ends_of_the_range(lks_gemm_kernel kernel, int more)
{
    static const struct {
        int a, b, alpha;
    } exponents[] = {{-127, 120, 0}, {120, -140, 0},  {127, -10, 0},
                     {-60, -60, 0},  {-50, -50, 120}, {55, 55, -120}};
    for (size_t i = 0; i < COUNT_OF(exponents); i++) {
        gemm_trial t = float_trial(kernel, 20, 20, 100 + more, 0, -1);
        t.options.alpha = ldexp(1, exponents[i].alpha);
        scale_all(&t.a, exponents[i].a);
        scale_all(&t.b, exponents[i].b);
        cr_assert(run_and_check(&t) < 1e-6, "exponents %zu", i); /* the bound's underflow term is generous */
    }
    gemm_trial t = float_trial(kernel, 1, 2, 64 + more, 0, 0.5);
    gemm_set_a(&t, 0, 0, FLT_MAX);
    gemm_set_b(&t, 0, 0, -2);
    gemm_set_b(&t, 0, 1, 0.25);
    gemm_run(&t, true);
    cr_assert(array_at(&t.out, 0) == -INFINITY && fabsl(array_at(&t.out, 1) / (FLT_MAX / 4) - 1) < 1e-6);
}

static void assert_wide_lines(lks_gemm_kernel kernel, int more)
{
    for (int gap = 10; gap <= 60; gap += 2) {
        gemm_trial t = float_trial(kernel, 8, 8, 64 + more, 0, 0.5);
        gemm_widen_lines(&t, gap, gap % 4 ? 0 : gap);
        run_and_check(&t);
    }
    for (int reach = 15; reach <= 60; reach += 15) {
        gemm_trial t = float_trial(kernel, 130, 40, 64 + more, 0, -1);
        scale_badly(&t.a, BY_ELEMENT, reach);
        scale_badly(&t.b, BY_ROW, reach);
        run_and_check(&t);
    }
}

/* As gemm_widen_lines, but for `count` sums of one tile alone: row 130 with the first columns. The sums
 * around them are dominated by that row's largest value, and so are sound. */
static void assert_some_wide_sums(lks_gemm_kernel kernel, int more, int count)
{
    gemm_trial t = float_trial(kernel, 140, 150, 200 + more, 0.5, 0.5);
    t.options.alpha = -3;
    t.in_place = true;
    gemm_set_a(&t, 130, 7, 0x1p50);
    for (int j = 0; j < count; j++)
        gemm_set_b(&t, 7, j, 0);
    run_and_check(&t);
}

static void assert_hard_values(lks_gemm_kernel kernel, int more)
{
    assert_infinities_and_nans(kernel, more);
    assert_infinities_everywhere(kernel, more);
    assert_ends_of_the_range(kernel, more);
    assert_wide_lines(kernel, more);
    static const int counts[] = {1, 9, 62, 63, 150}; /* a tile lists 62, and beyond that is redone */
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        assert_some_wide_sums(kernel, more, counts[i]);
}

Test(gpu_gemm, split_is_right_on_values_that_half_precision_cannot_hold)
{
    need_capability(8);
    for (const lks_gemm_kernel *kernel = splits; kernel < splits + COUNT_OF(splits); kernel++)
        assert_hard_values(*kernel, 0);
}

Test(gpu_gemm, skinny_is_right_on_values_that_half_precision_cannot_hold)
{
    need_capability(9);
    assert_hard_values(LKS_GEMM_KERNEL_SPLIT, SKINNY_K);
}

/* The pads give each operand every pitch modulo 4, and a matrix ends at a page, so its start varies too. */
Test(gpu_gemm, skinny_matches_the_oracle_in_every_orientation_and_alignment)
{
    need_capability(9);
    static const int shapes[][3] = {{64, 132, 1024}, {161, 33, 777}, {40, 1, 20001}, {130, 129, 514}};
    for (size_t i = 0; i < 16 * COUNT_OF(shapes); i++) {
        const int *shape = shapes[i / 16];
        lks_gemm_options o = {0,
                              shape[0],
                              shape[1],
                              shape[2],
                              -0.7,
                              i % 3 ? 0.3 : 0,
                              LKS_F32,
                              i % 2 != 0,
                              i / 2 % 2 != 0,
                              LKS_GEMM_KERNEL_SPLIT};
        gemm_trial t = gemm_trial_of(o, -1);
        t.pad = i / 4 % 4;
        t.in_place = i % 3 == 1;
        cr_assert(run_and_check(&t) < 3e-7, "form %zu",
                  i); /* five roundoffs, where the bound allows hundreds */
    }
}

/* A part of k has several slices here, so a line's scale must change under sums that have begun. From slice
 * to slice, most of a's lines step by 2^rise and most of b's the other way, so that their terms count alike.
 * Some lines begin with zeros or an Inf. */
Test(gpu_gemm, skinny_follows_lines_that_grow)
{
    need_capability(9);
    enum { M = 70, N = 40, K = 16384, PERIOD = 96 };
    static const int rises[] = {1, 3, -3, 9, -20, 45, -100};
    for (size_t r = 0; r < COUNT_OF(rises); r++) {
        gemm_trial t = float_trial(LKS_GEMM_KERNEL_SPLIT, M, N, K, 0, 0.5);
        float *a = t.a.data, *b = t.b.data;
        for (int l = 0; l < K; l++) {
            int exponent = rises[r] * (l % PERIOD / 32 - 1);
            for (int i = 0; i < M; i++)
                a[i * K + l] = l % 128 < i ? 0 : ldexpf(a[i * K + l], exponent * (i % 5 != 0));
            for (int j = 0; j < N; j++)
                b[l * N + j] = ldexpf(b[l * N + j], -exponent * (j % 3 != 0));
        }
        gemm_set_a(&t, 1, 0, INFINITY);
        gemm_set_b(&t, 2, 1, -INFINITY);
        run_and_check(&t);
    }
}

/* Each row ends in a value that shrinks its sums to nothing, and that meets only zeros. */
Test(gpu_gemm, skinny_redoes_sums_that_a_new_scale_wipes_out)
{
    need_capability(9);
    for (int gap = 100; gap <= 220; gap += 20) {
        gemm_trial t = float_trial(LKS_GEMM_KERNEL_SPLIT, 8, 8, 16384, 0, 0.5);
        scale_all(&t.a, -100);
        for (int i = 0; i < 8; i++)
            for (int l = 16384 - 32; l < 16384; l++) {
                gemm_set_a(&t, i, l, ldexp(1, gap - 100));
                gemm_set_b(&t, l, i, 0);
            }
        run_and_check(&t);
    }
}

/* The kernels round differently, so the bits tell which one ran. */
static bool default_is(lks_gemm_kernel kernel, int64_t m, int64_t n, int64_t k)
{
    gemm_trial best = float_trial(LKS_GEMM_KERNEL_BEST, m, n, k, 0, -1),
               named = float_trial(kernel, m, n, k, 0, -1);
    gemm_run(&best, true);
    gemm_run(&named, true);
    return arrays_identical(&best.out, &named.out);
}

Test(gpu_gemm, the_default_plan_splits_only_large_or_long_products_on_hopper)
{
    bool hopper = need_capability(8).major == 9;
    cr_assert(default_is(hopper ? LKS_GEMM_KERNEL_SPLIT : LKS_GEMM_KERNEL_CUBLAS, 1024, 1024, 1024));
    cr_assert(default_is(hopper ? LKS_GEMM_KERNEL_SPLIT : LKS_GEMM_KERNEL_CUBLAS, 128, 256, 65536));
    cr_assert(default_is(LKS_GEMM_KERNEL_CUBLAS, 128, 128, 128));
    cr_assert(default_is(LKS_GEMM_KERNEL_CUBLAS, 4096, 1, 512));
    cr_assert(default_is(LKS_GEMM_KERNEL_CUBLAS, 32, 32, 16384));

    lks_gemm_options o = {sizeof o, 1 << 16, 1 << 16, 1 << 24, 1, 0, LKS_F32, 0, 0, LKS_GEMM_KERNEL_SPLIT};
    lks_gemm_cuda *plan;
    ASSERT_FAILS(lks_gemm_cuda_create(&o, &plan), LKS_ERROR_MEMORY, "memory");
    o.kernel = LKS_GEMM_KERNEL_BEST; /* with no room to split, it is still cuBLAS's to try */
    ASSERT_OK(lks_gemm_cuda_create(&o, &plan));
    ASSERT_FAILS(lks_gemm_cuda_run(plan, NULL, 0, NULL, 0, NULL, 0, NULL, 0, NULL), LKS_ERROR_ARGUMENT,
                 "a is NULL");
    lks_gemm_cuda_destroy(plan);
    o.k = 0;
    ASSERT_FAILS(lks_gemm_cuda_create(&o, &plan), LKS_ERROR_ARGUMENT, "at least 1");
}
