#include "tests/support/results.h"

#include <string.h>

Test(plot, charts_come_in_three_formats_and_their_scripts_rerun)
{
    need_command("gnuplot");
    add_sweep("r", "G1");
    const char *page = plot_page("r");
    assert_has(page, "src=\"data:image/svg+xml,");
    assert_lacks(page, "Not drawn");
    assert_has(chart_file("c-1-time.png"), "\x89PNG");
    assert_has(chart_file("c-1-time.pdf"), "%PDF");
    assert_lacks(shell_exits(0, "cd $SCRATCH/out/charts && gnuplot all.gp"), "warning");
    shell_exits(
        0,
        "cd $SCRATCH && mv out/charts moved && cd moved && sed -i 's/time of one call/Mine/' c-1-time.gp && "
        "gnuplot c-1-time.gp && grep -q 'c: Mine' c-1-time.svg");
}

Test(plot, without_gnuplot_the_page_says_so_and_shows_no_stale_chart)
{
    add_sweep("r", "G1");
    plot_page("r");
    assert_has(shell_exits(0, "cd $SCRATCH && PATH=$BUILD lockstep plot r -o out"),
               "gnuplot is not installed");
    const char *page = read_whole(scratch_path("out/index.html"));
    assert_has(page, "gnuplot is not installed");
    assert_has(page, "wins from n=64");
    assert_lacks(page, "image/svg");
}

Test(plot, a_failure_of_gnuplot_is_quoted_and_the_page_is_kept)
{
    add_sweep("r", "G1");
    write_scratch("gnuplot", "#!/bin/sh\necho a warning; echo the error; echo; exit 1\n");
    assert_has(
        shell_exits(3, "cd $SCRATCH && chmod +x gnuplot && PATH=$SCRATCH:$PATH lockstep plot r -o out"),
        "all.gp: the error\n");
    assert_has(read_whole(scratch_path("out/index.html")), "Not drawn: c: time of one call");
}

Test(plot, names_and_messages_stay_text)
{
    static const char *const names[] = {"<script>x</script>&amp;",     "`touch ran`", "^^`touch ran`^",
                                        "\\' `touch ran` @a \\\\",     "=1+1,%s%n",   "../../ran",
                                        "a]]>&#x\\n!touch ran\\u0001é"};
    add_run("r", names[0], "");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *s = names[i];
        for (int n = 1; n <= 3; n++)
            add_record("r",
                       "{'type':'result','run_id':'r','case':'%s','variant':'%s','params':{'%s':%d,'p':'%s'},"
                       "'axis':['%s'],"
                       "'verdict':'%s','reason':'%s','seconds':1,'wall_seconds':1,'first_call_seconds':1,'"
                       "rates':{'%s':5}}",
                       s, s, s, n, s, s, n < 3 ? "pass" : s, s, s);
        add_record("r", "{'type':'picture','run_id':'r','case':'%s','caption':'%s','png':'iVBORw0KGgo%s'}", s,
                   s, i ? "\\' onload=x" : "");
    }
    const char *page = plot_page("r");
    assert_lacks(page, "<script");
    assert_lacks(page, "onload");
    assert_has(page, "<h2>&#60;script&#62;x&#60;/script&#62;&#38;amp;</h2>");
    assert_has(page, "src=\"data:image/png;base64,iVBORw0KGgo\"");
    assert_has(chart_file("_1_1__s_n-1-time.csv"), ",\"'=1+1,%s%n\",");
    cr_assert_str_empty(shell_exits(0, "cd $SCRATCH && find . -name 'ran*'"));
    need_command("gnuplot");
    assert_has(chart_file("___touch_ran__-1-time.svg"), ">''`touch ran`'<");
    shell_exits(1, "cat $SCRATCH/out/charts/*.svg | grep -e ']]>' -e '&#x'");
}

