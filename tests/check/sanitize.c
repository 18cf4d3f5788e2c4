/* --sanitize, with a script in place of compute-sanitizer and a host variant that is listed as a CUDA one. */
#include "compare/program/check/check_run.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <sys/stat.h>

/* `script` finds the tool's name in $tool, and the worker's command in "$@". */
static const char *check_under(const char *script, int expected_status)
{
    static const command check = {.name = "check", .options = {campaign_options}};
    const char *whole = until_the_end(text_of("#!/bin/sh\ntool=$2\nshift $(($# - 2))\n%s\n", script));
    cr_assert_eq(chmod(write_scratch("compute-sanitizer", whole), 0700), 0);
    setenv("PATH", until_the_end(text_of("%s:%s", scratch_path(""), getenv("PATH"))), 1);

    char *words[] = {"gemm/reference", "--sanitize", NULL};
    arguments a;
    ASSERT_OK(parse_arguments(&check, words, &a));
    check_run c = {.job_count = 1};
    ASSERT_OK(session_open(&c.session, &a, 60, false));
    json_t *variant = json_deep_copy(c.session.targets->variant);
    put(variant, "backend", json_string("cuda"));
    json_object_del(c.session.machine, "no_gpu");
    target listed = {c.session.targets->of, variant, true};
    job j = {.target = &listed, .name = "gemm/reference", .tuning = json_object(), .results = json_array()};
    j.problems =
        json_pack("[{s{si si si} si sb}]", "params", "m", 3, "n", 3, "k", 3, "elements", 27, "chosen", true);
    c.jobs = &j;
    ASSERT_OK(run_job(&c, &j));
    ASSERT_OK(diagnose_job(&c, &j));
    const char *reason = until_the_end(text_of("%s", get_text(json_array_get(j.results, 0), "reason")));
    cr_assert_eq(conclude_campaign(&c), expected_status, "%s", reason);

    json_decref(j.tuning);
    json_decref(j.problems);
    json_decref(j.results);
    json_decref(j.diagnosis);
    json_decref(variant);
    session_close(&c.session, success());
    arguments_free(&a);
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
}

Test(sanitize, an_objection_stands_though_the_other_tool_gave_no_verdict)
{
    assert_has(check_under("[ $tool = racecheck ] || exit 1; \"$@\"; echo '========= Race reported'; exit 97",
                           EXIT_WRONG),
               "racecheck: Race reported");
}
