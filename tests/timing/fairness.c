/* Noticing a machine that flatters or hampers a variant. */
#include "common/system.h"
#include "compare/records/json.h"
#include "compare/records/review.h"
#include "tests/support/results.h"

static bool is_cautioned(timing t, caution_kind kind)
{
    t.seconds = 1;
    t.host = t.host ? BOXED(*t.host) : NULL;
    result r = {.timing = BOXED(t)};
    review_result(&r, NULL);
    bool found = false;
    EACH (c, r.timing->cautions)
        found = found || c->kind == kind;
    result_clear(&r);
    return found;
}

Test(fairness, a_quota_counts_only_where_it_binds_and_own_threads_are_no_rivals)
{
    host_load eight = {.parallelism = 8, .threads = 8, .cores = 8, .quota = 2},
              one = {.parallelism = 1, .threads = 1, .cores = 8, .quota = 2},
              crowd = {.parallelism = 8, .threads = 8, .cores = 2};
    cr_assert(is_cautioned((timing){.host = &eight}, CAUTION_CPU_QUOTA));
    cr_assert(!is_cautioned((timing){.host = &one}, CAUTION_CPU_QUOTA));
    cr_assert(is_cautioned((timing){.host = &one, .cores_taken = 0.5}, CAUTION_BUSY_CORES));
    cr_assert(!is_cautioned((timing){.host = &crowd, .cores_taken = 0.5}, CAUTION_BUSY_CORES));
    cr_assert(is_cautioned((timing){.gpu_taken = 0.5}, CAUTION_BUSY_GPU));
}

Test(fairness, the_tightest_quota_of_any_level_holds_in_either_version)
{
    const char *root = scratch_path("root");
    shell_exits(
        0, "cd $SCRATCH; mkdir -p root/proc/self root/sys/fs/cgroup/job/step; cd root; echo 0::/job/step "
           ">proc/self/cgroup; echo max 100000 >sys/fs/cgroup/job/step/cpu.max");
    cr_assert_eq(cpu_quota_under(root), 0);
    write_scratch("root/sys/fs/cgroup/job/cpu.max", "250000 100000\n");
    cr_assert_eq(cpu_quota_under(root), 2.5);
    shell_exits(0, "cd $SCRATCH/root/sys/fs/cgroup; mkdir cpu; echo 50000 >cpu/cpu.cfs_quota_us; echo 100000 "
                   ">cpu/cpu.cfs_period_us");
    cr_assert_eq(cpu_quota_under(root), 0.5);
}

Test(fairness, a_rival_on_the_core_is_noticed_and_diff_calls_the_time_unclear)
{
    need_command("taskset");
    if (!until_the_end(system_file_field("/proc/self/schedstat", "")))
        cr_skip_test("this kernel does not say how long a thread waits");
    assert_has(shell_exits(
                   0,
                   "cpu=$(taskset -cp $$ | sed 's/.*: //; s/[-,].*//'); lockstep list tests/faults/cheats.c; "
                   "taskset -c $cpu timeout 60 sh -c 'while :; do :; done' & taskset -c $cpu lockstep sweep "
                   "tests/faults/cheats.c slow/reference n=4096 -o $SCRATCH/busy.jsonl; kill $!"),
               "busy with other work");
    assert_has(
        shell_exits(0, "cd $SCRATCH; sed 's/\"seconds\":[^,]*/\"seconds\":1e-6/; s/busy-cores/x/' busy.jsonl "
                       ">quiet.jsonl; lockstep diff quiet.jsonl busy.jsonl"),
        "1 unclear");
}

/* A library in front of OpenBLAS makes it seem to have fallen back. */
Test(fairness, the_workers_get_a_newer_openblas_kernel_unless_the_user_chose_one)
{
    if (shell("grep -qw avx2 /proc/cpuinfo").status)
        cr_skip_test("this CPU has no AVX2");
    write_scratch("old.c", "#include <stdlib.h>\nchar *openblas_get_corename(void) { char *set = "
                           "getenv(\"OPENBLAS_CORETYPE\"); return set ? set : \"Prescott\"; }\n");
    const char *sweep =
        "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD=$SCRATCH/old.so lockstep "
        "sweep gemm/reference m=n=k=2";
    assert_has(
        shell_exits(0, "cc -shared -fPIC -o $SCRATCH/old.so $SCRATCH/old.c && env -u OPENBLAS_CORETYPE %s",
                    sweep),
        "fell back on its Prescott kernel, so the workers get OPENBLAS_CORETYPE=");
    assert_has(shell_exits(0, "OPENBLAS_CORETYPE=Prescott %s", sweep), "OpenBLAS uses its Prescott kernel");
}

Test(gpu_fairness, the_kernels_own_time_is_recorded)
{
    need_gpu();
    assert_has(
        shell_exits(
            0,
            "lockstep sweep tests/plugins/streams.cu padded/busy n=9 microseconds=200 -o $SCRATCH/r.jsonl"),
        "kernels");
    const json_t *r = json_array_get(read_records(scratch_path("r.jsonl"), "result"), 1);
    cr_assert_geq(get_number(r, "kernel_seconds"), 199e-6);
}
