/* The timing mistakes of tests/faults/timing.cu: on a GPU, and as an H100 recorded them in h100.jsonl.
 * Kernels there spin for known times, so the lower bounds hold on any machine. */
#include "compare/program/trace/analysis.h"
#include "tests/trace/findings.h"

#include <math.h>

#define TRACE "lockstep trace --charts $SCRATCH/charts -o $SCRATCH/t.jsonl tests/faults/timing.cu "

static const json_t *traces;

static json_t *port(const char *variant)
{
    json_t *trace = row_where(traces, "variant", variant);
    cr_assert(trace, "%s was not traced", variant);
    return trace;
}

static void assert_loses(const char *variant, const char *kind, const char *words, double least)
{
    assert_between(assert_finds(port(variant), kind, words), "lost_seconds", least, INFINITY);
}

static void assert_timers_are_set_right(void)
{
    const json_t *timed = json_object_get(port("deceptive"), "timed"),
                 *naive = json_object_get(timed, "naive_timer");
    assert_finds(port("deceptive"), "naive-timer", "the copy waits for the kernels");
    assert_between(naive, "download_seconds", 1.5e-3, INFINITY);
    assert_between(timed, "compute_seconds", 2e-3, INFINITY);
    assert_finds(port("deceptive"), "first-call", "warm up before timing");
    assert_between(timed, "first_call_seconds", 78e-3, INFINITY);
    assert_between(timed, "seconds", 2e-3, 20e-3);
    cr_assert_null(json_object_get(timed, "escaped_seconds"));
    timed = json_object_get(port("escapes"), "timed");
    assert_between(timed, "escaped_seconds", 0.5e-3, INFINITY);
    cr_assert(row_where(json_object_get(timed, "cautions"), "kind", "escaped"));
    assert_loses("escapes", "escaped", "labour runs on stream ", 0.5e-3);
}

static void assert_losses_are_named(void)
{
    assert_loses("allocates", "allocation", "cudaFree", 1e-6);
    assert_loses("allocates", "allocation", "cudaMalloc", 1e-6);
    assert_loses("synchronises", "synchronisation", "in cudaMemcpy", 1e-6);
    assert_finds(port("synchronises"), "misattributed", "blames cudaMemcpy in stage test");
    assert_finds(port("synchronises"), "misattributed", "a wait for labour in stage iterate/relax");
    assert_loses("pageable", "pageable", "16.0 MB through pageable memory", 20e-6);
    assert_loses("fragmented", "short-launches", "200 launches", 20e-6);
    assert_loses("pauses", "gap",
                 "between labour and twice, while the host is in its own code (stage plan on", 3.5e-3);
    assert_loses("one-block", "small-grid", "with 1 block for", 250e-6);
    assert_loses("serialised", "serial-streams", "the host waits for one before it feeds the next", 450e-6);
    static const char *const faults[] = {"escaped", "allocation", "synchronisation", "pageable",
                                         "serial-streams"};
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        cr_assert(!finding_of(port("sound"), faults[i]) && !finding_of(port("overlapped"), faults[i]), "%s",
                  faults[i]);
}

static void assert_figures_are_known(void)
{
    const json_t *stages = summary_of(port("synchronises"), "stages"),
                 *memory = summary_of(port("allocates"), "memory");
    assert_between(row_where(stages, "name", "iterate"), "device_seconds", 0.99e-3, INFINITY);
    assert_between(row_where(stages, "name", "test"), "device_seconds", 0, 0.5e-3);
    assert_between(memory, "held", 198e6, 202e6);
    assert_between(memory, "peak", 298e6 + (8 << 20), 302e6 + (8 << 20));
    const json_t *kernel = row_where(summary_of(port("sound"), "work"), "name", "twice");
    cr_assert_eq(json_integer_value(json_array_get(json_object_get(kernel, "block"), 0)), 256);
    assert_between(kernel, "registers", 4, 32);
    assert_between(kernel, "occupancy", 1, 1);
}

