#include "tests/support/gemm.h"

#include "common/device.h"
#include "common/random.h"
#include "reference/gemm/oracle.h"
#include "tests/support/support.h"

#include <float.h>
#include <math.h>

static gpu_facts need_hopper(void)
{
    gpu_facts facts;
    need_gpu();
    ASSERT_OK(describe_gpu(&facts));
    if (facts.major != 9)
        cr_skip_test("%s is not a Hopper GPU", facts.name);
    return facts;
}

static gemm_trial trial(int64_t m, int64_t n, int64_t k, double beta, double lo)
{
    lks_gemm_options o = {
        .m = m, .n = n, .k = k, .alpha = 1, .beta = beta, .type = LKS_F64, .kernel = LKS_GEMM_KERNEL_MODULAR};
    return gemm_trial_of(o, lo);
}

static double run_and_check(gemm_trial *t)
{
    gemm_run(t, true);
    return gemm_assert_right(t);
}

/* Multiplies each element by 2^shift, and by a power of two within 2^+-reach: its own, its row's or its
 * column's. */
typedef enum { BY_ELEMENT, BY_ROW, BY_COLUMN } scaling;

static void scale(array *a, int shift, scaling by, double reach)
{
    double *x = a->data;
    for (int64_t i = 0, columns = a->shape.extent[1]; i < array_scalars(a); i++) {
        int64_t group = by == BY_ROW ? i / columns : by == BY_COLUMN ? i % columns : i;
        x[i] = ldexp(x[i], shift + (int)lrint(reach * (2 * random_unit(by, group) - 1)));
    }
}

Test(gpu_gemm_modular, matches_the_oracle_in_every_form)
{
    gpu_facts facts = need_hopper();
    gemm_assert_worked_example(LKS_F64, LKS_GEMM_KERNEL_MODULAR, true);
    gemm_assert_every_form(LKS_F64, LKS_GEMM_KERNEL_MODULAR, true);
    /* More tiles than pairs of SMs, in rows that end in part of a band. */
    gemm_trial t = trial(2100, 256 * (facts.multiprocessors / 18) + 2, 24, 0, 0.5);
    run_and_check(&t);
}

/* Integers of 36 bits survive the scaling, and their products have 72. Float64 arithmetic would round each.
 */
static void assert_rounded_once(gemm_trial *t)
{
    const lks_gemm_options *o = &t->options;
    double *a = t->a.data, *b = t->b.data;
    for (int64_t i = 0; i < o->m * o->k; i++)
        a[i] = rint(a[i] * 0x1p36);
    for (int64_t i = 0; i < o->n * o->k; i++)
        b[i] = rint(b[i] * 0x1p36);
    gemm_run(t, true);
    for (int64_t i = 0; i < o->m * o->n; i++) {
        __int128_t sum = 0;
        for (int64_t l = 0; l < o->k; l++)
            sum += (__int128_t)(int64_t)a[i / o->n * o->k + l] * (int64_t)b[l * o->n + i % o->n];
        if (fabsl(array_at(&t->out, i) - (long double)sum) > DBL_EPSILON * fabsl((long double)sum))
            cr_assert_fail("k = %ld: out[%ld] is %.20Lg, not %.20Lg", o->k, i, array_at(&t->out, i),
                           (long double)sum);
    }
}

Test(gpu_gemm_modular, sums_of_any_length_are_exact_until_they_are_rounded)
{
    need_hopper();
    gemm_trial ragged = trial(270, 260, 200, 0, -1), too_long_for_32_bits = trial(3, 5, 300001, 0, -1);
    assert_rounded_once(&ragged);
    assert_rounded_once(&too_long_for_32_bits);

    /* A row of zeros, and one whose first half is, are not left to plain float64. */
    gemm_trial gaps = trial(20, 20, 4000, 0, -1);
    for (int l = 0; l < 4000; l++) {
        gemm_set_a(&gaps, 3, l, 0);
        gemm_set_a(&gaps, 4, l / 2, 0);
    }
    assert_rounded_once(&gaps);
}

