#include "compare/program/diff/diff.h"
#include "common/random.h"
#include "common/samples.h"
#include "tests/support/results.h"

#include <math.h>

/* A machine whose runs differ by more than their samples show. */
typedef struct {
    stopwatch_kind stopwatch;
    double between, within; /* deviations, as shares */
    int problems, runs;
} noisy_machine;

static uint64_t draws;

static double normal(void)
{
    draws += 2;
    return sqrt(-2 * log(1 - random_unit(1, draws))) * cos(2 * M_PI * random_unit(1, draws + 1));
}

/* Each problem takes 103 us, and the first `slowdown` times as long. One sample in ten is disturbed. */
static run_list simulate(const noisy_machine *m, double slowdown)
{
    recorded_run run = {0};
    for (int i = 0; i < m->problems * m->runs; i++) {
        double level = 103e-6 * (i % m->problems ? 1 : slowdown) * exp(m->between * normal());
        samples s = {0};
        timing t = {.stopwatch = m->stopwatch};
        for (; s.count < 21; s.count++) {
            s.at[s.count] = level * exp(m->within * normal()) * (normal() > 1.28 ? 1.5 : 1);
            LIST_ADD(t.samples, s.at[s.count]);
        }
        t.seconds = samples_median(&s);
        result r = {.case_name = text_copy("c"),
                    .variant = text_copy("v"),
                    .verdict = VERDICT_PASS,
                    .timing = BOXED(t)};
        values_set_integer(&r.params, "n", i % m->problems);
        LIST_ADD(run.results, r);
    }
    return (run_list){.count = 1, .at = BOXED(run)};
}

/* Of 100 pairs of runs, those in which some problem gets this verdict. */
static int pairs_with(change_kind kind, noisy_machine m, double slowdown)
{
    int found = 0;
    for (int pair = 0; pair < 100; pair++) {
        run_list before = simulate(&m, 1), after = simulate(&m, slowdown);
        diff d;
        diff_runs(&d, &before, &after, (diff_options){.threshold = 0.03});
        bool any = false;
        for (int i = 0; i < d.row_count; i++)
            any = any || d.rows[i].kind == kind;
        found += any;
        pool_free(&d.pool);
        runs_free(&before);
        runs_free(&after);
    }
    return found;
}

Test(diff, unchanged_code_raises_no_alarm)
{
    static const noisy_machine machines[] = {
        {TIMED_GATED, 0.004, 0.005, 30, 1}, {TIMED_GATED, 0.01, 0.05, 30, 1},
        {TIMED_UNGATED, 0.02, 0.02, 30, 1}, {TIMED_ON_HOST, 0.07, 0.01, 1, 1},
        {TIMED_ON_HOST, 0.2, 0.02, 30, 1},  {TIMED_ON_HOST, 0.2, 0.02, 5, 4}};
    for (size_t i = 0; i < COUNT_OF(machines); i++)
        cr_assert_leq(pairs_with(CHANGE_SLOWER, machines[i], 1), 1, "machine %zu", i);
}

Test(diff, five_percent_on_a_kernel_of_100_us_is_found)
{
    noisy_machine gpu = {TIMED_GATED, 0.004, 0.005, 30, 1};
    cr_assert_geq(pairs_with(CHANGE_SLOWER, gpu, 108.0 / 103), 95);
    cr_assert_geq(pairs_with(CHANGE_FASTER, gpu, 103.0 / 108), 95);
}

Test(diff, a_cpu_is_unclear_until_the_change_is_large_or_runs_are_repeated)
{
    noisy_machine once = {TIMED_ON_HOST, 0.02, 0.02, 1, 1}, often = {TIMED_ON_HOST, 0.02, 0.02, 1, 8};
    cr_assert_geq(pairs_with(CHANGE_UNCLEAR, once, 1.15), 95);
    cr_assert_geq(pairs_with(CHANGE_SLOWER, often, 1.15), 95);
    cr_assert_geq(pairs_with(CHANGE_SLOWER, once, 2), 95);
}

