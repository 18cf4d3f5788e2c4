#include "tests/support/results.h"

#include <string.h>

/* Returns the page. */
static const char *plot(const char *words)
{
    shell_exits(0, "cd $SCRATCH && lockstep plot %s -o out", words);
    return read_whole(scratch_path("out/index.html"));
}

static const char *chart_file(const char *name)
{
    return read_whole(scratch_path(until_the_end(text_of("out/charts/%s", name))));
}

/* The reference takes n us, and the GPU 10 us: 20 us on the wall, and 1010 us with transfers. */
static void add_sweep(const char *file, const char *gpu)
{
    add_run(file, gpu, "");
    for (int n = 4096; n >= 4; n /= 4) {
        add_time(file, "reference", n, n * 1e-6, ",'error':{'share':0.01,'relative_l2':1e-7}");
        add_time(file, "fast", n, 1e-5, ",'error':{'share':0.25,'relative_l2':1e-5}");
    }
}

Test(plot, a_sweep_gives_speed_ups_by_wall_time_and_both_crossovers)
{
    add_sweep("r", "G1");
    const char *page = plot("r");
    assert_has(page, "2 variants pass.");
    assert_has(page, "wins from n=64<span class=\"faint\">; 205× at 4096");
    assert_has(page, "wins from n=1024<span class=\"faint\">; 4.06× at 4096");
    assert_has(chart_file("c-1-speed-up.csv"), "\n1,16,0.8,0.8,0.8,0,\"fast\",\"n=16\"\n1,64,3.2,3.2,3.2,1,");
    assert_has(chart_file("c-1-time.csv"), "\n1,4,4e-06,3.9968e-06,4.0032e-06,0,\"reference\"");
    assert_has(chart_file("c-1-throughput.csv"), "\n2,4,400000000,");
    assert_has(chart_file("c-1-error.csv"), "\n2,4096,0.25,");
    assert_has(chart_file("c-1-speed-against-error.csv"), "\n2,1e-05,4.096e+11,");
}

Test(plot, a_win_that_is_lost_again_is_no_crossover)
{
    static const double seconds[] = {1e-4, 2e-3, 1e-4, 1e-4};
    add_run("r", "G1", "");
    for (int n = 1; n <= 4; n++) {
        add_time("r", "reference", n, 1e-3, "");
        add_time("r", "fast", n, seconds[n - 1], "");
    }
    assert_has(plot("r"),
               "wins from n=3<span class=\"faint\">; 9.09× at 4</span></td><td>loses at every size");
}

