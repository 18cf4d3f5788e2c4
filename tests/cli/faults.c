/* Each faulty port is caught by a plain check, and its cause is named: on the host, and on a GPU. */
#include "compare/records/json.h"
#include "tests/support/support.h"

#include <string.h>

static const char *check_fault(const char *file, const char *ending, const char *target, const char *verdict,
                               const char *kind, const char *words)
{
    const char *output =
        shell_exits(1, "lockstep check tests/faults/%s.%s %s -o $SCRATCH/r.jsonl", file, ending, target);
    const json_t *diagnosis = json_array_get(read_records(scratch_path("r.jsonl"), "diagnosis"), 0);
    cr_assert(field_is(diagnosis, "verdict", verdict), "not a %s:\n%s", verdict, output);
    cr_assert(field_is(json_object_get(diagnosis, "finding"), "kind", kind), "not %s:\n%s", kind, output);
    assert_has(output, words);
    assert_has(output, "replay   lockstep check tests/faults/");
    return output;
}

#define ON_HOST(name, file, ...)                                                                             \
    Test(faults, name)                                                                                       \
    {                                                                                                        \
        check_fault(file, "c", __VA_ARGS__);                                                                 \
    }
#define ON_GPU(name, file, ...)                                                                              \
    Test(gpu_faults, name)                                                                                   \
    {                                                                                                        \
        need_gpu();                                                                                          \
        check_fault(file, "cu", __VA_ARGS__);                                                                \
    }
#define ON_BOTH(...) ON_HOST(__VA_ARGS__) ON_GPU(__VA_ARGS__)