/* From tables of the normal distribution: two tails of 1e-3, and of 1e-6. */
Test(diff, more_comparisons_allow_more_noise)
{
    cr_assert_float_eq(noise_reach(1), 3.2905, 1e-4);
    cr_assert_float_eq(noise_reach(1000), 4.8916, 1e-4);
}

static const char *diff_exits(int status, const char *words)
{
    return shell_exits(status, "cd $SCRATCH && lockstep diff %s", words);
}

Test(diff, each_problem_gets_a_verdict_and_the_threshold_counts)
{
    static const double now[] = {1.1e-3, 0.5e-3, 1.001e-3};
    for (int n = 0; n < 3; n++) {
        add_time("old", "fast", n, 1e-3, "");
        add_time("new", "fast", n, now[n], "");
    }
    const char *table = diff_exits(1, "old new");
    assert_has(table, "slower   c/fast   1.00 ms  1.10 ms  +10.0%");
    assert_has(table, "faster   c/fast   1.00 ms   500 us  -50.0%");
    assert_has(table, "Regression: 1 slower, 1 faster, 1 same. The threshold is 3%.");
    assert_lacks(table, "Warning");
    assert_has(diff_exits(0, "old new --threshold 15"), "No regression: 1 faster, 2 same.");
    assert_has(diff_exits(0, "old old"), "No regression: 3 same.");
}

Test(diff, a_cpu_regression_is_not_taken_for_scatter)
{
    for (int n = 1; n <= 32; n *= 2) {
        add_time("old", "reference", n, 1e-3, "");
        add_time("old", "simd", n, 1e-3, ",'timing':'host'");
        add_time("new", "reference", n, 1e-3, "");
        add_time("new", "simd", n, 2e-3, ",'timing':'host'");
        add_time("quadratic", "simd", n, n * 1e-3, ",'timing':'host'");
    }
    assert_has(diff_exits(1, "old new"), "6 slower, 6 same");
    assert_has(diff_exits(1, "old quadratic"), "4 slower");
}

Test(diff, a_file_is_the_same_as_itself_however_noisy)
{
    add_time("r", "reference", 1, 2, ",'samples':[1,2,4]");
    assert_has(diff_exits(0, "r r"), "1 same");
}

Test(diff, gpu_only_leaves_out_host_times_but_not_host_verdicts)
{
    add_time("old", "reference", 1, 1e-3, "");
    add_time("new", "reference", 1, 9e-3, "");
    diff_exits(1, "old new");
    diff_exits(0, "old new --gpu-only");
    add_result("new", "reference", 2, "fail", "");
    diff_exits(1, "old new --gpu-only");
}

Test(diff, a_new_failure_is_a_regression_even_on_a_problem_not_tried_before)
{
    add_result("good", "fast", 1, "pass", "");
    add_result("good", "fast", 2, "pass", "");
    add_result("bad", "fast", 1, "pass", "");
    add_result("bad", "fast", 3, "crash", ",'reason':'SIGSEGV'");
    add_result("bad", "fast", 4, "fail", "");
    assert_has(diff_exits(1, "good bad"), "n=3: SIGSEGV (and 1 more problem)");
    assert_has(diff_exits(0, "bad bad"), "2 still wrong, 1 same");
    add_result("mended", "fast", 1, "skip", ",'reason':'no GPU'");
    add_result("mended", "fast", 3, "pass", "");
    assert_has(diff_exits(0, "bad mended"), "1 fixed, 2 not checked");
    add_result("worse", "fast", 1, "timeout", "");
    assert_has(diff_exits(1, "bad worse"), "1 broke");
}