Test(plot, charts_come_in_three_formats_and_their_scripts_rerun)
{
    need_command("gnuplot");
    add_sweep("r", "G1");
    const char *page = plot("r");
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
    plot("r");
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

Test(plot, a_variant_that_fails_a_check_has_its_finding_and_no_speed_up)
{
    add_sweep("sweep", "G1");
    add_run("check", "G1", "");
    add_result("check", "fast", 33, "fail", ",'reason':'z[32] is 0'");
    add_record("check",
               "{'type':'diagnosis','run_id':'check','case':'c','variant':'fast','params':{'n':1},"
               "'finding':{'what':'z[0] is 0','cause':'the tail is lost'},'replay':'lockstep check c n=1'}");
    const char *page = plot("check sweep");
    assert_has(page, "1 variant is wrong. 1 passes.");
    assert_has(page, "fast is wrong on 1 of 7 problems");
    assert_has(page, "the tail is lost");
    assert_has(page, "<code>lockstep check c n=1</code>");
    assert_lacks(page, "×</td>");
    assert_lacks(page, "data-name=\"error\">25%");
    shell_exits(1, "ls $SCRATCH/out/charts | grep speed-up");
}

Test(plot, skips_are_explained_and_never_pass)
{
    add_record("r", "{'type':'run','run_id':'r','gpu':null,'no_gpu':'no driver was found'}");
    add_result("r", "fast", 4, "skip", ",'reason':'no GPU'");
    assert_has(plot("r"), "Nothing was checked. 1 was skipped.");
    add_time("r", "reference", 4, 1e-3, "");
    const char *page = plot("r");
    assert_has(page, "1 variant passes. 1 was skipped.");
    assert_has(page, "The CUDA variants were skipped (no driver was found).");
}

Test(plot, files_overlay_and_each_keeps_its_own_reference)
{
    add_sweep("old.jsonl", "G1");
    add_run("new.jsonl", "G1", "");
    add_time("new.jsonl", "reference", 4, 1e-3, "");
    add_time("new.jsonl", "fast", 4, 1e-5, "");
    plot("old.jsonl new.jsonl");
    assert_has(chart_file("c-1-speed-up.csv"), ",4,0.2,0.2,0.2,0,\"fast (old)\"");
    assert_has(chart_file("c-1-speed-up.csv"), ",4,50,50,50,1,\"fast (new)\"");
    add_sweep("other", "G2");
    shell_exits(0, "cd $SCRATCH && cat old.jsonl other >both");
    assert_has(plot("both"), "fast (G2)");
}

Test(plot, tuning_names_the_fastest_value_that_never_fails)
{
    add_run("r", "G1", "");
    for (int n = 1; n <= 2; n++)
        for (int block = 32; block <= 128; block *= 2)
            add_record("r",
                       "{'type':'result','run_id':'r','case':'c','variant':'v','params':{'n':%d,'block':%d},"
                       "'tuning':{'block':%d},'axis':['n'],'verdict':'%s','seconds':%g}",
                       n, block, block, n == 1 && block == 128 ? "fail" : "pass", 1.0 / block);
    plot("r");
    assert_has(chart_file("c-1-tuning.gp"), "v: the fastest that passes is block=64");
    assert_has(chart_file("c-1-time.csv"), "\n1,2,0.015625,");
}

Test(plot, single_problems_share_charts_and_show_the_naive_timer)
{
    add_run("r", "G1", "");
    for (int i = 0; i < 2; i++)
        add_record("r",
                   "{'type':'result','run_id':'r','case':'c','variant':'v','params':{'n':8,'type':'f%d'},'"
                   "axis':['n'],"
                   "'verdict':'pass','seconds':0.007,'wall_seconds':0.007,'first_call_seconds':0.078,'"
                   "compute_seconds':0.007,"
                   "'pageable':{'upload_seconds':1e-4,'compute_seconds':0.007,'download_seconds':5e-5},"
                   "'naive_timer':{'compute_seconds':3.8e-5,'download_seconds':0.00701}}",
                   32 << i);
    assert_has(plot("r"), "Single problems <span class=\"params\">n=8<");
    assert_has(chart_file("c-1-time.gp"), "'type=f64'");
    assert_has(chart_file("c-1-naive-timer.gp"), "'7.00 ms + 50.0 us'");
    assert_has(chart_file("c-1-naive-timer.gp"), "'38.0 us + 7.01 ms'");
    assert_has(chart_file("c-1-first-call.gp"), "'78.0 ms; 7.00 ms'");
    assert_has(chart_file("c-1-phases.csv"), ",0.0001,0.0071,0,\"compute\"");
}

Test(plot, a_product_of_parameters_gives_a_sweep_each_and_says_which_are_not_drawn)
{
    add_run("r", "G1", "");
    for (int i = 0; i < 28; i++)
        add_record(
            "r",
            "{'type':'result','run_id':'r','case':'c','variant':'v','params':{'n':%d,'m':%d},'axis':['n'],"
            "'verdict':'pass','seconds':%d}",
            1 + i / 14, i % 14, 1 + i);
    assert_has(plot("r"), "The other 2 of this case's sweeps have tables only");
    plot("r --all-charts");
    assert_has(chart_file("c-14-time.csv"), "\n1,1,14,14,14,0,\"v\",\"n=1 m=13\"\n1,2,28,");
}

Test(plot, a_roofline_has_its_ridge_and_a_result_above_it_is_flagged)
{
    add_run("r", "G1", ",'ceilings':{'cuda':{'bandwidth':1e9,'flops':{'f32':4e9}}}");
    add_time("r", "fast", 1, 2e-6, ",'flops':1000,'roofline':{'bandwidth':1e9,'flops':4e9,'share':0.5}");
    add_time("r", "fast", 2, 1e-6,
             ",'flops':2000,'roofline':{'bandwidth':1e9,'flops':4e9,'share':2},"
             "'cautions':[{'kind':'above-ceiling','text':'the data stays in the cache'}]");
    const char *page = plot("r");
    assert_has(page, "fast at n=2: the data stays in the cache.");
    assert_has(page, "<dt>GPU ceilings</dt><dd>memory 1.00 GB/s, f32 4.00 GFLOP/s");
    assert_has(chart_file("c-1-roofline-share.csv"), "\n1,1,0.5,0.5,0.5,0,\"fast\",\"n=1\"\n1,2,2,2,2,1,");
    assert_has(chart_file("c-1-roofline.csv"), "\n2,0.5,500000000,");
    assert_has(chart_file("c-1-roofline.csv"), "\n2,4,4e+09,");
}

Test(plot, a_stream_shows_both_gains_and_its_failure_is_a_verdict)
{
    add_record(
        "r",
        "{'type':'stream','case':'c','variant':'v','predicted_gain':2,'measured_gain':1.6,'modes':{"
        "'pinned':{'verdict':'pass','seconds':0.008},'overlapped':{'verdict':'pass','seconds':0.005},"
        "'threads':{'verdict':'fail','reason':'item 3 is off'},'graph':{'verdict':'pass','seconds':1}}}");
    const char *page = plot("r");
    assert_has(page, "<b>2×</b> predicted, <b>1.6×</b> measured");
    assert_has(page, "1 variant is wrong.");
    assert_has(page, "streamed (threads): item 3 is off");
    assert_has(chart_file("c-v-stream.csv"), "\n2,0.004,3,0,0.004,0,\"predicted\"");
}

Test(plot, a_trace_shows_its_findings_and_its_kernels)
{
    add_record(
        "r", "{'type':'trace','case':'c','variant':'v','backend':'cuda','findings':[{'text':'It allocates.',"
             "'lost_seconds':0.004}],'summary':{'work':[{'name':'k<1>','seconds':0.001,'count':80}]}}");
    assert_has(plot("r"), "<li>It allocates. <b>4.00 ms lost</b></li>");
    assert_has(chart_file("c-v-trace-work.gp"), "'k<1>'; note[1] = '1.00 ms in 80'");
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
    const char *page = plot("r");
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
    const char *page = plot("r?");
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
    assert_has(plot("r0 r1"), "merged from 2 shards");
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
    const char *page = plot("gemm/reference m=n=k=4,8 --seed 7");
    assert_has(page, "Along m=n=k");
    assert_has(page, "seed 7");
    assert_has(shell_exits(2, "cd $SCRATCH && lockstep plot gemm out/results.jsonl -o out"),
               "would overwrite");
    assert_has(shell_exits(2, "cd $SCRATCH && lockstep plot absent.c -o out"), "absent.c");
    cr_assert_eq(json_array_size(read_records(scratch_path("out/results.jsonl"), "result")), 2);
}

Test(plot, bad_input_gets_one_line_and_leaves_the_earlier_page)
{
    add_sweep("r", "G1");
    const char *page = plot("r");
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
