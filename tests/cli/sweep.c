/* The results of a sweep, and a sweep that is interrupted, shared or resumed. */
#include "common/samples.h"
#include "compare/records/json.h"
#include "tests/support/support.h"

#include <math.h>
#include <signal.h>

#define IN_SCRATCH "ROOT=$PWD; cd $SCRATCH; "
#define SWEEP "lockstep sweep gemm/reference m=n=k=1..12:1"
/* Until a file has that many results, or its writer has gone. */
#define AWAIT(count, file)                                                                                   \
    "until [ $(cat " file " 2>/dev/null | grep -c '\"type\":\"result\"') -ge " #count                        \
    " ]; do kill -0 $! || break; sleep 0.01; done; "

static json_t *results_in(const char *name)
{
    return read_records(scratch_path(name), "result");
}

static json_t *run_in(const char *name)
{
    return json_array_get(read_records(scratch_path(name), "run"), 0);
}

static void assert_each_size_once(const char *name)
{
    json_t *results = results_in(name);
    unsigned seen = 0;
    for (size_t i = 0; i < json_array_size(results); i++)
        seen |= 1U << get_integer(json_object_get(json_array_get(results, i), "params"), "m");
    cr_assert_eq(json_array_size(results), 12);
    cr_assert_eq(seen, 0x1FFE);
}

Test(sweep, records_have_the_fixed_fields)
{
    shell_exits(0, IN_SCRATCH "lockstep sweep gemm/reference m=n=24..50 k=3,5 alpha=0.1 --seed 7 -o r.jsonl");
    json_t *run = run_in("r.jsonl"), *results = results_in("r.jsonl"), *last = json_array_get(results, 5);
    cr_assert_eq(get_integer(run, "format"), 1);
    cr_assert_eq(get_integer(run, "seed"), 7);
    cr_assert_geq(get_integer(json_object_get(run, "cpu"), "threads"), 1);
    cr_assert_eq(json_array_size(results), 6, "24, 48 and 50, for each k");
    cr_assert_str_eq(get_text(last, "run_id"), get_text(run, "run_id"));
    assert_has(until_the_end(params_as_text(json_object_get(last, "params"), NULL)),
               "m=50 n=50 k=5 type=f32 transa=no transb=no alpha=0.1");
    cr_assert(field_is(last, "verdict", "pass") && field_is(last, "timing", "host") &&
              !json_object_get(last, "precision"));
    cr_assert_eq(get_number(last, "flops"), 2 * 50 * 50 * 5);
    samples s = {0};
    for (json_t *list = json_object_get(last, "samples"); (size_t)s.count < json_array_size(list); s.count++)
        s.at[s.count] = json_number_value(json_array_get(list, s.count));
    cr_assert_float_eq(samples_median(&s) / get_number(last, "seconds"), 1, 1e-4);
}

Test(sweep, a_variant_that_fails_anywhere_gets_no_speed_up)
{
    const char *output = shell_exits(
        1, IN_SCRATCH "lockstep sweep $ROOT/tests/faults/bounds.c map/tail_skipped n=8,9 -o r.jsonl");
    assert_has(output, "-            -  (fails elsewhere)");
    json_t *failed = json_array_get(results_in("r.jsonl"), 3);
    cr_assert(field_is(failed, "verdict", "fail") && *get_text(failed, "reason") &&
              !json_object_get(failed, "seconds"));
}

Test(sweep, a_seed_replays_the_same_data)
{
    shell_exits(0, IN_SCRATCH "for run in a:5 b:5 c:6; do lockstep check gemm/reference m=n=k=40 --seed "
                              "${run#*:} -o ${run%%:*}; done");
    json_t *a = json_object_get(json_array_get(results_in("a"), 0), "error");
    cr_assert(json_equal(a, json_object_get(json_array_get(results_in("b"), 0), "error")));
    cr_assert(!json_equal(a, json_object_get(json_array_get(results_in("c"), 0), "error")));
}

Test(sweep, bad_words_leave_earlier_results_whole)
{
    write_scratch("r.jsonl", "earlier");
    shell_exits(2, IN_SCRATCH "lockstep sweep gemm m=0 -o r.jsonl");
    cr_assert_str_eq(read_whole(scratch_path("r.jsonl")), "earlier");
}

Test(sweep, ctrl_c_keeps_what_was_measured)
{
    const char *output = shell_exits(
        128 + SIGINT, IN_SCRATCH
        "env --default-signal=INT lockstep sweep gemm/reference m=1..999:1 n=k=4 -o r.jsonl & " AWAIT(
            2, "r.jsonl") "kill -INT $!; wait $!");
    assert_has(output, "add --resume to finish");
    assert_has(output, "stopped gemm/reference  no verdict, after ");
    assert_lacks(output, "pass ");
    cr_assert_geq(json_array_size(results_in("r.jsonl")), 2);
}

