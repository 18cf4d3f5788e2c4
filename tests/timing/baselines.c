/* What a variant is set against: a baseline for its time, a stand-in for its answer, and its own last build.
 */
#include "compare/program/diff/rounds.h"
#include "compare/records/json.h"
#include "compare/records/speed_up.h"
#include "tests/support/results.h"

#include <math.h>

#define IN_SCRATCH "ROOT=$PWD; cd $SCRATCH; "
#define RIVALS " $ROOT/tests/plugins/rivals.c "

Test(baselines, kernels_are_compared_behind_the_gate_and_all_else_on_the_wall)
{
    timing host = {.seconds = 100, .wall_seconds = 100, .stopwatch = TIMED_ON_HOST};
    timing slow = {
        .seconds = 6, .wall_seconds = 10, .stopwatch = TIMED_GATED, .pinned.end_to_end_seconds = 50};
    timing fast = {
        .seconds = 1, .wall_seconds = 5, .stopwatch = TIMED_GATED, .pinned.end_to_end_seconds = 40};
    cr_assert_eq(speed_up_over(&host, &fast), 20);
    cr_assert_eq(speed_up_over(&slow, &fast), 6);
    cr_assert_eq(speed_up_with_copies(&host, &fast), 2.5);
    cr_assert_eq(speed_up_with_copies(&slow, &fast), 1.25);
    cr_assert(isnan(speed_up_with_copies(&host, &host)) && isnan(speed_up_over(NULL, &fast)));
}

Test(baselines, the_terminal_the_results_and_the_page_follow_the_baseline)
{
    const char *output =
        shell_exits(0, IN_SCRATCH "lockstep sweep" RIVALS "race/port n=16,2,8 --baseline library -o r.jsonl");
    assert_has(output, "Against library, port wins from n=8.");
    assert_lacks(output, "race/reference");
    cr_assert_str_eq(get_text(json_array_get(read_records(scratch_path("r.jsonl"), "result"), 0), "baseline"),
                     "library");
    const char *page = plot_page("r.jsonl");
    assert_has(page, "Against library");
    assert_has(page, "wins from n=8");
    assert_has(shell_exits(0, IN_SCRATCH "lockstep sweep" RIVALS "race n=2"), "over peer");
    assert_has(shell_exits(2, IN_SCRATCH "lockstep sweep" RIVALS "race --baseline cublas"),
               "race has reference, port, library");
}

Test(baselines, a_variant_stands_in_only_once_it_has_passed)
{
    assert_has(shell_exits(0, IN_SCRATCH "lockstep check" RIVALS "huge/right n=999 -o r.jsonl"),
               "huge/trusted has passed");
    cr_assert_str_eq(get_text(json_array_get(read_records(scratch_path("r.jsonl"), "result"), 0), "stand_in"),
                     "trusted");
    assert_has(
        shell_exits(1, IN_SCRATCH "lockstep check" RIVALS "huge/wrong_when_large n=99 --reference right"),
        "--reference right");
    assert_has(shell_exits(1, IN_SCRATCH "lockstep check" RIVALS "huge/right n=999 --reference wrong"),
               "is wrong, so it can't stand in");
    assert_lacks(shell_exits(0, IN_SCRATCH "lockstep check" RIVALS "huge/right n=3"), "stands in");
}

static void write_build(const char *name, const char *definition)
{
    shell_exits(0, "printf '#define %s\\n#include \"%%s\"\\n' \"$PWD/tests/plugins/rivals.c\" >$SCRATCH/%s",
                definition, name);
}

Test(baselines, diff_checks_two_plug_ins_and_times_them_in_turns)
{
    write_build("slow.c", "PORT_MILLISECONDS 5");
    write_build("wrong.c", "PORT_ERROR 1");
    assert_has(shell_exits(1, IN_SCRATCH "lockstep diff" RIVALS "slow.c race/port n=4 --threshold 50"),
               "slower   race/port");
    assert_has(shell_exits(1, IN_SCRATCH "lockstep diff" RIVALS "wrong.c race/port n=4"), "broke");
    assert_has(shell_exits(2, IN_SCRATCH "lockstep diff slow.c r.jsonl"),
               "two results files, or two plug-ins");
}

/* Times that drift tenfold, and of which every seventh on either side is disturbed. */
static const timing *round_with(double factor, int disturbed)
{
    timing *t = until_the_end(zeroed(1, sizeof *t));
    *t = (timing){.seconds = factor, .in_turns = true, .stopwatch = TIMED_ON_HOST};
    t->samples.at = until_the_end(zeroed(t->samples.count = 70, sizeof(double)));
    for (int i = 0; i < t->samples.count; i++)
        t->samples.at[i] = factor * (1 + i / 7.0) * (i % 7 == disturbed ? 3 : 1);
    return t;
}

static rounds_verdict verdict_on(int rounds, const double *factors)
{
    const timing *before[MOST_ROUNDS], *after[MOST_ROUNDS];
    for (int i = 0; i < rounds; i++) {
        before[i] = round_with(1, 0);
        after[i] = round_with(factors[i], 3);
    }
    return judge_rounds((timing_list){rounds, before}, (timing_list){rounds, after}, NAN);
}

Test(baselines, pairs_see_through_drift_and_one_odd_process_decides_nothing)
{
    const double same[] = {1.01}, slower[] = {1.05, 1.05, 1.05}, odd[] = {1.2, 1, 1, 1},
                 mixed[] = {1.2, 0.8, 1, 1.2, 0.8};
    cr_assert(verdict_on(1, same).settled && verdict_on(1, same).kind == CHANGE_SAME);
    cr_assert(!verdict_on(2, slower).settled);
    rounds_verdict found = verdict_on(3, slower);
    cr_assert(found.settled && found.kind == CHANGE_SLOWER);
    cr_assert_float_eq(found.shift.after / found.shift.before, 1.05, 1e-9);
    cr_assert_eq(verdict_on(4, odd).kind, CHANGE_SAME);
    cr_assert_eq(verdict_on(5, mixed).kind, CHANGE_UNCLEAR);
}

Test(gpu_baselines, a_kernel_stands_in_and_two_builds_take_turns_behind_the_gate)
{
    need_gpu();
    shell_exits(0, "lockstep check gemm/tiled m=n=k=300 --reference cublas");
    assert_has(shell_exits(0, "lockstep diff tests/plugins/domains.cu tests/plugins/domains.cu "
                              "scaled/planned n=9 --threshold 50"),
               "1 same");
}