/* clang-format off */
ON_BOTH(tail_skipped, "bounds", "map/tail_skipped", "fail", "unwritten", "lks_require_multiple(variant, \"n\", 4);")
ON_HOST(last_columns_skipped, "bounds", "image/last_columns_skipped", "fail", "unwritten", "only where n is no multiple of 32")
ON_BOTH(tail_overrun, "bounds", "map/tail_overrun", "fail", "overrun", "only where n is no multiple of 64")
ON_BOTH(writes_after, "bounds", "map/writes_after", "fail", "overrun", "1 element past the end of y")
ON_BOTH(writes_before, "bounds", "map/writes_before", "fail", "underrun", "1 element before the start of y")
ON_BOTH(reads_after, "bounds", "map/reads_after", "crash", "out-of-bounds", "past the end of")
ON_BOTH(reads_before, "bounds", "map/reads_before", "crash", "out-of-bounds", "before the start of")
ON_BOTH(smallest_sizes, "bounds", "map/smallest_sizes", "fail", "wrong", "only where n is at most 2")
ON_BOTH(vector_loads, "bounds", "unaligned/vector_loads", "crash", "alignment", "lks_require_alignment(variant, 16);")
ON_HOST(rows_in_grid, "bounds", "image/rows_in_grid", "fail", "unwritten", "only on large problems: rows")
ON_GPU(rows_in_grid, "bounds", "image/rows_in_grid", "fail", "grid-limit", "at most 65535 blocks")
ON_GPU(too_many_threads, "state", "map/too_many_threads", "fail", "error", "a launch or CUDA call failed")
ON_BOTH(stride_ignored, "bounds", "image/stride_ignored", "fail", "pitch", "the stride is ignored")
ON_BOTH(axes_swapped, "bounds", "image/axes_swapped", "fail", "transposed", "axes are swapped")
ON_BOTH(races, "state", "total/races", "fail", "race", "a race")
ON_HOST(always_slips, "chance", "map/always_slips n=1", "fail", "race", "changes from call to call")
ON_HOST(uncleared_in_any_order, "chance", "total/uncleared n=1000", "fail", "uncleared", "added to without clearing")
ON_HOST(reads_after_in_any_order, "chance", "total/reads_after n=1000", "fail", "out-of-bounds", "next to a buffer")
ON_BOTH(unwritten, "state", "map/unwritten", "fail", "unwritten", "never written")
ON_BOTH(uncleared, "state", "map/uncleared", "fail", "uncleared", "added to without clearing")
ON_BOTH(reads_c, "state", "update/reads_c", "fail", "unread", "it reads c")
ON_BOTH(overwrites_input, "state", "map/overwrites_input", "fail", "input-overwritten", "overwrote its input x")
ON_BOTH(starts_from_zero, "values", "row-max/starts_from_zero", "fail", "sign", "does a maximum start from 0?")
ON_BOTH(makes_nan, "values", "relu/makes_nan", "fail", "non-finite", "y[17] is nan")
ON_BOTH(swallows_nan, "values", "relu/swallows_nan", "fail", "special", "NaN or Inf is handled differently")
ON_BOTH(loses_infinity, "values", "relu/loses_infinity", "fail", "special", "NaN or Inf is handled differently")
ON_BOTH(silent_tf32, "values", "squares/silent_tf32", "fail", "precision", "the size of TF32")
ON_BOTH(half_overflow, "values", "squares/half_overflow", "fail", "overflow", "an intermediate overflows")
ON_BOTH(half_underflow, "values", "triple/half_underflow", "fail", "underflow", "an intermediate underflows")
ON_BOTH(truncates, "values", "quantise/truncates", "fail", "truncated", "truncation where rounding was meant")
ON_BOTH(truncates_bf16, "values", "stretch/truncates_bf16", "fail", "truncated", "mean signed error")
ON_BOTH(other_border, "values", "blur/other_border", "fail", "border", "border only")
ON_BOTH(shifted, "values", "blur/shifted", "fail", "shifted", "shifted by one along axis 1")
ON_BOTH(flipped, "values", "blur/flipped", "fail", "flipped", "flipped along axis 0")
ON_BOTH(conjugated, "values", "spectrum/conjugated", "fail", "conjugated", "the complex conjugate")
ON_BOTH(unnormalised, "values", "spectrum/unnormalised", "fail", "scaled", "a 1/N is missing")
ON_BOTH(first_time_only, "state", "map/first_time_only", "fail", "first-call-only", "right the first time only")
ON_BOTH(cached, "state", "map/cached", "fail", "stale", "the previous inputs' answer")
ON_BOTH(drifts, "state", "map/drifts", "fail", "drift", "after many calls")
ON_BOTH(drifts_and_stalls, "state", "map/drifts_and_stalls n=4096", "fail", "drift", "after many calls")
ON_BOTH(drifts_slowly, "state", "map/drifts_slowly n=4096", "fail", "drift", "after many calls")
ON_BOTH(unjoined, "state", "map/unjoined", "fail", "unjoined", "never joined")
ON_HOST(unjoined_and_slow, "state", "map/unjoined_and_slow n=9", "fail", "unjoined", "never joined")
ON_GPU(missing_wait, "state", "map/missing_wait", "fail", "missing-wait", "does not wait for lks_stream")
ON_BOTH(leaks, "state", "map/leaks", "fail", "leak", "memory grew by")
ON_BOTH(crashes, "state", "map/crashes", "crash", "crash", "a bad address")
ON_BOTH(exits, "state", "map/exits", "crash", "exit", "exit(0)")
ON_BOTH(hangs, "state", "map/hangs n=9 --timeout 2", "timeout", "hang", "did not finish in 2 s")
/* clang-format on */

/* Each of these calls is the first with some poison, input pattern or placement. */
Test(faults, a_slip_is_not_blamed_on_the_conditions_of_its_call)
{
    for (int call = 1; call <= 14; call++)
        check_fault("chance", "c", until_the_end(text_of("map/slips_once n=8 call=%d", call)), "fail", "race",
                    "calls on the same inputs were right");
}

Test(faults, a_wrong_value_still_counts_when_the_time_then_runs_out)
{
    check_fault("chance", "c", "map/slips_and_stalls --timeout 3.5", "fail", "wrong", "y[0] is ");
}

static void check_recycling(const char *ending)
{
    const char *output = shell_exits(1, "lockstep check tests/faults/state.%s map/recycles", ending);
    assert_has(output, "0 passed, 1 failed");
}

