/* A verdict belongs to the code and the files that got it, whether a run is resumed or merged from shards. */
#include "tests/support/plugins.h"

Test(stale_verdicts, resuming_refuses_other_code_and_other_files)
{
    static const char resume[] = IN_SCRATCH "lockstep check k.c x=x.csv -o r --resume";
    write_plugin("k.c", "// lockstep-flags: -L. -lf -Wl,-rpath,.\nint factor(void);\n#define FACTOR factor()",
                 USUAL);
    write_scratch("x.csv", "1\n2\n");
    static const char library[] =
        IN_SCRATCH "echo 'int factor(void) { return %d; }' | cc -x c - -fPIC -shared -o libf.so";
    shell_exits(0, library, 2);
    const char *results = (shell_exits(0, resume), read_whole(scratch_path("r")));
    shell_exits(0, IN_SCRATCH "rm -r cache; touch k.c x.csv");
    shell_exits(0, resume);

    write_scratch("x.csv", "1\n3\n");
    assert_has(shell_exits(2, resume), "r was begun with other input files");
    write_scratch("x.csv", "1\n2\n");
    shell_exits(0, library, 3);
    assert_has(shell_exits(2, resume), "r was begun with other code");
    cr_assert_str_eq(read_whole(scratch_path("r")), results);
}

Test(stale_verdicts, shards_of_two_versions_do_not_merge)
{
    static const char shard[] = IN_SCRATCH "lockstep check k.c n=1,2 -o r --junit j --shard %d/2";
    write_plugin("k.c", "", USUAL);
    shell_exits(0, shard, 0);
    write_plugin("k.c", "#define FACTOR (1 + 1)", USUAL);
    shell_exits(0, shard, 1);
    assert_has(shell_exits(2, IN_SCRATCH "lockstep plot r.0 r.1 -o out"), "r.1 was made with other code");
    shell_exits(0, shard, 0);
    shell_exits(0, IN_SCRATCH "test -s j.0 -a -s j.1 && PATH=$BUILD lockstep plot r.0 r.1 -o out");
}

Test(stale_verdicts, shards_in_which_only_the_reference_ran_do_not_pass)
{
    write_plugin(
        "k.c", "",
        CASE("\"twice\"") "lks_require_multiple(lks_add_variant(c, \"port\", LKS_HOST, port), \"n\", 8);");
    shell_exits(0, IN_SCRATCH "lockstep check k.c n=1 -o r --shard 0/1");
    assert_has(shell_exits(3, IN_SCRATCH "PATH=$BUILD lockstep plot r.0 -o out"), "nothing could be checked");
}

/* The variables are those that Slurm 22.05 sets; ci/test-slurm runs the same under it. */
static const char *run_task(int task, int first, int last)
{
    return shell_exits(0,
                       IN_SCRATCH
                       "SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1 SLURM_ARRAY_TASK_STEP=1 SLURM_ARRAY_TASK_ID=%d "
                       "SLURM_ARRAY_TASK_MIN=%d SLURM_ARRAY_TASK_MAX=%d SLURM_ARRAY_TASK_COUNT=%d "
                       "lockstep check gemm/reference m=n=k=1..3:1 --shard auto -o r.jsonl",
                       task, first, last, last - first + 1);
}

Test(stale_verdicts, one_task_of_an_array_submitted_again_redoes_its_shard)
{
    run_task(1, 1, 3);
    run_task(3, 1, 3);
    const char *first = read_whole(scratch_path("r.0.jsonl"));
    assert_has(run_task(2, 2, 2), "task 2 redoes its share of the 3 shards");
    cr_assert_str_eq(read_whole(scratch_path("r.0.jsonl")), first);
    cr_assert_eq(json_array_size(read_records(scratch_path("r.1.jsonl"), "result")), 1);
    shell_exits(0, IN_SCRATCH "PATH=$BUILD lockstep plot r.*.jsonl -o out");
}

Test(gpu_required, it_fails_unless_cuda_variants_ran)
{
    need_gpu();
    static const char small[] = "gemm m=n=k=8 --require-gpu";
    shell_exits(0, "lockstep check %s", small);
    assert_has(shell_exits(3, "lockstep check gemm/reference m=n=k=8 --require-gpu"),
               "no target is a CUDA variant");
    shell_exits(3, "lockstep stream gemm/reference m=n=k=8 --require-gpu");
    /* Together, these leave the driver no code to load. */
    shell_exits(3,
                IN_SCRATCH
                "CUDA_FORCE_PTX_JIT=1 CUDA_DISABLE_PTX_JIT=1 CUDA_CACHE_DISABLE=1 lockstep check %s -o r",
                small);
    shell_exits(1, "test -e $SCRATCH/r");
    write_plugin("k.c", "",
                 USUAL "lks_require_multiple(lks_add_variant(c, \"gpu\", LKS_CUDA, port), \"n\", 8);");
    assert_has(shell_exits(3, IN_SCRATCH "lockstep check k.c n=1 --require-gpu"), "twice/gpu never ran");
    assert_has(shell_exits(3, IN_SCRATCH "lockstep diff k.c k.c n=1 --require-gpu"),
               "no CUDA variant of k.c");
}

Test(gpu_required, a_busy_card_and_an_old_driver_are_the_machines_limits)
{
    need_gpu();
    static const char *const refusals[][2] = {
        {"REFUSE=cuDevicePrimaryCtxRetain WITH=46", "busy or unavailable"},
        {"REFUSE=cuLibraryLoadData WITH=222", "unsupported toolchain"}};
    shell_exits(0, "cc -shared -fPIC tests/faults/refusing_driver.c -o $SCRATCH/driver.so");
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        const char *output = shell_exits(
            3, "%s LD_PRELOAD=$SCRATCH/driver.so lockstep check resize/tuned width=height=8 --require-gpu",
            refusals[i][0]);
        assert_has(output, refusals[i][1]);
        assert_lacks(output, "FAIL");
    }
}
