/* The analysis on small traces whose answers can be worked out on paper. Times here are in microseconds. */
#include "compare/program/trace/analysis.h"

#include "tests/trace/findings.h"

#include <math.h>

enum { MAIN = 100, GIVEN = 13 };

static json_t *trace;
static int next_id = 1;

static void begin(void)
{
    trace = json_pack("{ss ss ss}", "case", "c", "variant", "v", "backend", "cuda");
}

static void finish(void)
{
    json_decref(trace);
}

TestSuite(trace_analysis, .init = begin, .fini = finish);

/* Each goes to the front of the list, since CUPTI promises no order. */
static json_t *span(const char *kind, const char *name, json_int_t start, json_int_t end)
{
    json_t *e = json_pack("{ss ss sI sI si}", "kind", kind, "name", name, "start_ns", 1000 * start, "end_ns",
                          1000 * end, "thread", MAIN);
    json_array_insert_new(list_at(trace, "events"), 0, e);
    return e;
}

static json_t *api(const char *name, int start, int end)
{
    json_t *e = span("api", name, start, end);
    put(e, "id", json_integer(next_id++));
    return e;
}

/* Queued by the last API call. */
static json_t *work(const char *kind, const char *name, int stream, int start, int end)
{
    json_t *e = span(kind, name, start, end);
    json_object_del(e, "thread");
    json_object_update_new(e, json_pack("{si si}", "id", next_id - 1, "stream", stream));
    return e;
}

static json_t *launch(const char *name, int at, int stream, int start, int end)
{
    api("cudaLaunchKernel", at, at + 1);
    return work("kernel", name, stream, start, end);
}

/* The callback returns, and the engine's marker runs once the given stream is free. */
static void analyse(json_int_t returned, int joined)
{
    launch("lockstep_hold", (int)returned + 1, GIVEN, joined, joined + 1);
    api("cudaDeviceSynchronize", (int)returned + 2, 100000);
    put(span("phase", "call", 0, 100000), "returned_after_ns", json_integer(1000 * returned));
    ASSERT_OK(trace_analyse(trace));
}

static void assert_us(const json_t *object, const char *key, double microseconds)
{
    assert_between(object, key, microseconds * 1e-6 - 1e-12, microseconds * 1e-6 + 1e-12);
}

static const json_t *stage(const char *name)
{
    return row_where(summary_of(trace, "stages"), "name", name);
}

Test(trace_analysis, stages_are_charged_with_what_they_queued_however_late_it_runs)
{
    span("stage", "a", 0, 10);
    span("stage", "inner", 4, 8);
    span("stage", "b", 10, 20);
    launch("f", 1, GIVEN, 5, 105);
    launch("g", 5, GIVEN, 105, 405);
    put(api("cudaLaunchKernel", 11, 12), "thread", json_integer(MAIN + 1));
    work("kernel", "f", GIVEN, 405, 455);
    analyse(20, 456);
    assert_us(stage("a"), "device_seconds", 400);
    assert_us(stage("a"), "host_seconds", 10);
    assert_us(stage("a/inner"), "device_seconds", 300);
    assert_us(stage("b"), "device_seconds", 50);
    const json_t *summary = json_object_get(trace, "summary");
    assert_us(summary, "seconds", 455);
    assert_us(summary, "busy_seconds", 450);
    cr_assert_eq(get_integer(summary, "launches"), 3);
    cr_assert_str_eq(get_text(json_array_get(summary_of(trace, "work"), 0), "name"), "g");
    cr_assert_null(row_where(summary_of(trace, "calls"), "name", "cudaDeviceSynchronize"));
    cr_assert_eq(json_array_size(json_object_get(trace, "findings")), 0);
}

Test(trace_analysis, a_graph_is_one_call_with_many_kernels_and_a_driver_call_within_it_is_not_counted_again)
{
    span("stage", "replay", 0, 10);
    api("cudaGraphLaunch", 1, 9);
    put(span("api", "cuGraphLaunch", 2, 8), "id", json_integer(next_id - 1));
    work("kernel", "f", GIVEN, 10, 110);
    work("kernel", "f", GIVEN + 1, 60, 160);
    analyse(10, 161);
    assert_us(stage("replay"), "device_seconds", 200);
    assert_us(json_object_get(trace, "summary"), "busy_seconds", 150);
    cr_assert_eq(json_array_size(summary_of(trace, "calls")), 1);
    cr_assert_null(finding_of(trace, "escaped"));
}

Test(trace_analysis, findings_come_in_order_of_time_lost)
{
    launch("f", 0, GIVEN, 2, 102);
    api("cudaFree", 2, 402);
    launch("g", 402, GIVEN, 404, 504);
    span("stage", "think", 404, 4504);
    launch("h", 4504, GIVEN, 4506, 4606);
    launch("stray", 4506, 21, 4510, 5607);
    analyse(4508, 4607);
    const json_t *findings = json_object_get(trace, "findings");
    cr_assert_eq(assert_finds(trace, "gap",
                              "4.00 ms between g and h, while the host is in its own code (stage think)"),
                 json_array_get(findings, 0));
    cr_assert_eq(assert_finds(trace, "escaped", "stray runs on stream 21"), json_array_get(findings, 1));
    cr_assert_eq(assert_finds(trace, "allocation", "400 us in cudaFree"), json_array_get(findings, 2));
    assert_us(finding_of(trace, "escaped"), "lost_seconds", 1000);
    assert_us(finding_of(trace, "allocation"), "lost_seconds", 300);
    cr_assert_eq(json_array_size(findings), 3);
}

