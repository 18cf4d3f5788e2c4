#include "tests/support/fftconv.h"

#include "reference/fftconv/oracle.h"

#include <math.h>

static void on_cpu(const lks_fftconv_options *o, const array *x, const array *h, array *y)
{
    lks_fftconv_cpu *plan;
    ASSERT_OK(lks_fftconv_cpu_create(o, &plan));
    if (o->mode == LKS_FFTCONV_SAME)
        ASSERT_OK(lks_fftconv_cpu_keep_h(plan, h->data));
    ASSERT_OK(lks_fftconv_cpu_run(plan, x->data, o->mode == LKS_FFTCONV_SAME ? NULL : h->data, y->data));
    lks_fftconv_cpu_destroy(plan);
}

/* The values are scipy.signal.fftconvolve's. */
Test(fftconv, the_oracle_has_scipys_modes)
{
    static const double x[] = {1, 2, 3}, h[] = {1, 10, 100, 1000};
    static const double expected[3][6] = {{1, 12, 123, 1230, 2300, 3000}, {12, 123, 1230}, {123, 1230}};
    static const int lengths[] = {6, 3, 2};
    for (lks_fftconv_mode mode = 0; mode <= LKS_FFTCONV_VALID; mode++) {
        lks_fftconv_options o = {sizeof o, {3}, {4}, 1, LKS_F64, .mode = mode};
        cr_assert_eq(fftconv_length(&o, 0), lengths[mode]);
        for (int i = 0; i < lengths[mode]; i++)
            cr_assert_eq(fftconv_oracle(&o, x, h, i), expected[mode][i]);
    }
}

Test(fftconv, agrees_with_the_oracle)
{
    conv_test_shapes(on_cpu, LKS_FFTCONV_KERNEL_BEST, LKS_F32);
    conv_test_shapes(on_cpu, LKS_FFTCONV_KERNEL_BEST, LKS_F64);
}

Test(fftconv, a_kept_h_is_a_copy_that_lasts_until_a_run_has_its_own)
{
    for (int taps = 1; taps <= 3; taps += 2) { /* shorter than x, and longer */
        lks_fftconv_options o = {sizeof o, {2}, {taps}, 1, .type = LKS_F64};
        double h[] = {3, 1, 1}, y[4];
        lks_fftconv_cpu *plan;
        ASSERT_OK(lks_fftconv_cpu_create(&o, &plan));
        ASSERT_FAILS(lks_fftconv_cpu_keep_h(plan, NULL), LKS_ERROR_ARGUMENT, "h is NULL");
        ASSERT_OK(lks_fftconv_cpu_keep_h(plan, h));
        h[0] = 5;
        for (int run = 1; run <= 3; run++) {
            ASSERT_OK(lks_fftconv_cpu_run(plan, (double[]){run, 1}, run < 3 ? NULL : h, y));
            cr_assert_float_eq(y[0], run < 3 ? 3 * run : 15, 1e-12);
        }
        ASSERT_FAILS(lks_fftconv_cpu_run(plan, h, NULL, y), LKS_ERROR_ARGUMENT, "NULL");
        lks_fftconv_cpu_destroy(plan);
    }
}

Test(fftconv, the_bound_is_far_below_a_dropped_tap)
{
    enum { LENGTH = 100000, TAPS = 1000 };
    static float ones[LENGTH];
    for (int i = 0; i < LENGTH; i++)
        ones[i] = 1;
    lks_fftconv_options o = {sizeof o, {LENGTH}, {TAPS}, 1, .type = LKS_F32};
    cr_assert_lt(fftconv_error_bound(&o, ones, ones, 0), 0.01);
}

Test(fftconv, bad_arguments_are_named)
{
    const lks_fftconv_options good = {sizeof good, {4, 9}, {6, 2}, 2, .type = LKS_F32};
    lks_fftconv_options o = good;
    lks_fftconv_cpu *plan;
    o.mode = LKS_FFTCONV_VALID;
    ASSERT_FAILS(lks_fftconv_cpu_create(&o, &plan), LKS_ERROR_ARGUMENT, "at least as long");
    o = good;
    o.rank = 3;
    ASSERT_FAILS(lks_fftconv_cpu_create(&o, &plan), LKS_ERROR_ARGUMENT, "axis 2");
    o.rank = 4;
    ASSERT_FAILS(lks_fftconv_cpu_create(&o, &plan), LKS_ERROR_ARGUMENT, "rank is 4");
    o = good;
    o.x_shape[0] = INT64_MAX;
    ASSERT_FAILS(lks_fftconv_cpu_create(&o, &plan), LKS_ERROR_ARGUMENT, "overflows");
    o = good;
    o.type = LKS_U8;
    ASSERT_FAILS(lks_fftconv_cpu_create(&o, &plan), LKS_ERROR_ARGUMENT, "type");

    float x[200] = {0}, h[12] = {0};
    ASSERT_OK(lks_fftconv_cpu_create(&good, &plan));
    ASSERT_FAILS(lks_fftconv_cpu_run(plan, x, h, x + 35), LKS_ERROR_ARGUMENT, "overlaps");
    ASSERT_FAILS(lks_fftconv_cpu_run(plan, x, NULL, x + 36), LKS_ERROR_ARGUMENT, "NULL");
    ASSERT_OK(lks_fftconv_cpu_run(plan, x, h, x + 36));
    lks_fftconv_cpu_destroy(plan);
}
