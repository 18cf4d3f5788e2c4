/* What a verdict says: its cause, its rule, and what a pass is worth. */
#include "common/random.h"
#include "compare/files/files.h"
#include "compare/records/json.h"
#include "tests/support/support.h"

#include <string.h>

#define CHECK "lockstep check tests/faults/causes.c --seed 1 "

Test(causes, a_factor_is_named_on_a_problem_that_rules_out_coincidence)
{
    assert_has(shell_exits(1, CHECK "mean/undivided"), "a 1/N is missing");
    assert_has(shell_exits(1, CHECK "mean/one_short"), "it divides by N-1 where the reference divides by N");
}

Test(causes, an_assertion_gives_its_line_and_the_rule)
{
    const char *output = shell_exits(1, CHECK "mean/asserts");
    assert_has(output, "it fails only where n is no power of two\n");
    assert_has(output, "lks_require_power_of_two(variant, \"n\"); all others then go unchecked");
    cr_assert_lt(strlen(output), 1500, "%s", output);
}

Test(causes, the_multiple_is_the_least)
{
    assert_has(shell_exits(1, CHECK "mean/in_sixes"), "it fails only where n is no multiple of 6\n");
}

Test(causes, the_guilty_buffer_is_found)
{
    const char *output = shell_exits(1, CHECK "pairs/overwrites");
    assert_has(output, "it ignores what y held");
    assert_lacks(output, "declare");
    assert_has(shell_exits(1, CHECK "pairs/trusts_scratch"),
               "only if the scratch buffer pad starts as zeros");
}

Test(causes, nan_from_an_unread_buffer_is_not_called_unwritten)
{
    assert_has(
        shell_exits(1, "lockstep check tests/ports/declared/beta_zero.c cgemm/bad-reads-c beta=0 m=n=k=4"),
        "it reads c");
}

Test(causes, a_sum_whose_order_varies_is_no_race_on_hard_data)
{
    const char *output = shell_exits(
        0, "cc -O2 -shared -fPIC -Iinclude tests/faults/causes.c -o $SCRATCH/c.so -lm && "
           "lockstep check $SCRATCH/c.so mean/shuffled rows=1 n=2048,4096,8192,20000,56779,65537 --seed 2");
    assert_has(output, "its bits change");
}

Test(causes, a_compiled_port_is_not_blamed_for_its_references_rounding)
{
    assert_has(
        shell_exits(
            0,
            "cc -O2 -fopenmp -shared -fPIC -Iinclude tests/ports/plain/batchnorm.c -o $SCRATCH/b.so -lm && "
            "lockstep check $SCRATCH/b.so batchnorm/ok-two-pass channels=2 n=316,632 --seed 7 --strict"),
        "set aside");
}

Test(causes, a_half_pixel_shift_is_fitted)
{
    assert_has(shell_exits(1, "lockstep check tests/ports/plain/half_pixel.c '*/bad-*' --seed 1"),
               "pixel centres and corners");
    /* Half of a source pixel is 2 output pixels, less the half of one that the centres take back. */
    const char *output = shell_exits(0, "! lockstep check tests/ports/plain/half_pixel.c '*/bad-*' --seed 1 "
                                        "src_h=32 dst_h=32 src_w=40 dst_w=160 -o $SCRATCH/r.jsonl >/dev/null "
                                        "&& grep -m 1 shifted $SCRATCH/r.jsonl");
    assert_has(output, "shifted by +1.50 along axis 1");
    assert_lacks(output, "along axis 0");
}

Test(causes, errors_that_are_only_alike_in_size_are_no_constant)
{
    assert_lacks(shell_exits(1, "lockstep check tests/ports/plain/biased_variance.c '*/bad-*' --seed 101"),
                 "off by a constant");
}

Test(causes, no_multiple_is_offered_that_fails_on_hard_data)
{
    assert_lacks(
        shell_exits(1, "lockstep check tests/ports/plain/tridiagonal.c '*/bad-floor-log' --seed 101"),
        "lks_require_multiple");
}

Test(causes, a_fragile_port_passes_unless_strict)
{
    assert_has(shell_exits(0, CHECK "deviation/one_pass -o $SCRATCH/r.jsonl"), "  fragile  on ");
    size_t i, fragile = 0;
    json_t *result, *results = read_records(scratch_path("r.jsonl"), "result");
    json_array_foreach (results, i, result)
        fragile += json_object_get(result, "fragile") && strstr(get_text(result, "fragile"), "cancellation");
    cr_assert_gt(fragile, 0);
    assert_has(shell_exits(1, CHECK "deviation/one_pass --strict"), "it is fragile, which --strict fails");
    assert_lacks(shell_exits(0, CHECK "deviation/same --strict"), "fragile");
}

Test(causes, a_file_far_from_zero_excuses_nothing)
{
    array x;
    ASSERT_OK(array_create(&x, LKS_F32, LKS_SHAPE(16, 768)));
    for (int64_t i = 0; i < array_scalars(&x); i++)
        ((float *)x.data)[i] = (float)(999 + 2 * random_unit(1, i));
    ASSERT_OK(array_save(scratch_path("x.npy"), &x));
    array_free(&x);
    const char *output = shell_exits(1, CHECK "deviation x=$SCRATCH/x.npy");
    assert_has(output, "pass    deviation/same");
    assert_has(output, "2 passed, 3 failed");
}

Test(causes, a_pass_says_what_it_is_worth)
{
    assert_has(shell_exits(0, CHECK "deviation/one_pass rows=4 n=64"), "of the outputs' size");
    assert_has(shell_exits(0, CHECK "deviation/a_little_more rows=4 n=64 --rtol 0.2"), "this is a weak pass");
}

/* There is no source to jitter, so only moved inputs can show that the reference's own rounding made the tie.
 */
Test(causes, a_compiled_plug_in_is_excused_at_a_computed_half)
{
    const char *output =
        shell_exits(1, "cc -O2 -shared -fPIC -Iinclude tests/ports/plain/quantise.c -o $SCRATCH/q.so -lm && "
                       "lockstep check $SCRATCH/q.so quantise/ok-reciprocal quantise/bad-plus-half --seed 1");
    assert_has(output, "pass    quantise/ok-reciprocal");
}

/* With tiny centroids and ordinary points, the reference's distances would all tie, and the port's would not.
 */
Test(causes, a_compiled_plug_in_is_not_held_to_ties_that_its_reference_rounds_into)
{
    shell_exits(0, "cc -O2 -shared -fPIC -Iinclude tests/ports/plain/kmeans.c -o $SCRATCH/k.so -lm && "
                   "lockstep check $SCRATCH/k.so kmeans/ok-gemm n=5,64 k=3,32 --seed 1");
}

Test(causes, a_few_errors_that_lie_near_the_edge_by_chance_are_not_blamed_on_it)
{
    assert_lacks(
        shell_exits(1, "lockstep check tests/ports/plain/mandelbrot.c mandelbrot/ok-factored n=31 --atol 0"),
        "border");
}

/* On a straight ramp of this length, each block's sum would round the same way. */
Test(causes, sorted_data_gives_a_sum_of_blocks_no_bias)
{
    shell_exits(0, "cc -O2 -shared -fPIC -Iinclude tests/plugins/block_sums.c -o $SCRATCH/b.so && "
                   "lockstep check $SCRATCH/b.so n=524291 --seed 6 --strict");
}
