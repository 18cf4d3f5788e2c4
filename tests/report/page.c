/* What the page and its charts say of each kind of result. */
#include "tests/support/results.h"

Test(plotted, a_sweep_gives_speed_ups_by_wall_time_and_both_crossovers)
{
    add_sweep("r", "G1");
    const char *page = plot_page("r");
    assert_has(page, "2 variants pass.");
    assert_has(page, "wins from n=64<span class=\"faint\">; 205× at 4096");
    assert_has(page, "wins from n=1024<span class=\"faint\">; 4.06× at 4096");
    assert_has(chart_file("c-1-speed-up.csv"), "\n1,16,0.8,0.8,0.8,0,\"fast\",\"n=16\"\n1,64,3.2,3.2,3.2,1,");
    assert_has(chart_file("c-1-time.csv"), "\n1,4,4e-06,3.9968e-06,4.0032e-06,0,\"reference\"");
    assert_has(chart_file("c-1-throughput.csv"), "\n2,4,400000000,");
    assert_has(chart_file("c-1-error.csv"), "\n2,4096,0.25,");
    assert_has(chart_file("c-1-speed-against-error.csv"), "\n2,1e-05,4.096e+11,");
}

Test(plotted, a_win_that_is_lost_again_is_no_crossover)
{
    static const double seconds[] = {1e-4, 2e-3, 1e-4, 1e-4};
    add_run("r", "G1", "");
    for (int n = 1; n <= 4; n++) {
        add_time("r", "reference", n, 1e-3, "");
        add_time("r", "fast", n, seconds[n - 1], "");
    }
    assert_has(plot_page("r"),
               "wins from n=3<span class=\"faint\">; 9.09× at 4</span></td><td>loses at every size");
}

Test(plotted, a_variant_that_fails_a_check_has_its_finding_and_no_speed_up)
{
    add_sweep("sweep", "G1");
    add_run("check", "G1", "");
    add_result("check", "fast", 33, "fail", ",'reason':'z[32] is 0'");
    add_record("check",
               "{'type':'diagnosis','run_id':'check','case':'c','variant':'fast','params':{'n':1},"
               "'finding':{'what':'z[0] is 0','cause':'the tail is lost'},'replay':'lockstep check c n=1'}");
    const char *page = plot_page("check sweep");
    assert_has(page, "1 variant is wrong. 1 passes.");
    assert_has(page, "fast is wrong on 1 of 7 problems");
    assert_has(page, "the tail is lost");
    assert_has(page, "<code>lockstep check c n=1</code>");
    assert_lacks(page, "×</td>");
    assert_lacks(page, "data-name=\"error\">25%");
    shell_exits(1, "ls $SCRATCH/out/charts | grep speed-up");
}

Test(plotted, skips_are_explained_and_never_pass)
{
    add_record("r", "{'type':'run','run_id':'r','gpu':null,'no_gpu':'no driver was found'}");
    add_result("r", "fast", 4, "skip", ",'reason':'no GPU'");
    assert_has(plot_page("r"), "Nothing was checked. 1 was skipped.");
    add_time("r", "reference", 4, 1e-3, "");
    const char *page = plot_page("r");
    assert_has(page, "1 variant passes. 1 was skipped.");
    assert_has(page, "The CUDA variants were skipped (no driver was found).");
}

Test(plotted, files_overlay_and_each_keeps_its_own_reference)
{
    add_sweep("old.jsonl", "G1");
    add_run("new.jsonl", "G1", "");
    add_time("new.jsonl", "reference", 4, 1e-3, "");
    add_time("new.jsonl", "fast", 4, 1e-5, "");
    plot_page("old.jsonl new.jsonl");
    assert_has(chart_file("c-1-speed-up.csv"), ",4,0.2,0.2,0.2,0,\"fast (old)\"");
    assert_has(chart_file("c-1-speed-up.csv"), ",4,50,50,50,1,\"fast (new)\"");
    add_sweep("other", "G2");
    shell_exits(0, "cd $SCRATCH && cat old.jsonl other >both");
    assert_has(plot_page("both"), "fast (G2)");
}

Test(plotted, tuning_names_the_fastest_value_that_never_fails)
{
    add_run("r", "G1", "");
    for (int n = 1; n <= 2; n++)
        for (int block = 32; block <= 128; block *= 2)
            add_record("r",
                       "{'type':'result','run_id':'r','case':'c','variant':'v','params':{'n':%d,'block':%d},"
                       "'tuning':{'block':%d},'axis':['n'],'verdict':'%s','seconds':%g}",
                       n, block, block, n == 1 && block == 128 ? "fail" : "pass", 1.0 / block);
    plot_page("r");
    assert_has(chart_file("c-1-tuning.gp"), "v: the fastest that passes is block=64");
    assert_has(chart_file("c-1-time.csv"), "\n1,2,0.015625,");
}

Test(plotted, single_problems_share_charts_and_show_the_naive_timer)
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
    assert_has(plot_page("r"), "Single problems <span class=\"params\">n=8<");
    assert_has(chart_file("c-1-time.gp"), "'type=f64'");
    assert_has(chart_file("c-1-naive-timer.gp"), "'7.00 ms + 50.0 us'");
    assert_has(chart_file("c-1-naive-timer.gp"), "'38.0 us + 7.01 ms'");
    assert_has(chart_file("c-1-first-call.gp"), "'78.0 ms; 7.00 ms'");
    assert_has(chart_file("c-1-phases.csv"), ",0.0001,0.0071,0,\"compute\"");
}