Test(trace_analysis, a_gap_that_the_tracer_made_is_not_the_variants)
{
    launch("f", 0, GIVEN, 2, 12);
    span("overhead", "the tracer", 5, 700);
    launch("g", 701, GIVEN, 703, 713);
    analyse(704, 714);
    cr_assert(field_is(json_array_get(summary_of(trace, "gaps"), 0), "call", "the tracer"));
    cr_assert_null(finding_of(trace, "gap"));
}

Test(trace_analysis, a_pageable_copy_is_set_against_the_probed_rate)
{
    put(trace, "ceilings", json_pack("{s{sf}}", "cuda", "upload", 40e9));
    api("cudaMemcpyAsync", 0, 1000);
    json_object_update_new(work("copy", "upload", GIVEN, 0, 1000),
                           json_pack("{si sb}", "bytes", 4000000, "pageable", 1));
    analyse(1001, 1003);
    assert_us(assert_finds(trace, "pageable", "4.00 GB/s; pinned memory (cudaMallocHost) would take 100 us"),
              "lost_seconds", 900);
    cr_assert_null(finding_of(trace, "misattributed"), "it waits for nothing but its own copy");
}

Test(trace_analysis, pinned_copies_and_small_uploads_hold_nothing_up)
{
    api("cudaMemcpyAsync", 0, 3);
    json_object_update_new(work("copy", "upload", GIVEN, 3, 5),
                           json_pack("{si sb}", "bytes", 64, "pageable", 1));
    api("cudaMemcpyAsync", 3, 6);
    put(work("copy", "download", GIVEN, 6, 1000), "bytes", json_integer(40000000));
    analyse(7, 1001);
    cr_assert_eq(json_array_size(json_object_get(trace, "findings")), 0);
}

static void allocate(const char *where, int at, int bytes)
{
    api(bytes > 0 ? "cudaMalloc" : "cudaFree", at, at + 1);
    json_object_update_new(span("memory", where, at, at),
                           json_pack("{si si}", "id", next_id - 1, "bytes", bytes));
}

Test(trace_analysis, the_peak_may_come_in_set_up)
{
    put(trace, "memory", json_pack("{si si}", "buffers", 7, "driver", 130));
    span("phase", "set-up", -100, -50);
    allocate("device", -90, 100);
    allocate("device", -80, 900);
    allocate("pinned", -75, 5000);
    allocate("device", -70, -900);
    span("phase", "first call", -40, -10);
    allocate("device", -30, 20);
    allocate("device", 1, 300);
    allocate("device", 3, -300);
    analyse(10, 12);
    const json_t *memory = summary_of(trace, "memory");
    assert_between(memory, "peak", 1007, 1007);
    assert_between(memory, "held", 120, 120);
    assert_between(memory, "driver", 10, 10);
    assert_between(memory, "pinned", 5000, 5000);
}

Test(trace_analysis, busy_time_agrees_with_counting_each_microsecond)
{
    bool busy[3000] = {0};
    for (unsigned i = 0, bits = 1; i < 200; i++) {
        bits = bits * 1664525 + 1013904223;
        int start = (int)(bits >> 8) % 2900, length = (int)(bits >> 27);
        launch("f", 0, GIVEN + (int)i % 3, start, start + length);
        for (int at = start; at < start + length; at++)
            busy[at] = true;
    }
    analyse(5, 3000);
    timeline t;
    cr_assert(timeline_open(&t, trace, "call"));
    for (int from = 0; from < 3000; from += 37)
        for (int to = from, counted = 0; to < 3000; counted += busy[to++])
            cr_assert_eq(busy_within(&t, 1000L * from, 1000L * to), 1000L * counted);
    timeline_close(&t);
}

Test(trace_analysis, damaged_events_are_passed_over)
{
    ASSERT_FAILS(trace_analyse(trace), LKS_ERROR_ARGUMENT, "holds no call");
    launch("backwards", 1, GIVEN, 50, 40);
    put(launch("endless", 2, GIVEN, 50, 60), "end_ns", json_integer(INT64_MAX));
    put(launch("ancient", 3, GIVEN, 50, 60), "start_ns", json_integer(INT64_MIN));
    span("of a later version", "x", 1, 2);
    push(list_at(trace, "events"), json_string("no event"));
    for (int depth = 0; depth < 100; depth++)
        span("stage", "deep", 0, 9);
    launch("f", 4, GIVEN, 10, 20);
    analyse(10, 21);
    cr_assert_eq(json_array_size(summary_of(trace, "work")), 1);
    assert_us(stage("deep"), "device_seconds", 10);
}