Test(sweep, shows_progress_and_time_left_on_a_terminal_only)
{
    need_command("script");
    assert_has(
        shell_exits(0, "TERM=xterm script -qec 'lockstep sweep gemm/reference m=n=k=1..40:1' /dev/null"),
        " left  ");
    assert_lacks(shell_exits(0, SWEEP), "\r");
}

Test(sweep, resume_neither_repeats_nor_loses_a_record)
{
    shell_exits(0, IN_SCRATCH SWEEP
                " -o whole.jsonl && { head -n 5 whole.jsonl; sed -n 6p whole.jsonl | head -c 90; } >r.jsonl");
    assert_has(shell_exits(2, IN_SCRATCH SWEEP " type=f64 -o r.jsonl --resume"), "holds another run");
    assert_has(shell_exits(2, IN_SCRATCH "sed 's/\"kernel\":\"/&Old/' r.jsonl >old.jsonl; " SWEEP
                                         " -o old.jsonl --resume"),
               "another OpenBLAS kernel");
    shell_exits(0, IN_SCRATCH SWEEP " -o r.jsonl --resume && head -n 5 whole.jsonl | cmp -n 2000 - r.jsonl");
    assert_each_size_once("r.jsonl");
    shell_exits(0, IN_SCRATCH "cp r.jsonl before && " SWEEP " -o r.jsonl --resume && cmp before r.jsonl");
    shell_exits(0, IN_SCRATCH SWEEP " -o fresh.jsonl --resume");
    assert_each_size_once("fresh.jsonl");
}

Test(sweep, a_job_array_shares_the_problems_with_one_seed)
{
    shell_exits(0, IN_SCRATCH "export SLURM_ARRAY_TASK_COUNT=2 SLURM_ARRAY_TASK_MIN=1 SLURM_PROCID=0 "
                              "SLURM_NTASKS=1; for id in 1 2; do SLURM_ARRAY_TASK_ID=$id " SWEEP
                              " --shard auto -o r.jsonl || exit; done; cat r.0.jsonl r.1.jsonl >all");
    assert_each_size_once("all");
    cr_assert_eq(get_integer(run_in("r.0.jsonl"), "seed"), get_integer(run_in("r.1.jsonl"), "seed"));
    assert_has(shell_exits(2, IN_SCRATCH "lockstep plot r.0.jsonl -o report"), "shard");
    assert_has(shell_exits(2, IN_SCRATCH SWEEP " --shard auto -o r.jsonl"), "found no rank");
}

Test(sweep, a_shard_exits_0_and_the_merge_gives_the_verdict)
{
    shell_exits(0, IN_SCRATCH "for i in 0 1; do lockstep check $ROOT/tests/faults/bounds.c map/tail_skipped "
                              "n=8,9 --shard $i/2 -o r.jsonl || exit; done");
    shell_exits(1, IN_SCRATCH "lockstep plot r.0.jsonl r.1.jsonl -o report");
}

/* Rank 1 is killed after its first result, and Open MPI then ends rank 0. */
Test(sweep, two_mpi_ranks_finish_after_one_is_killed)
{
    need_command("mpirun");
    write_scratch("rank.sh", SWEEP
                  " --shard auto -o r.jsonl --resume &\n[ \"$1$OMPI_COMM_WORLD_RANK\" = kill1 ] && { " AWAIT(
                      1, "r.1.jsonl") "kill -KILL $!; }\nwait $!\n");
    const char *mpirun =
        IN_SCRATCH "mpirun --allow-run-as-root --oversubscribe --bind-to none -n 2 sh rank.sh";
    cr_assert_neq(shell("%s kill", mpirun).status, 0);
    assert_has(shell_exits(2, IN_SCRATCH "lockstep plot r.*.jsonl -o report"), "shard");
    shell_exits(0, "%s && cat r.0.jsonl r.1.jsonl >all", mpirun);
    assert_each_size_once("all");
    need_command("gnuplot");
    shell_exits(0, IN_SCRATCH "lockstep plot r.0.jsonl r.1.jsonl -o report");
}

Test(gpu_sweep, times_each_phase_and_falls_back_when_a_gate_cannot_hold)
{
    need_gpu();
    shell_exits(0,
                IN_SCRATCH "lockstep sweep $ROOT/tests/plugins/streams.cu 'padded/busy*' n=1000 -o r.jsonl");
    json_t *results = results_in("r.jsonl"), *gated = json_array_get(results, 1);
    static const char *const times[] = {"seconds",           "wall_seconds",    "first_call_seconds",
                                        "upload_seconds",    "compute_seconds", "download_seconds",
                                        "end_to_end_seconds"};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        cr_assert_gt(get_number(gated, times[i]), 0, "%s", times[i]);
    cr_assert_str_eq(get_text(gated, "timing"), "gated");
    cr_assert_str_eq(get_text(json_array_get(results, 2), "timing"), "ungated");
}
