/* --sanitize, with a script in place of compute-sanitizer and a host variant that is listed as a CUDA one. */
#include "common/exit_status.h"
#include "compare/program/check/shrink.h"
#include "compare/program/check/summary.h"
#include "compare/program/check/take_problems.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <sys/stat.h>

static const result *no_earlier(void *run, const char *name)
{
    (void)run, (void)name;
    return NULL;
}

static void ignore_progress(void *run, const job *j, const planned_problem *problem, const char *name)
{
    (void)run, (void)j, (void)problem, (void)name;
}

static lks_status keep_result(void *run, job *j, result *r, bool fresh)
{
    (void)run, (void)fresh;
    LIST_ADD(j->results, *r);
    *r = (result){0};
    return success();
}

/* `script` finds the tool's name in $tool, and the worker's command in "$@". */
static const char *check_under(const char *script, int expected_status)
{
    const char *whole =
        until_the_end(text_of("#!/bin/sh\ntool=$2 words=$*\nshift $(($# - 2))\n%s\n", script));
    mkdir(scratch_path("bin"), 0700);
    cr_assert_eq(chmod(write_scratch("bin/compute-sanitizer", whole), 0700), 0);
    setenv("PATH", until_the_end(text_of("%s:%s", scratch_path("bin"), getenv("PATH"))), 1);

    check_settings settings = {
        .session = {.words = (char *[]){"gemm/reference"}, .word_count = 1, .timeout = 60}, .sanitize = true};
    session s;
    ASSERT_OK(session_open(&s, &settings.session));
    variant_info variant = *s.targets.at->variant;
    variant.sanitizer = "compute-sanitizer";
    target listed = {s.targets.at->of, &variant, true};
    job j = {.session = &s,
             .settings = &settings,
             .workers = &s.workers,
             .target = &listed,
             .name = target_name(&listed)};
    planned_problem problem = {.elements = 27, .chosen = true};
    for (const char *size = "mnk"; *size; size++)
        values_set_integer(&problem.params, (char[]){*size, 0}, 3);
    LIST_ADD(j.problems, problem);

    team *alone = team_new();
    ASSERT_OK(take_problems(&j, alone, &(job_listener){NULL, no_earlier, ignore_progress, keep_result}));
    team_free(alone);
    ASSERT_OK(diagnose_job(&j));
    const char *reason = until_the_end(text_copy(or_empty(j.results.at->reason)));
    cr_assert_eq(conclude_jobs(&j, &j + 1), expected_status, "%s", reason);
    job_free(&j);
    session_close(&s, success());
    return reason;
}

Test(sanitize, a_clean_run_passes)
{
    cr_assert_str_empty(check_under("exec \"$@\"", EXIT_WELL));
}

Test(sanitize, a_tool_that_gives_no_verdict_is_no_pass)
{
    assert_has(check_under("echo '========= Error: no driver'; exit 255", EXIT_UNABLE),
               "memcheck did not run to its end: Error: no driver");
    assert_has(check_under("\"$@\"; echo '========= Error: Device not supported'; exit 97", EXIT_UNABLE),
               "Device not supported");
    assert_has(
        check_under("\"$@\"; echo '========= Internal Sanitizer Error: no memory'; exit 97", EXIT_UNABLE),
        "Internal Sanitizer Error");
}

Test(sanitize, debians_tool_is_told_where_its_libraries_are)
{
    const char *script =
        "case $words in *'--injection-path /'*/lib/nvidia-cuda-toolkit/compute-sanitizer*) exec \"$@\"; "
        "esac\n"
        "echo '========= Unable to find injection library libsanitizer-collection.so'; exit 13";
    assert_has(check_under(script, EXIT_UNABLE), "did not run to its end: Unable to find injection library");
    shell_exits(0, "mkdir -p $SCRATCH/lib/nvidia-cuda-toolkit/compute-sanitizer");
    cr_assert_str_empty(check_under(script, EXIT_WELL));
}

Test(sanitize, a_bad_access_is_a_finding)
{
    assert_has(check_under("\"$@\"; printf '========= %s\\n' 'Invalid __global__ read of size 4 bytes' '    "
                           "at k()+0x70'; exit 97",
                           EXIT_WRONG),
               "memcheck: Invalid __global__ read");
}

Test(sanitize, an_objection_stands_though_the_other_tool_gave_no_verdict)
{
    assert_has(check_under("[ $tool = racecheck ] || exit 1; \"$@\"; echo '========= Race reported'; exit 97",
                           EXIT_WRONG),
               "racecheck: Race reported");
}