static void check_vacuous(const char *ending)
{
    const char *output =
        shell_exits(3, "lockstep check tests/faults/values.%s outliers/returns_zeros", ending);
    assert_has(output, "vacuous: an output of all zeros would pass");
    assert_has(output, "0 passed, 0 failed, 1 skipped");
}

/* It needs about 10 GB, and says so where there is less. */
static void check_huge(const char *ending)
{
    shell_exits(0, "lockstep check tests/faults/bounds.%s bytes/index_32_bits", ending);
    outcome thorough =
        shell("lockstep check tests/faults/bounds.%s bytes/index_32_bits --thorough --timeout 1500", ending);
    if (thorough.status == 0 && strstr(thorough.output, "this problem needs about"))
        cr_skip_test("there is too little memory for 2^31 elements");
    cr_assert_eq(thorough.status, 1, "%s", thorough.output);
    assert_has(thorough.output, "a 32-bit index overflows");
}

#define BOTH(name, function)                                                                                 \
    Test(faults, name)                                                                                       \
    {                                                                                                        \
        function("c");                                                                                       \
    }                                                                                                        \
    Test(gpu_faults, name)                                                                                   \
    {                                                                                                        \
        need_gpu();                                                                                          \
        function("cu");                                                                                      \
    }

/* clang-format off */
BOTH(recycles, check_recycling)
BOTH(vacuous, check_vacuous)
BOTH(index_32_bits, check_huge)
/* clang-format on */

Test(faults, a_gross_error_fails_where_there_is_no_memory_to_measure_an_allowance)
{
    assert_has(shell_exits(1, "lockstep check tests/faults/cramped.c cramped/negates n=100"), "y[");
    assert_has(shell("lockstep check tests/faults/cramped.c cramped/nearly n=100").output, "out of memory");
}

Test(faults, cost_only_their_own_verdict)
{
    const char *output = shell_exits(1, "lockstep check tests/faults/state.c map/crashes map/exits map/hangs "
                                        "map/babbles map/right n=9 --timeout 2");
    assert_has(output, "pass    map/babbles");
    assert_has(output, "pass    map/right");
    assert_has(output, "2 passed, 3 failed");
    assert_has(output, "(and more, which is not shown)");
    assert_lacks(output, "\033");
}

Test(faults, a_slow_port_has_not_hung_on_sizes_that_it_did_not_ask_for)
{
    assert_has(shell_exits(0, "lockstep check tests/faults/state.c map/dawdles --timeout 3"), "skipped");
    assert_has(shell_exits(1, "lockstep check tests/faults/state.c map/dawdles n=3000 --timeout 1"),
               "TIMEOUT");
}

Test(faults, a_named_problem_is_shrunk_and_its_replay_fails_alike)
{
    const char *output =
        shell_exits(1, "lockstep check tests/faults/bounds.c map/tail_skipped n=100003 -o $SCRATCH/r.jsonl");
    const json_t *diagnosis = json_array_get(read_records(scratch_path("r.jsonl"), "diagnosis"), 0);
    cr_assert_leq(get_integer(json_object_get(diagnosis, "params"), "n"), 11, "%s", output);
    assert_has(output, "never written: the last");
    assert_has(output, "lks_require_multiple(variant, \"n\", 4);");
    assert_has(shell_exits(1, "%s", get_text(diagnosis, "replay")),
               get_text(json_object_get(diagnosis, "finding"), "what"));
}

Test(faults, saved_arrays_show_the_same_fault)
{
    need_command("gnuplot");
    shell_exits(1, "lockstep check tests/faults/values.c blur/shifted rows=40 n=50 --save $SCRATCH/out");
    shell_exits(0, "cd $SCRATCH/out/blur_shifted && test -s x.npy && test -s y.errors.png");
    assert_has(shell_exits(1, "cd $SCRATCH/out/blur_shifted && lockstep compare y.expected.npy y.actual.npy"),
               "shifted by one");
    shell_exits(1, "lockstep check tests/faults/values.c blur/shifted x=$SCRATCH/out/blur_shifted/x.npy");
}
