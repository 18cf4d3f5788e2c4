/* What each release promised still holds. A folder beside this file pins one release. */
#include "tests/support/support.h"

#include <string.h>

#define EACH_RELEASE "set -e; for release in tests/released/*/; do "
#define SANITIZED_TOO "$(grep -o -- -fsanitize=[a-z,]* $BUILD/settings.h || true)"

Test(released, a_compiled_plugin_gets_the_same_verdicts)
{
    const char *output = shell_exits(
        0, EACH_RELEASE "cc -shared -fPIC -I$release/include $release/plugin.c -o $SCRATCH/p.so;"
                        "lockstep check $SCRATCH/p.so row-sum/backwards;"
                        "lockstep check $SCRATCH/p.so row-sum/drops_the_first || echo status $?; done");
    assert_has(output, "1 passed, 0 failed");
    assert_has(output, "status 1");
}

Test(released, a_compiled_caller_gets_the_same_results)
{
    assert_has(shell_exits(0, EACH_RELEASE "cc " SANITIZED_TOO " -I$release/include $release/caller.c "
                                           "-L$BUILD/lib -llockstep -llockstep-cpu -llockstep-cuda "
                                           "-Wl,-rpath,$BUILD/lib -o $SCRATCH/caller; $SCRATCH/caller; done"),
               "gemm 11\nresize 20\nfftconv 3.000 10.000 8.000\nct 10\ncorrelate 25 0\nsky-image 25\n"
               "lightfield 6\n");
}

Test(released, every_name_is_still_exported)
{
    cr_assert_str_empty(shell_exits(
        0, EACH_RELEASE "for file in $(cut -d' ' -f1 $release/exports.txt | uniq); do "
                        "nm -D --defined-only $BUILD/$file | sed \"s|.* |$file |\"; done >$SCRATCH/now;"
                        "grep -vxFf $SCRATCH/now $release/exports.txt || true; done"));
}

Test(released, every_option_is_still_taken)
{
    cr_assert_str_empty(shell_exits(0, EACH_RELEASE
                                    "while read command option value; do "
                                    "lockstep $command --help >$SCRATCH/help;"
                                    "[ $option = --help ] || grep -q -- \"^  $option \" $SCRATCH/help "
                                    "|| echo $command $option; done <$release/options.txt; done"));
}

Test(released, structs_and_constants_keep_their_layout)
{
    need_command("gdb");
    cr_assert_str_empty(shell_exits(0,
                                    EACH_RELEASE "tests/released/layouts.sh $release/include >$SCRATCH/then;"
                                                 "tests/released/layouts.sh include >$SCRATCH/now;"
                                                 "grep -q 'lks_gemm_options 32 8 double alpha' $SCRATCH/then;"
                                                 "grep -vxFf $SCRATCH/now $SCRATCH/then || true; done"));
}

Test(released, a_results_file_opens_whole)
{
    shell_exits(0, EACH_RELEASE "lockstep plot $release/results.jsonl -o $SCRATCH/report;"
                                "lockstep diff $release/results.jsonl $release/results.jsonl;"
                                "lockstep trace $release/results.jsonl --charts $SCRATCH/trace; done");
    const char *page = read_whole(scratch_path("report/index.html"));
    assert_has(page, "drops_the_first");
    assert_has(page, "backwards");
}

/* These three cases have gained parameters since. */
Test(released, its_results_pair_with_todays)
{
    const char *then = "tests/released/0.1.0/built_in.jsonl";
    json_t *runs = read_records(then, "run");
    for (size_t i = 0; i < json_array_size(runs); i++)
        shell_exits(0, "cd $SCRATCH; %s && cat r.jsonl >>today",
                    json_string_value(json_object_get(json_array_get(runs, i), "command")));
    assert_has(shell_exits(0, "lockstep diff %s $SCRATCH/today --gpu-only", then), "No regression: 3 same.");
}

Test(released, the_library_gives_its_version)
{
    write_scratch("version.c", "#include <lockstep/types.h>\n#include <stdio.h>\n"
                               "int main(void) { return printf(\"lockstep %s\\n\", lks_version()) < 0; }\n");
    const char *printed = shell_exits(0, "lockstep --version");
    for (const char *const *name = (const char *[]){"", "-cpu", "-cuda", NULL}; *name; name++)
        cr_assert_str_eq(shell_exits(0,
                                     "cc " SANITIZED_TOO
                                     " -Iinclude $SCRATCH/version.c -L$BUILD/lib -llockstep%s "
                                     "-Wl,-rpath,$BUILD/lib -o $SCRATCH/version && $SCRATCH/version",
                                     *name),
                         printed);
}
