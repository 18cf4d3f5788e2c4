#include "tests/support/gemm.h"

#include "reference/gemm/oracle.h"
#include "tests/support/support.h"

#include <math.h>

static const lks_gemm_options small = {
    .size = sizeof(lks_gemm_options), .m = 2, .n = 3, .k = 4, .alpha = 1, .beta = 1, .type = LKS_F32};

Test(gemm_oracle, reads_each_orientation_as_stored)
{
    const float a[] = {1, 2, 3, 4}, b[] = {5, 6, 7, 8}, c[] = {0, 100, 0, 0};
    const double top_right[2][2] = {{1 * 6 + 2 * 8, 1 * 7 + 2 * 8}, {1 * 6 + 3 * 8, 1 * 7 + 3 * 8}};
    lks_gemm_options o = {.m = 2, .n = 2, .k = 2, .alpha = -2, .beta = 0.5, .type = LKS_F32};
    for (o.transa = 0; o.transa < 2; o.transa++)
        for (o.transb = 0; o.transb < 2; o.transb++)
            cr_assert(gemm_oracle(&o, a, b, c, 0, 1) == 50 - 2 * top_right[o.transa][o.transb]);
}

Test(gemm_oracle, keeps_a_term_that_double_would_lose)
{
    const double a[] = {0x1p55, 1, -0x1p55}, b[] = {1, 1, 1};
    lks_gemm_options o = {.m = 1, .n = 1, .k = 3, .alpha = 1, .type = LKS_F64};
    cr_assert(gemm_oracle(&o, a, b, NULL, 0, 0) == 1);
}

Test(gemm_oracle, bounds_the_error_by_magnitudes)
{
    float a[100], b[100], c = -8;
    for (int i = 0; i < 100; i++) {
        a[i] = i % 2 ? 1 : -1;
        b[i] = 3;
    }
    lks_gemm_options o = {.m = 1, .n = 1, .k = 100, .alpha = -2, .beta = 0.5, .type = LKS_F32};
    double any = 0, random = 0, tf32 = 0, unit = (2 * 300 + 4) * 0x1p-24;
    ASSERT_OK(gemm_error_bound(&o, a, b, &c, 0, false, &any));
    ASSERT_OK(gemm_error_bound(&o, a, b, &c, 0, true, &random));
    ASSERT_OK(gemm_error_bound(&o, a, b, &c, 0x1p-11, true, &tf32));
    cr_assert(any == 103 * unit && random == 33 * unit, "%g and %g", any / unit, random / unit);
    cr_assert(tf32 == (32768 + 16 + 206) * unit, "%g", tf32 / unit);
}

Test(gemm_cpu, matches_a_worked_example)
{
    gemm_assert_worked_example(LKS_F32, LKS_GEMM_KERNEL_BEST, false);
    gemm_assert_worked_example(LKS_F64, LKS_GEMM_KERNEL_BEST, false);
}

Test(gemm_cpu, matches_the_oracle_in_every_form)
{
    gemm_assert_every_form(LKS_F32, LKS_GEMM_KERNEL_BEST, false);
    gemm_assert_every_form(LKS_F64, LKS_GEMM_KERNEL_BEST, false);
}

#define ASSERT_REFUSED(field, value, code, words)                                                            \
    do {                                                                                                     \
        lks_gemm_options changed = small;                                                                    \
        lks_gemm_cpu *plan = (lks_gemm_cpu *)&changed;                                                       \
        changed.field = value;                                                                               \
        ASSERT_FAILS(lks_gemm_cpu_create(&changed, &plan), code, words);                                     \
        cr_assert(!plan);                                                                                    \
    } while (0)

Test(gemm_cpu, refuses_bad_options)
{
    ASSERT_REFUSED(size, 0, LKS_ERROR_ARGUMENT, "options.size");
    ASSERT_REFUSED(m, 0, LKS_ERROR_ARGUMENT, "0, 3 and 4");
    ASSERT_REFUSED(n, -1, LKS_ERROR_ARGUMENT, "at least 1");
    ASSERT_REFUSED(k, (int64_t)1 << 31, LKS_ERROR_UNAVAILABLE, "below 2^31");
    ASSERT_REFUSED(type, LKS_I32, LKS_ERROR_ARGUMENT, "LKS_F32 or LKS_F64");
    ASSERT_REFUSED(kernel, (lks_gemm_kernel)99, LKS_ERROR_ARGUMENT, "kernel 99");
    lks_gemm_cpu *plan;
    ASSERT_FAILS(lks_gemm_cpu_create(NULL, &plan), LKS_ERROR_ARGUMENT, "options is NULL");
    ASSERT_FAILS(lks_gemm_cpu_create(&small, NULL), LKS_ERROR_ARGUMENT, "plan is NULL");
    lks_gemm_options wide = small;
    wide.type = LKS_F64;
    for (wide.kernel = LKS_GEMM_KERNEL_CUBLAS_TF32; wide.kernel <= LKS_GEMM_KERNEL_SPLIT_PORTABLE;
         wide.kernel++)
        ASSERT_FAILS(lks_gemm_cpu_create(&wide, &plan), LKS_ERROR_ARGUMENT, "LKS_F32 only");
    lks_gemm_options narrow = small;
    narrow.type = LKS_F32;
    narrow.kernel = LKS_GEMM_KERNEL_MODULAR;
    ASSERT_FAILS(lks_gemm_cpu_create(&narrow, &plan), LKS_ERROR_ARGUMENT, "LKS_F64 only");
}

Test(gemm_cpu, refuses_bad_operands_and_writes_nothing)
{
    float a[12] = {0}, b[12] = {0}, c[12] = {0}, out[12] = {7};
    lks_gemm_cpu *plan;
    ASSERT_OK(lks_gemm_cpu_create(&small, &plan));
    const struct {
        lks_status status;
        const char *words;
    } refusals[] = {
        {lks_gemm_cpu_run(NULL, a, 0, b, 0, c, 0, out, 0), "plan is NULL"},
        {lks_gemm_cpu_run(plan, NULL, 0, b, 0, c, 0, out, 0), "a is NULL"},
        {lks_gemm_cpu_run(plan, a, 0, (char *)b + 1, 0, c, 0, out, 0), "b is NULL or not aligned"},
        {lks_gemm_cpu_run(plan, a, 0, b, 0, NULL, 0, out, 0), "c is NULL"},
        {lks_gemm_cpu_run(plan, a, 3, b, 0, c, 0, out, 0), "lda is 3, less than a row of 4"},
        {lks_gemm_cpu_run(plan, a, 0, b, 0, c, 0, out, -3), "ldout is -3"},
        {lks_gemm_cpu_run(plan, a, 0, b, INT64_MAX / 8, c, 0, out, 0), "the size of b overflows"},
        {lks_gemm_cpu_run(plan, out, 0, b, 0, c, 0, out, 0), "out is the same matrix as a or b"},
        {lks_gemm_cpu_run(plan, a, 0, b, 0, out, 4, out, 5), "ldc is not ldout"},
    };
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        ASSERT_FAILS(refusals[i].status, LKS_ERROR_ARGUMENT, refusals[i].words);
    cr_assert(out[0] == 7);
    lks_gemm_cpu_destroy(plan);
    lks_gemm_cpu_destroy(NULL);
}
