#include "compare/worker/probe/probe.h"

#include "compare/program/report/probe_table.h"
#include "tests/trace/findings.h"

#include <stdlib.h>

/* A cache of its own, so that no other test's sweeps meet these ceilings. */
#define ALONE "export LOCKSTEP_CACHE=$SCRATCH/cache OMP_NUM_THREADS=2; "
#define SWEEP "lockstep sweep tests/faults/timing.c twice/sound n=2048 -o $SCRATCH/s.jsonl "

static const json_t *first_record(const char *name, const char *type)
{
    return json_array_get(read_records(scratch_path(name), type), 0);
}

static const json_t *swept(const char *variant)
{
    return row_where(read_records(scratch_path("s.jsonl"), "result"), "variant", variant);
}

Test(probe, later_sweeps_are_set_under_its_roofline)
{
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    assert_lacks(shell_exits(0, ALONE SWEEP), "roof");
    assert_has(shell_exits(0, ALONE "lockstep probe -o $SCRATCH/p.jsonl"), "The GPU is skipped");
    const json_t *probe = first_record("p.jsonl", "probe"), *limits = json_object_get(probe, "ceilings");
    const json_t *host = json_object_get(limits, "host"), *flops = json_object_get(host, "flops");
    cr_assert_eq(json_array_size(json_object_get(probe, "host")), 2);
    assert_between(host, "bandwidth", 1e8,
                   1e12); /* a loop that was optimised away would be far above these */
    assert_between(flops, "f32", 1e8, 1e12);
    assert_between(flops, "f64", 1e8, 1e12);

    assert_has(shell_exits(0, ALONE SWEEP), "% of the memory roof");
    cr_assert(field_is(json_object_get(first_record("s.jsonl", "run"), "ceilings"), "date",
                       get_text(limits, "date")));
    double share = 8 * 2048 / get_number(swept("sound"), "seconds") / get_number(host, "bandwidth");
    assert_between(json_object_get(swept("sound"), "roofline"), "share", 0.999 * share, 1.001 * share);
    cr_assert(field_is(swept("sound"), "cache", "cold"));
    assert_lacks(shell_exits(0, ALONE "OMP_NUM_THREADS=1 " SWEEP), "roof");

    /* A slower memory than any cache, whatever this machine has. */
    const char *output = shell_exits(
        0, ALONE "sed -i 's/\"bandwidth\": [^,]*/\"bandwidth\": 1e6/' $LOCKSTEP_CACHE/*.ceilings; " SWEEP
                 "--warm");
    assert_has(output, "is above the memory's measured 1.00 MB/s: the data stays in the cache");
    assert_lacks(shell_exits(0, ALONE "sed -i 3,99d $LOCKSTEP_CACHE/*.ceilings; " SWEEP), "roof");
}

Test(probe, bad_usage)
{
    assert_has(shell_exits(2, "lockstep probe gemm"), "options only");
    shell_exits(3, "CUDA_VISIBLE_DEVICES= lockstep probe --require-gpu");
}

Test(probe, fewer_gpus_are_taken_from_those_that_are_visible)
{
    cr_assert_str_eq(until_the_end(first_gpus(NULL, 3)), "0,1,2");
    cr_assert_str_eq(until_the_end(first_gpus("5,GPU-ab,2", 2)), "5,GPU-ab");
    cr_assert_str_eq(until_the_end(first_gpus("5", 2)), "5");
}

static const char *printed(double together)
{
    json_t *probe =
        json_pack("{s[{si sf}{si sf}{si sf}] s{s[{sf}{sf}] s{sf} s[{si sf}{si sf}]}}", "host", "threads", 1,
                  "read", 1e10, "threads", 4, "read", 3.9e10, "threads", 8, "read", 4e10, "cuda", "links",
                  "upload", 5e10, "upload", 5e10, "all_links", "upload", together, "launches", "threads", 1,
                  "stream_seconds", 4e-6, "threads", 8, "stream_seconds", 16e-6);
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    print_probe(out, &(machine){0}, probe);
    fclose(out);
    json_decref(probe);
    return until_the_end(text);
}

Test(probe, it_says_where_scaling_stops)
{
    assert_has(printed(5.5e10), "stops scaling at 4 threads, with 39.0 GB/s");
    assert_has(printed(5.5e10), "8 threads together launch 2.0 times as fast as one, so");
    assert_has(printed(5.5e10), "55% of the 100 GB/s that they reach one by one: they share a link");
    assert_lacks(printed(9.8e10), "share a link");
}

Test(gpu_probe, its_figures_agree_with_the_hardware_and_flag_a_cached_loop)
{
    need_gpu();
    shell_exits(0, ALONE "lockstep probe -o $SCRATCH/p.jsonl");
    const json_t *gpu = json_object_get(first_record("p.jsonl", "run"), "gpu"),
                 *probe = first_record("p.jsonl", "probe");
    const json_t *place = json_object_get(json_object_get(probe, "ceilings"), "cuda"),
                 *cuda = json_object_get(probe, "cuda");
    double bus = get_number(gpu, "memory_clock_mhz") * 2e6 * get_number(gpu, "bus_bits") / 8;
    double lane = get_number(gpu, "clock_mhz") * 2e6 * get_number(gpu, "sms");
    assert_between(place, "bandwidth", 0.3 * bus, 1.02 * bus);
    assert_between(json_object_get(place, "flops"), "f32", 20 * lane, 1.3 * 128 * lane);
    /* Four bytes to a lane without tensor cores, and at most 8192 multiply-adds a clock with them. */
    assert_between(json_object_get(cuda, "integer_products"), "i8", 64 * lane, 2 * 8192 * lane);
    cr_assert_eq(json_array_size(json_object_get(cuda, "transfers")), 9);
    cr_assert_eq(json_array_size(json_object_get(cuda, "links")), (size_t)get_integer(gpu, "count"));
    assert_between(json_array_get(json_object_get(cuda, "visible"), 0), "stream_seconds", 1e-7, 1e-3);

    shell_exits(
        0,
        ALONE "lockstep sweep tests/faults/timing.cu twice/sound n=%lld passes=64 --warm -o $SCRATCH/s.jsonl",
        (long long)get_integer(gpu, "l2_bytes") / 32);
    cr_assert(row_where(json_object_get(swept("sound"), "cautions"), "kind", "above-ceiling"));
}