Test(trace_recorded, each_mistake_is_found)
{
    traces = read_records("tests/trace/h100.jsonl", "trace");
    for (size_t i = 0; i < json_array_size(traces); i++)
        ASSERT_OK(trace_analyse(json_array_get(traces, i)));
    assert_timers_are_set_right();
    assert_losses_are_named();
    assert_figures_are_known();
    assert_finds(port("sound"), "pinning",
                 "906 us if that is pageable and 174 us if it is pinned: pinning gains 5.2 times");
    assert_finds(port("pageable"), "pageable", "would take 294 us");
    cr_assert_null(finding_of(port("sound"), "naive-timer"));
    cr_assert_null(finding_of(port("sound"), "first-call"));
}

Test(gpu_trace, each_mistake_is_found)
{
    need_gpu();
    shell_exits(0, TRACE "twice/deceptive twice/escapes");
    traces = read_records(scratch_path("t.jsonl"), "trace");
    assert_timers_are_set_right();
    shell_exits(0, TRACE "'twice/[afops]*' twice/replayed --trace-only");
    traces = read_records(scratch_path("t.jsonl"), "trace");
    assert_losses_are_named();
    assert_figures_are_known();
    cr_assert_eq(json_integer_value(summary_of(port("replayed"), "launches")), 200);
    assert_between(row_where(summary_of(port("replayed"), "stages"), "name", "replay"), "device_seconds",
                   20e-6, INFINITY);
    cr_assert_null(finding_of(port("replayed"), "short-launches"));
}

Test(trace_recorded, it_is_printed_drawn_and_exported_with_names_as_text)
{
    need_command("gnuplot");
    write_scratch("rename.sed", "s/\"labour\"/\"a\\\\\"`touch made`,'\\\\u001b[2J<b>\"/g\n"
                                "s/\"case\":\"twice\"/\"case\":\"..\\/`touch made`'\"/\n");
    const char *output =
        shell_exits(0, "grep -F '\"variant\":\"synchronises\"' tests/trace/h100.jsonl >$SCRATCH/one; "
                       "cd $SCRATCH; sed 's/^{/{\"again\":1,/' one | cat one - | sed -f rename.sed >t.jsonl; "
                       "lockstep trace t.jsonl");
    assert_has(output, "iterate/relax: a\"`touch made`,'?[2J<b>");
    assert_has(output, "grid 1024, block 256, 16 registers, occupancy 100%");
    assert_has(output, "GPU memory peaks at 208 MB: 8.39 MB of buffers, 200 MB held between calls");
    cr_assert_str_eq(
        shell_exits(0, "cd $SCRATCH; find . -name made -o -name '*.png' -size +4 | LC_ALL=C sort"),
        "./lockstep-trace/____touch_made__-synchronises-2.png\n"
        "./lockstep-trace/____touch_made__-synchronises.png\n");
    json_t *chrome =
        json_load_file(scratch_path("lockstep-trace/____touch_made__-synchronises.json"), 0, NULL);
    const json_t *marks = json_object_get(chrome, "traceEvents");
    assert_between(row_where(marks, "cat", "kernel"), "dur", 1000, 1002);
    cr_assert(row_where(marks, "name", "set-up") && row_where(marks, "ph", "f") &&
              row_where(marks, "ph", "C"));
    json_decref(chrome);
}

Test(trace_recorded, without_gnuplot_the_rest_is_still_written)
{
    const char *output = shell_exits(0, "head -1 tests/trace/h100.jsonl >$SCRATCH/t.jsonl; cd $SCRATCH; "
                                        "PATH=$BUILD lockstep trace t.jsonl && ls lockstep-trace");
    assert_has(output, "gnuplot is not installed");
    assert_has(output, "twice-sound.csv\ntwice-sound.gp\ntwice-sound.json\n");
}
