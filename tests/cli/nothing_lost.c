/* Whatever a command is told to write, and however it is stopped, the user's files survive. */
#include "tests/support/plugins.h"

#define SMALL "gemm/reference m=n=k=2"

Test(nothing_lost, no_output_is_an_input_or_another_output)
{
    write_plugin("k.c", "#include \"k.h\"", USUAL);
    write_scratch("k.h", "\n");
    write_scratch("x.csv", "1\n2\n");
    const char *before = shell_exits(
        0, IN_SCRATCH "ln -s k.c soft && ln -s k.h header.csv && ln x.csv hard && cksum k.? x.csv");
    static const char *const commands[] = {"check k.c -o soft",
                                           "check k.c n=1 -o k.h",
                                           "check k.c x=x.csv --junit hard",
                                           "check k.c -o r --junit ./r",
                                           "run k.c x=x.csv y=y.npy --trace y.npy",
                                           "run k.c x=x.csv y=./x.csv",
                                           "run k.c x=x.csv y=header.csv"};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        assert_has(shell_exits(2, IN_SCRATCH "lockstep %s", commands[i]), "overwrit");
    assert_has(shell_exits(2, IN_SCRATCH "lockstep check k.c >>k.c"), "standard output");
    cr_assert_str_eq(shell_exits(0, IN_SCRATCH "cksum k.? x.csv"), before);
    assert_has(shell_exits(2, IN_SCRATCH "lockstep check " SMALL " -o r >r"), "standard output");
}

Test(nothing_lost, results_can_be_added_to_a_log)
{
    write_scratch("log", "earlier\n");
    shell_exits(0, IN_SCRATCH "lockstep check " SMALL " -o /dev/stdout >>log");
    assert_has(read_whole(scratch_path("log")), "earlier\n");
    assert_has(read_whole(scratch_path("log")), "{\"type\":\"end\"");
}

Test(nothing_lost, a_failed_write_to_standard_output_is_an_error)
{
    assert_has(shell_exits(3, "lockstep check " SMALL " >/dev/full"), "standard output: No space left");
    assert_has(shell_exits(3, "lockstep --help >/dev/full"), "standard output: No space left");
    shell_exits(0, "lockstep check " SMALL " <&- >&-");
}

/* The compiler never ends by itself, and its child would leave a mark if it lived on. */
Test(nothing_lost, a_signal_reaches_the_compiler_and_its_children)
{
    write_plugin("k.c", "", USUAL);
    write_scratch("slow", "#!/bin/sh\ntrap '' TERM\nexec 3>held\ntouch started\nsleep 60\ntouch outlived\n");
    shell_exits(143, IN_SCRATCH "chmod +x slow; mkfifo held; cat held & CC=./slow lockstep check k.c & "
                                "until [ -e started ]; do sleep .02; done; kill $!; wait $!; ended=$?; wait; "
                                "[ ! -e outlived ] && ! ls -d cache/*.?????? && exit $ended");
}

Test(nothing_lost, files_that_no_word_names_are_inputs_too)
{
    write_plugin("k.c", "#define FACTOR 3", USUAL);
    shell_exits(1, IN_SCRATCH
                "lockstep check k.c n=2 --save s; mkdir stack; cp s/twice_port/x.npy stack/0.npy; exit 1");
    const char *before = shell_exits(0, IN_SCRATCH "cksum s/twice_port/x.npy stack/*");
    assert_has(shell_exits(2, IN_SCRATCH "lockstep check k.c x=stack -o stack/0.npy"),
               "would be overwritten");
    assert_has(shell(IN_SCRATCH "lockstep check k.c x=s/twice_port/x.npy --save s").output,
               "would be overwritten");
    cr_assert_str_eq(shell_exits(0, IN_SCRATCH "cksum s/twice_port/x.npy stack/*"), before);
}

Test(nothing_lost, a_plugin_moves_no_file_and_eats_no_input)
{
    write_plugin("k.c",
                 "#include <stdio.h>\n#include <unistd.h>\n#define FACTOR (chdir(\"/\") + getchar() + 3)",
                 "if (chdir(\"/\")) return; " USUAL);
    write_scratch("x.csv", "1\n2\n");
    assert_has(shell_exits(0, IN_SCRATCH "echo unread | { lockstep run k.c x=x.csv y=y.csv && cat; }"),
               "unread");
    cr_assert_str_eq(read_whole(scratch_path("y.csv")), "2\n4\n");
    shell_exits(0, IN_SCRATCH "ln -s /dev/stdin in.csv; ln -s /dev/stdout out.csv; "
                              "cat x.csv | lockstep run k.c x=in.csv y=out.csv >>y.csv");
    assert_has(read_whole(scratch_path("y.csv")), "2\n4\n2\n4\n");
}

Test(nothing_lost, a_pipe_that_a_check_has_used_up_is_named_as_the_cause)
{
    write_plugin("k.c", "", USUAL);
    write_scratch("x.csv", "1\n2\n");
    shell_exits(0, IN_SCRATCH "lockstep run k.c x=x.csv y=y.npy");
    assert_has(shell_exits(2, IN_SCRATCH "cat y.npy | lockstep check k.c x=-"), "has been read already");
}

Test(nothing_lost, an_unfinished_run_is_kept_when_its_command_is_run_again)
{
    static const char again[] = IN_SCRATCH "lockstep check " SMALL ",3 -o r";
    shell_exits(0, again);
    assert_lacks(shell_exits(0, again), "kept");
    for (int time = 1; time <= 2; time++) {
        const char *cut = shell_exits(0, IN_SCRATCH "sed -i '3,$d' r; cat r"),
                   *name = time == 1 ? "r.unfinished" : "r.unfinished-2";
        assert_has(shell_exits(0, again), name);
        cr_assert_str_eq(read_whole(scratch_path(name)), cut);
    }
}

Test(nothing_lost, too_many_problems_times_tunings_are_refused)
{
    write_plugin(
        "k.c", "",
        CASE("\"twice\"") "lks_add_tuning(lks_add_variant(c, \"port\", LKS_HOST, port), \"t\", \"1\");");
    assert_has(shell_exits(2, IN_SCRATCH "lockstep check k.c n=1..1000:1 t=0..1000:1"),
               "1000 problems times 1001 tunings");
}
