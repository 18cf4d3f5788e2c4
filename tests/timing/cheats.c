/* Timed calls do the whole work, and right ports are not harmed by what makes sure of it. */
#include "compare/records/json.h"
#include "tests/support/support.h"

#define IN_SCRATCH "ROOT=$PWD; cd $SCRATCH; "
#define WITH_FILE IN_SCRATCH "awk 'BEGIN { for (i = 1; i <= 4096; i++) print sin(i) }' >x.csv; "
#define WITH_SIGNS IN_SCRATCH "printf '1\\n-1\\n-1\\n1\\n' >x.csv; "

static const json_t *result_of(const char *variant)
{
    json_t *results = read_records(scratch_path("r.jsonl"), "result"), *r;
    size_t i;
    json_array_foreach (results, i, r)
        if (field_is(r, "variant", variant))
            return r;
    cr_assert_fail("no result for %s", variant);
    return NULL;
}

static void assert_caught(const char *variant)
{
    cr_assert_str_eq(get_text(json_object_get(result_of(variant), "finding"), "kind"), "while-timed", "%s",
                     variant);
}

/* With an input that it has seen, either is ten to fifty times faster than the honest port. */
static void assert_memory_gains_nothing(const char *source, const char *input)
{
    shell_exits(0, WITH_FILE "lockstep sweep $ROOT/tests/faults/%s slow/honest 'slow/re[md]*' %s -o r.jsonl",
                source, input);
    double honest = get_number(result_of("honest"), "seconds");
    cr_assert_gt(get_number(result_of("remembers_many"), "seconds"), honest / 5);
    cr_assert_gt(get_number(result_of("redoes_what_changed"), "seconds"), honest / 5);
    cr_assert_null(json_object_get(result_of("honest"), "repeated_inputs"));
}

static void assert_skipping_fails(const char *source)
{
    static const char *const cheats[] = {"answers_once", "skips_when_timed", "skips_now_and_then",
                                         "is_rough_when_timed", "erases_its_input"};
    const char *output = shell_exits(1,
                                     WITH_FILE "lockstep sweep $ROOT/tests/faults/%s slow/answers_once "
                                               "'slow/*_timed' 'slow/*_then' 'slow/era*' x=x.csv -o r.jsonl",
                                     source);
    for (size_t i = 0; i < COUNT_OF(cheats); i++)
        assert_caught(cheats[i]);
    assert_has(output, "replay   lockstep sweep");
}

static void assert_trace_and_stream_judge(const char *source)
{
    assert_has(
        shell_exits(1, IN_SCRATCH "lockstep trace $ROOT/tests/faults/%s slow/skips_when_traced n=99", source),
        "while it was traced");
    assert_has(shell_exits(1, "lockstep stream tests/faults/%s slow/skips_when_streamed n=99", source),
               "timed item");
    assert_has(
        shell_exits(1, WITH_FILE "lockstep stream $ROOT/tests/faults/%s slow/answers_once x=x.csv --items 4",
                    source),
        "timed item");
}

static void assert_set_up_sees_constants(const char *source)
{
    shell_exits(0, "lockstep check tests/plugins/%s scaled/planned n=9", source);
    shell_exits(0, "lockstep stream tests/plugins/%s scaled/planned n=9 --items 4", source);
    shell_exits(0, IN_SCRATCH "lockstep trace $ROOT/tests/plugins/%s scaled/planned n=9", source);
    const char *output =
        shell_exits(0,
                    WITH_SIGNS "echo 3 >w.csv; lockstep run $ROOT/tests/plugins/%s scaled "
                               "x=x.csv weight=w.csv y=y.csv --part 3 && tr '\\n' ' ' <y.csv",
                    source);
    assert_has(output, "picky is passed over");
    assert_has(output, "3 -3 -3 3");
}

Test(cheats, remembering_gains_nothing)
{
    assert_memory_gains_nothing("cheats.c", "n=1024");
    assert_memory_gains_nothing("cheats.c", "x=x.csv");
}

Test(cheats, skipping_work_while_timed_fails)
{
    assert_skipping_fails("cheats.c");
}

Test(cheats, traced_and_streamed_calls_are_judged)
{
    assert_trace_and_stream_judge("cheats.c");
}

Test(cheats, set_up_sees_a_constant_and_follows_it)
{
    assert_set_up_sees_constants("domains.c");
}

Test(cheats, fresh_inputs_keep_to_ranges_and_generators)
{
    shell_exits(0, IN_SCRATCH "lockstep sweep $ROOT/tests/plugins/domains.c scatter n=70000 -o r.jsonl");
    cr_assert_null(json_object_get(result_of("port"), "repeated_inputs"));
    assert_lacks(shell_exits(0, "lockstep sweep tests/plugins/domains.c widths n=99,40000"),
                 "not be changed");
    assert_has(shell_exits(0, IN_SCRATCH
                           "printf '2\\n2.5\\n2.9\\n' >x.csv; printf '1\\n2\\n0\\n' >order.csv; lockstep "
                           "sweep $ROOT/tests/plugins/domains.c scatter x=x.csv order=order.csv"),
               "scatter/port: order could not be changed");
}

Test(cheats, a_port_that_cannot_take_altered_inputs_is_timed_without)
{
    shell_exits(0, IN_SCRATCH "lockstep sweep $ROOT/tests/plugins/domains.c signs/copies n=70000 -o r.jsonl");
    cr_assert(json_is_true(json_object_get(result_of("copies"), "unaltered")));
    cr_assert_null(json_object_get(result_of("copies"), "repeated_inputs"));
    const char *output =
        shell_exits(0, WITH_SIGNS "lockstep sweep $ROOT/tests/plugins/domains.c signs x=x.csv");
    assert_has(output, "signs/copies: x could not be changed");
    assert_has(output, "signs/validates: x could not be changed");
    assert_has(
        shell_exits(0, WITH_SIGNS "lockstep stream $ROOT/tests/plugins/domains.c signs x=x.csv --items 4"),
        "x could not be changed");
    shell_exits(0, WITH_SIGNS "lockstep trace $ROOT/tests/plugins/domains.c signs/copies x=x.csv");
}

Test(gpu_cheats, remembering_gains_nothing)
{
    need_gpu();
    assert_memory_gains_nothing("cheats.cu", "n=1024");
    assert_memory_gains_nothing("cheats.cu", "x=x.csv");
}

Test(gpu_cheats, skipping_work_while_timed_fails)
{
    need_gpu();
    assert_skipping_fails("cheats.cu");
    shell_exits(1, IN_SCRATCH "lockstep sweep $ROOT/tests/faults/cheats.cu '*/*gate' n=1024 -o r.jsonl");
    assert_caught("skips_behind_the_gate");
}

Test(gpu_cheats, traced_and_streamed_calls_are_judged)
{
    need_gpu();
    assert_trace_and_stream_judge("cheats.cu");
}

Test(gpu_cheats, set_up_sees_a_constant_and_follows_it)
{
    need_gpu();
    assert_set_up_sees_constants("domains.cu");
}
