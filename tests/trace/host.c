/* lockstep trace on host variants, and the timing mistakes that need no GPU. */
#include "tests/trace/findings.h"

#include <sched.h>

#define TRACE "lockstep trace --charts $SCRATCH/charts -o $SCRATCH/t.jsonl tests/faults/timing.c "

static const json_t *traced(const char *variant)
{
    shell_exits(0, TRACE "twice/%s", variant);
    return row_where(read_records(scratch_path("t.jsonl"), "trace"), "variant", variant);
}

static void need_two_cores(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) < 2)
        cr_skip_test("there is only one core");
}

Test(trace_host, stages_are_timed_and_exported)
{
    const json_t *trace = traced("reference"), *stages = summary_of(trace, "stages");
    cr_assert_eq(json_array_size(stages), 2);
    double whole = get_number(json_object_get(trace, "summary"), "seconds");
    assert_between(row_where(stages, "name", "prepare"), "host_seconds", 1e-3, whole - 4e-3);
    assert_between(row_where(stages, "name", "solve"), "host_seconds", 4e-3, whole - 1e-3);
    json_t *chrome = json_load_file(scratch_path("charts/twice-reference.json"), 0, NULL);
    assert_between(row_where(json_object_get(chrome, "traceEvents"), "name", "solve"), "dur", 4000, 1e9);
    json_decref(chrome);
}

Test(trace_host, the_first_call_is_reported_apart)
{
    const json_t *trace = traced("lazy");
    assert_finds(trace, "first-call", "warm up before timing");
    assert_between(json_object_get(trace, "timed"), "first_call_seconds", 78e-3, 1e9);
    assert_between(json_object_get(trace, "timed"), "seconds", 0, 20e-3);
}

Test(trace_host, an_allocation_in_each_call_is_named_and_memory_is_known_within_2_MB)
{
    const json_t *trace = traced("allocates");
    assert_finds(trace, "allocation", "page faults");
    assert_between(summary_of(trace, "memory"), "host", 70e6, 74e6);
    assert_between(summary_of(trace, "memory"), "buffers", 32768, 32768);
    cr_assert_null(finding_of(traced("sound"), "allocation"));
}

Test(trace_host, one_thread_is_told_from_all)
{
    need_two_cores();
    assert_finds(traced("reference"), "serial", "it keeps 1.0 of");
    cr_assert_null(finding_of(traced("parallel"), "serial"));
}

Test(trace_host, a_sweep_warns_of_a_crippled_baseline)
{
    need_two_cores();
    const char *output =
        shell_exits(0, "OMP_NUM_THREADS=1 lockstep sweep tests/faults/timing.c twice/crowded "
                       "twice/parallel n=64 -o $SCRATCH/s.jsonl");
    assert_has(output, "the CPU baseline runs on one thread");
    assert_has(output, "caution: twice/reference: the reference works on one of");
    assert_has(output, "threads fight over");
    assert_lacks(output, "twice/parallel: the reference");
    assert_lacks(strstr(output, "threads fight over") + 1, "threads fight over");
    const json_t *crowded = row_where(read_records(scratch_path("s.jsonl"), "result"), "variant", "crowded");
    cr_assert(row_where(json_object_get(crowded, "cautions"), "kind", "oversubscribed"));
}

Test(trace_host, a_sweep_warns_of_an_old_openblas_kernel)
{
    const char *output =
        shell_exits(0, "OPENBLAS_CORETYPE=Nehalem lockstep sweep tests/faults/timing.c twice/sound "
                       "n=64 -o $SCRATCH/s.jsonl");
    const json_t *run = json_array_get(read_records(scratch_path("s.jsonl"), "run"), 0);
    if (!field_is(json_object_get(run, "openblas"), "kernel", "Nehalem") ||
        shell("grep -q avx2 /proc/cpuinfo").status)
        cr_skip_test("OpenBLAS can't be given a kernel older than this CPU");
    assert_has(output, "OpenBLAS uses its Nehalem kernel");
}

Test(trace_host, a_wrong_port_is_still_traced_and_a_crash_stops_no_other)
{
    const char *output = shell_exits(1, TRACE "twice/wrong twice/crashes");
    assert_has(output, "FAIL    twice/wrong");
    assert_has(output, "SIGABRT");
    cr_assert_eq(json_array_size(read_records(scratch_path("t.jsonl"), "trace")), 1);
    assert_has(shell_exits(1, TRACE "twice/crashes --trace-only"), "SIGABRT");
    shell_exits(0, TRACE "twice/wrong --trace-only");
}

Test(trace_host, bad_usage)
{
    assert_has(shell_exits(2, "lockstep trace"), "needs a TARGET");
    assert_has(shell_exits(2, "lockstep trace n=4"), "needs a TARGET");
    assert_has(shell_exits(2, TRACE "n=4,8"), "one value for each parameter");
    assert_has(shell_exits(2, "lockstep trace $SCRATCH/none.jsonl"), "none.jsonl");
    assert_has(
        shell_exits(2, "cd $SCRATCH; echo '{\"type\":\"run\"}' >empty.jsonl; lockstep trace empty.jsonl"),
        "holds no trace");
    assert_has(shell_exits(2, "cd $SCRATCH; lockstep trace empty.jsonl -o other.jsonl"),
               "--charts and nothing else");
    assert_has(shell_exits(3, "cd $SCRATCH; CUDA_VISIBLE_DEVICES= lockstep trace gemm/cublas"),
               "nothing could be traced");
}