/* A line times itself is the largest sum that the moduli must hold. The norms step through a power of two. */
Test(gpu_gemm_modular, parallel_lines_do_not_wrap_around)
{
    need_hopper();
    gemm_trial t = trial(512, 512, 64, 0, 0);
    for (int i = 0; i < 512; i++)
        for (int l = 0; l < 64; l++) {
            gemm_set_a(&t, i, l, exp2(i / 512.0));
            gemm_set_b(&t, l, i, exp2(i / 512.0) * (i % 2 ? -1 : 1));
        }
    run_and_check(&t);
}

Test(gpu_gemm_modular, is_as_accurate_as_double_arithmetic)
{
    need_hopper();
    for (int data = 0; data < 3; data++) {
        gemm_trial t = trial(48, 48, data == 2 ? 4096 : 8192, 0, data == 1 ? 0 : -1);
        scale(&t.a, 0, BY_ROW, data == 2 ? 200 : 0);
        scale(&t.b, 0, BY_COLUMN, data == 2 ? 200 : 0);
        double modular = run_and_check(&t);
        t.options.kernel = LKS_GEMM_KERNEL_TILED;
        double plain = run_and_check(&t);
        cr_assert(modular < plain, "data %d: %g against %g", data, modular, plain);
    }
}

Test(gpu_gemm_modular, gives_ieees_infinities_and_nans)
{
    need_hopper();
    gemm_trial t = trial(300, 520, 80, 0.5, -1); /* two of the six tiles meet none, and c is out */
    t.in_place = true;
    gemm_set_a(&t, 3, 5, INFINITY);
    gemm_set_b(&t, 5, 7, 0);
    gemm_set_a(&t, 4, 79, NAN);
    gemm_set_a(&t, 5, 0, -INFINITY);
    gemm_set_a(&t, 5, 70, INFINITY);
    gemm_set_b(&t, 40, 519, -INFINITY);
    run_and_check(&t);

    t = trial(1, 1, 80, 0, -1); /* NaN times a line of zeros */
    gemm_set_a(&t, 0, 79, NAN);
    for (int l = 0; l < 80; l++)
        gemm_set_b(&t, l, 0, 0);
    run_and_check(&t);

    t = trial(9, 9, 80, 0.5, -1);
    t.options.alpha = -INFINITY;
    run_and_check(&t);
    t.options.alpha = 0;
    gemm_set_a(&t, 0, 0, NAN);
    gemm_run(&t, true);
    cr_assert(array_at(&t.out, 0) == array_at(&t.c, 0) / 2, "a was read though alpha is 0");
}

Test(gpu_gemm_modular, reaches_the_ends_of_the_range)
{
    need_hopper();
    static const struct {
        int a, b, alpha;
    } exponents[] = {{-1023, 1000, 0}, {1000, -1060, 0},   {1023, -10, 0},   {-500, -500, 0},
                     {-452, 448, 0},   {-450, -450, 1000}, {500, 500, -1040}};
    for (size_t i = 0; i < COUNT_OF(exponents); i++) {
        gemm_trial t = trial(20, 20, 100, 0, -1);
        t.options.alpha = ldexp(1, exponents[i].alpha);
        scale(&t.a, exponents[i].a, BY_ROW, 0);
        scale(&t.b, exponents[i].b, BY_ROW, 0);
        cr_assert(run_and_check(&t) < 1e-15, "exponents %zu", i); /* the bound's underflow term is generous */
    }
    gemm_trial t = trial(1, 2, 64, 0, 0.5);
    gemm_set_a(&t, 0, 0, DBL_MAX);
    gemm_set_b(&t, 0, 0, -2);
    gemm_set_b(&t, 0, 1, 0.25);
    gemm_run(&t, true);
    cr_assert(array_at(&t.out, 0) == -INFINITY && fabsl(array_at(&t.out, 1) / (DBL_MAX / 4) - 1) < 1e-15);
}