Test(plot, wrongly_typed_and_extreme_fields_leave_a_whole_page)
{
    static const char *const fields[] = {
        "seconds", "wall_seconds", "samples",         "axis",     "tuning",
        "error",   "flops",        "bytes",           "rates",    "finding",
        "notes",   "pageable",     "compute_seconds", "roofline", "end_to_end_seconds"};
    static const char *const values[] = {"null",  "'x'",    "[1,'n',[]]", "{'share':1e300,'n':[]}", "-1", "0",
                                         "1e308", "1e-308", "1e25"};
    for (size_t v = 0; v < COUNT_OF(values); v++) {
        const char *file = until_the_end(text_of("r%zu", v));
        add_run(file, "G1",
                until_the_end(text_of(",'cpu':%s,'warnings':%s,'shard':%s,'libraries':%s", values[v],
                                      values[v], values[v], values[v])));
        for (size_t f = 0; f < COUNT_OF(fields); f++) {
            const char *more = until_the_end(text_of(",'%s':%s", fields[f], values[v]));
            add_time(file, "reference", (int)f, 1e-3, "");
            add_time(file, "fast", (int)f, 1e-5, more);
        }
        add_time(file, "fast", 0, 1e-5, until_the_end(text_of(",'params':{'n':%s}", values[v])));
    }
    const char *page = plot_page("r?");
    assert_has(page, "18 variants pass.");
    assert_lacks(page, ">nan");
    assert_lacks(page, ">inf");
}

Test(plot, shards_give_one_verdict)
{
    add_run("r0", "G1", ",'shard':{'index':0,'count':2,'group':'g'}");
    add_result("r0", "fast", 1, "pass", "");
    add_record("r0", "{'type':'end','run_id':'r0'}");
    assert_has(shell_exits(2, "cd $SCRATCH && lockstep plot r0 -o out"), "shard 1 is missing");
    add_run("r1", "G1", ",'shard':{'index':1,'count':2,'group':'g'}");
    assert_has(shell_exits(2, "cd $SCRATCH && lockstep plot r0 r1 -o out"), "shard 1 did not finish");
    add_record("r1", "{'type':'end','run_id':'r1'}");
    assert_has(plot_page("r0 r1"), "merged from 2 shards");
    add_result("r1", "fast", 2, "crash", ",'reason':'SIGSEGV'");
    assert_has(shell_exits(1, "cd $SCRATCH && lockstep plot r0 r1 -o out"), "c/fast is wrong: SIGSEGV");
    assert_has(read_whole(scratch_path("out/index.html")), "fast is wrong on 1 of 2 problems");
}

Test(plot, shards_that_could_check_nothing_do_not_pass)
{
    add_run("r", "G1", ",'shard':{'index':0,'count':1,'group':'g'}");
    add_result("r", "fast", 1, "skip", "");
    add_record("r", "{'type':'end','run_id':'r','status':0}");
    assert_has(shell_exits(3, "cd $SCRATCH && lockstep plot r -o out"), "nothing could be checked");
}

Test(plot, a_target_is_swept_first_and_its_results_are_kept)
{
    const char *page = plot_page("gemm/reference m=n=k=4,8 --seed 7");
    assert_has(page, "Along m=n=k");
    assert_has(page, "seed 7");
    assert_has(shell_exits(2, "cd $SCRATCH && lockstep plot gemm out/results.jsonl -o out"),
               "would be overwritten");
    assert_has(shell_exits(2, "cd $SCRATCH && lockstep plot absent.c -o out"), "absent.c");
    cr_assert_eq(json_array_size(read_records(scratch_path("out/results.jsonl"), "result")), 2);
}

Test(plot, bad_input_gets_one_line_and_leaves_the_earlier_page)
{
    add_sweep("r", "G1");
    const char *page = plot_page("r");
    write_scratch("text.jsonl", "hello\n");
    static const char *const refusals[][2] = {{"r", "-o DIR"},
                                              {"-o out", "RESULTS"},
                                              {"r absent.jsonl -o out", "can't read absent.jsonl"},
                                              {"r text.jsonl -o out", "text.jsonl, line 1"},
                                              {"r -o r", "can't make the folder r"}};
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        const char *output = shell_exits(2, "cd $SCRATCH && lockstep plot %s", refusals[i][0]);
        assert_has(output, refusals[i][1]);
        cr_assert_str_eq(strchr(output, '\n'), "\n");
    }
    cr_assert_str_eq(read_whole(scratch_path("out/index.html")), page);
}