Test(diff, warns_of_another_machine_and_of_lost_accuracy)
{
    add_run("old", "G1", "");
    add_run("new", "G2", "");
    add_result("old", "fast", 1, "pass", ",'error':{'relative_l2':1e-7}");
    add_result("new", "fast", 1, "pass", ",'error':{'relative_l2':1e-6}");
    const char *table = diff_exits(0, "old new");
    assert_has(table, "Warning: the machines differ: GPU, G1 against G2.");
    assert_has(table, "c/fast is less accurate: its worst relative L2 error went from 1e-07 to 1e-06");
    assert_lacks(diff_exits(0, "new old"), "less accurate");
}

Test(diff, times_taken_in_different_ways_are_not_set_against_each_other)
{
    add_time("old", "fast", 1, 1e-3, ",'cache':'warm'");
    add_time("new", "fast", 1, 2e-3, ",'cache':'cold'");
    add_time("old", "fast", 2, 1e-4, ",'wall_seconds':1e-3");
    add_time("new", "fast", 2, 1e-3, ",'wall_seconds':1e-3,'timing':'ungated'");
    const char *table = diff_exits(0, "old new");
    assert_has(table, "a warm cache against a cold one");
    assert_has(table, "1 unclear, 1 same");
}

Test(diff, markdown_keeps_names_as_text)
{
    add_time("old", "a|b<img>`@x", 1, 1e-3, "");
    add_time("new", "a|b<img>`@x", 1, 2e-3, "");
    const char *table = diff_exits(1, "old new --markdown");
    assert_has(table, "**Regression**: 1 slower.");
    assert_has(table, "|\n|---|---|--:|--:|--:|--:|---|\n| slower | c/a\\|b\\<img\\>\\`\\@<!-- -->x | 1.00 "
                      "ms | 2.00 ms | 2x |");
}

Test(diff, a_parameter_that_one_side_lacks_is_at_its_default_there)
{
    static const char line[] = "{'type':'result','run_id':'new','case':'c','variant':'fast','params':{'n':%"
                               "d,'edge':'%s'},'verdict':'%s'}";
    add_run("old", "G1", ",'defaults':{'c/n':'1'}");
    add_result("old", "fast", 1, "fail", "");
    add_result("old", "fast", 2, "pass", "");
    add_run("new", "G1", ",'defaults':{'c/n':'2','c/edge':'zero'}");
    add_record("new", line, 1, "zero", "pass");
    add_record("new", line, 2, "wrap", "pass");
    assert_has(diff_exits(0, "old new"), "1 fixed, 1 not checked.");
    assert_has(diff_exits(1, "new old"), "1 broke, 1 not checked.");
}

Test(diff, bad_input_is_refused)
{
    add_result("old", "fast", 1, "pass", "");
    add_result("other", "fast", 2, "pass", "");
    add_run("shard", "G1", ",'shard':{'index':0,'count':2,'group':'g'}");
    assert_has(diff_exits(2, "old"), "two results files");
    assert_has(diff_exits(2, "old absent"), "can't read absent");
    assert_has(diff_exits(2, "old old --threshold -1"), "--threshold");
    assert_has(diff_exits(2, "old other"), "no problem in common");
    assert_has(diff_exits(2, "old shard"), "shard 1 is missing");
}

Test(diff, a_run_that_never_finished_clears_nothing)
{
    add_result("old", "fast", 1, "pass", "");
    add_run("new", "G1", ",'work':'check c'");
    add_result("new", "fast", 1, "pass", "");
    assert_lacks(diff_exits(2, "old new"), "No regression");
    assert_has(diff_exits(2, "new old --markdown"), "a run in new did not finish");
    shell_exits(0, "cp $SCRATCH/new $SCRATCH/broken");
    add_record("new", "{'type':'end','run_id':'new'}");
    assert_has(diff_exits(0, "old new"), "No regression");
    add_record("broken",
               "{'type':'result','run_id':'new','case':'c','variant':'v','params':{},'verdict':'fail'}");
    assert_has(diff_exits(1, "old broken"), "Regression");
}