Test(gpu_gemm_modular, is_right_on_lines_too_wide_for_its_integers)
{
    need_hopper();
    for (int gap = 1; gap <= 100; gap += 1 + gap / 8) {
        gemm_trial t = trial(8, 8, 256, 0, -1);
        gemm_widen_lines(&t, gap, gap % 2 ? 0 : gap);
        run_and_check(&t);
    }
    for (int reach = 2; reach <= 256; reach *= 2) {
        gemm_trial t = trial(130, 40, 300, 0, -1);
        scale(&t.a, 0, BY_ELEMENT, reach);
        scale(&t.b, 0, BY_ROW, reach);
        run_and_check(&t);
    }
}

/* One sum alone is unsound, in each quarter of a tile in turn. Both kinds of tile must read c before out. */
Test(gpu_gemm_modular, finds_a_single_unsound_sum_in_every_orientation)
{
    need_hopper();
    for (int form = 0; form < 4; form++) {
        lks_gemm_options o = {0, 500, 490, 70, -3, 0.5, LKS_F64, form % 2, form / 2, LKS_GEMM_KERNEL_MODULAR};
        gemm_trial t = gemm_trial_of(o, 0.5);
        t.in_place = true;
        t.pad = form;
        gemm_set_a(&t, 261 + 200 * (form % 2), 7, 0x1p50);
        gemm_set_b(&t, 7, 30 + 201 * (form / 2), 0);
        run_and_check(&t);
    }
}

/* Enough work for the blocks to meet several times, while some of them skip a row of tiles. Terms are
 * positive, so the error bound is a multiple of the sum. */
Test(gpu_gemm_modular, is_right_in_every_tile_of_a_large_product)
{
    need_hopper();
    gemm_trial t = trial(2300, 2050, 4100, 0, 0);
    gemm_set_a(&t, 600, 4099, INFINITY);
    gemm_run(&t, true);
    for (int64_t row = 0; row < 2300; row += 15)
        for (int64_t column = row % 64; column < 2050; column += 64) {
            long double truth = gemm_oracle(&t.options, t.a.data, t.b.data, NULL, row, column);
            long double actual = array_at(&t.out, row * 2050 + column);
            if (isinf(truth) ? actual != truth : !(fabsl(actual - truth) <= sqrt(4100) * DBL_EPSILON * truth))
                cr_assert_fail("out[%ld][%ld] is %.20Lg, not %.20Lg", row, column, actual, truth);
        }
}

/* The kernels round differently, so the bits tell which one ran. */
static bool default_is(lks_gemm_kernel kernel, int64_t m, int64_t n, int64_t k)
{
    gemm_trial t = trial(m, n, k, 0, -1);
    t.options.kernel = LKS_GEMM_KERNEL_BEST;
    gemm_run(&t, true);
    array best = t.out;
    t.out = t.c;
    t.options.kernel = kernel;
    gemm_run(&t, true);
    return arrays_identical(&best, &t.out);
}

Test(gpu_gemm_modular, the_default_plan_takes_it_only_for_large_products_with_room)
{
    need_hopper();
    cr_assert(default_is(LKS_GEMM_KERNEL_MODULAR, 3072, 3072, 3072));
    cr_assert(default_is(LKS_GEMM_KERNEL_CUBLAS, 512, 512, 512));
    cr_assert(default_is(LKS_GEMM_KERNEL_CUBLAS, 128, 2048, 4096));
    cr_assert(default_is(LKS_GEMM_KERNEL_CUBLAS, 2048, 2048, 128));

    lks_gemm_options o = {sizeof o, 1 << 17, 1 << 17, 1 << 17, 1, 0, LKS_F64, 0, 0, LKS_GEMM_KERNEL_MODULAR};
    lks_gemm_cuda *plan;
    ASSERT_FAILS(lks_gemm_cuda_create(&o, &plan), LKS_ERROR_MEMORY, "memory");
    o.kernel = LKS_GEMM_KERNEL_BEST;
    ASSERT_OK(lks_gemm_cuda_create(&o, &plan));
    lks_gemm_cuda_destroy(plan);
}