Test(plotted, a_product_of_parameters_gives_a_sweep_each_and_says_which_are_not_drawn)
{
    add_run("r", "G1", "");
    for (int i = 0; i < 28; i++)
        add_record(
            "r",
            "{'type':'result','run_id':'r','case':'c','variant':'v','params':{'n':%d,'m':%d},'axis':['n'],"
            "'verdict':'pass','seconds':%d}",
            1 + i / 14, i % 14, 1 + i);
    assert_has(plot_page("r"), "The other 2 of this case's sweeps have tables only");
    plot_page("r --all-charts");
    assert_has(chart_file("c-14-time.csv"), "\n1,1,14,14,14,0,\"v\",\"n=1 m=13\"\n1,2,28,");
}

Test(plotted, a_roofline_has_its_ridge_and_a_result_above_it_is_flagged)
{
    add_run("r", "G1", ",'ceilings':{'cuda':{'bandwidth':1e9,'flops':{'f32':4e9}}}");
    add_time("r", "fast", 1, 2e-6, ",'flops':1000,'roofline':{'bandwidth':1e9,'flops':4e9,'share':0.5}");
    add_time("r", "fast", 2, 1e-6,
             ",'flops':2000,'roofline':{'bandwidth':1e9,'flops':4e9,'share':2},"
             "'cautions':[{'kind':'above-ceiling','text':'the data stays in the cache'}]");
    const char *page = plot_page("r");
    assert_has(page, "fast at n=2: the data stays in the cache.");
    assert_has(page, "<dt>GPU ceilings</dt><dd>memory 1.00 GB/s, f32 4.00 GFLOP/s");
    assert_has(chart_file("c-1-roofline-share.csv"), "\n1,1,0.5,0.5,0.5,0,\"fast\",\"n=1\"\n1,2,2,2,2,1,");
    assert_has(chart_file("c-1-roofline.csv"), "\n2,0.5,500000000,");
    assert_has(chart_file("c-1-roofline.csv"), "\n2,4,4e+09,");
}

Test(plotted, a_probe_gives_ceilings_to_its_own_machine_only)
{
    add_sweep("here", "G1");
    add_sweep("there", "G2");
    add_run("probe", "G1", "");
    add_record(
        "probe",
        "{'type':'probe','run_id':'probe','ceilings':{'cuda':{'bandwidth':2e11,'flops':{'f32':1e12}}}}");
    assert_has(plot_page("here there probe"),
               "fast (here) at n=4096: 410 GB/s is above the memory&#39;s measured 200 GB/s");
    assert_has(chart_file("c-1-roofline-share.csv"), "\n1,1024,0.512,");
    assert_lacks(chart_file("c-1-roofline-share.csv"), "there");
}

Test(plotted, a_stream_shows_both_gains_and_its_failure_is_a_verdict)
{
    add_record(
        "r",
        "{'type':'stream','case':'c','variant':'v','predicted_gain':2,'measured_gain':1.6,'modes':{"
        "'pinned':{'verdict':'pass','seconds':0.008},'overlapped':{'verdict':'pass','seconds':0.005},"
        "'threads':{'verdict':'fail','reason':'item 3 is off'},'graph':{'verdict':'pass','seconds':1}}}");
    const char *page = plot_page("r");
    assert_has(page, "<b>2×</b> predicted, <b>1.6×</b> measured");
    assert_has(page, "1 variant is wrong.");
    assert_has(page, "streamed (threads): item 3 is off");
    assert_has(chart_file("c-v-stream.csv"), "\n2,0.004,3,0,0.004,0,\"predicted\"");
}

Test(plotted, a_trace_with_events_alone_is_analysed)
{
    shell_exits(0, "grep '\"variant\":\"allocates\"' tests/trace/h100.jsonl >$SCRATCH/r");
    const char *page = plot_page("r");
    assert_has(page, "cudaMalloc");
    assert_lacks(page, "nothing amiss");
    assert_has(page, "the timeline of one call");
    need_command("gnuplot");
    assert_has(chart_file("twice-allocates-timeline.svg"), "CUDA calls");
}

Test(plotted, a_trace_shows_its_findings_and_its_kernels)
{
    add_record(
        "r", "{'type':'trace','case':'c','variant':'v','backend':'cuda','findings':[{'text':'It allocates.',"
             "'lost_seconds':0.004}],'summary':{'work':[{'name':'k<1>','seconds':0.001,'count':80}]}}");
    assert_has(plot_page("r"), "<li>It allocates. (<b>4.00 ms lost</b>)</li>");
    assert_has(chart_file("c-v-trace-work.gp"), "'k<1>'; note[1] = '1.00 ms in 80'");
}

Test(plotted, a_long_sweep_is_thinned_and_keeps_its_outlier_and_every_figure)
{
    add_run("r", "G1", "");
    for (int n = 1; n <= 2500; n++)
        add_time("r", "fast", n, n == 2222 ? 1 : 1e-3, "");
    assert_has(plot_page("r"), "<td>n=2223</td>");
    assert_has(chart_file("c-1-time.csv"), "\n1,2,0.001,");
    assert_has(chart_file("c-1-time.csv"), "\n1,2222,1,");
    assert_lacks(chart_file("c-1-time.csv"), "\n1,2223,");
    assert_has(chart_file("c-1-time.gp"), "only the extremes are drawn");
}
