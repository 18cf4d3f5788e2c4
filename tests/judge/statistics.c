#include "common/samples.h"
#include "compare/worker/judge/mismatch.h"
#include "tests/support/support.h"

#include <math.h>

Test(statistics, quantiles_are_numpys)
{
    const double values[] = {7, 1, 10, 4};
    cr_assert_float_eq(quantile(values, 4, 0.5), 5.5, 1e-12);
    cr_assert_float_eq(quantile(values, 4, 0.1), 1.9, 1e-12);
    cr_assert(isnan(quantile(values, 0, 0.5)));
}

Test(statistics, sampling_stops_when_the_median_is_tight_or_the_time_is_spent)
{
    samples steady = {.count = 21}, noisy = {.count = 21};
    for (int i = 0; i < 21; i++) {
        steady.at[i] = i == 3 ? 50 : 1 + 1e-4 * i;
        noisy.at[i] = 1 + 0.1 * i;
    }
    cr_assert(samples_enough(&steady, 0, 1));
    cr_assert(!samples_enough(&noisy, 0, 1));
    cr_assert(samples_enough(&noisy, 2, 1));
    noisy.count = 2;
    cr_assert(!samples_enough(&noisy, 2, 1));
}

static mismatch compared(lks_type type, void *expected, void *actual, int64_t count, double absolute)
{
    array wanted = {.type = type, .shape = LKS_SHAPE(count), .data = expected}, got = wanted;
    got.data = actual;
    return compare_arrays(&(comparison){&wanted, &got, {.absolute = absolute}});
}

Test(statistics, errors_are_given_as_a_share_in_ulps_and_in_l2)
{
    mismatch m = compared(LKS_F32, (float[]){3, 4}, (float[]){3, 4 + 0x1p-20F}, 2, 0x1p-18);
    cr_assert_eq(m.wrong, 0);
    cr_assert_float_eq(m.share, 0.25, 1e-12);
    cr_assert_float_eq(m.ulps, 2, 1e-12);
    cr_assert_float_eq(m.relative_l2, 0x1p-20 / 5, 1e-15);
}

Test(statistics, non_finite_values_must_match_in_kind_whatever_is_allowed)
{
    float expected[] = {NAN, INFINITY, 1, INFINITY, NAN}, actual[] = {NAN, INFINITY, NAN, -INFINITY, 0};
    mismatch m = compared(LKS_F32, expected, actual, 5, 1e30);
    cr_assert_eq(m.wrong, 3);
    cr_assert_eq(m.first, 2);
}

Test(statistics, the_last_bit_of_a_64_bit_integer_counts_and_the_largest_error_is_shown)
{
    mismatch m = compared(LKS_I64, (int64_t[]){INT64_MAX, 5, 5}, (int64_t[]){INT64_MAX - 1, 9, 6}, 3, 0);
    cr_assert_eq(m.wrong, 3);
    cr_assert_eq(m.worst, 1);
}

Test(statistics, long_equal_stretches_count_in_the_norm_and_hide_no_bit)
{
    enum { COUNT = 3 * ARRAY_CHUNK };
    static int64_t expected[COUNT], actual[COUNT];
    for (int i = 0; i < COUNT; i++)
        expected[i] = actual[i] = 2;
    actual[0] = 3;
    cr_assert_float_eq(compared(LKS_I64, expected, actual, COUNT, 0).relative_l2, 0.5 / sqrt(COUNT), 1e-12);
    actual[COUNT - 1] = (expected[COUNT - 1] = INT64_MAX) - 1;
    cr_assert_eq(compared(LKS_I64, expected, actual, COUNT, 0).wrong, 2);
}
