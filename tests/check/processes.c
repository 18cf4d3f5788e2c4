/* What the judge's own process is for: no port can reach it, variants share its answers, and several judges
 * work side by side. */
#include "tests/support/support.h"

#define SHARING "lockstep check tests/plugins/sharing.c --seed 1 "

static const char *text_at(const json_t *record, const char *key)
{
    return or_empty(json_string_value(json_object_get(record, key)));
}

Test(processes, a_port_cannot_move_the_expected_answer)
{
    shell_exits(1, "lockstep check tests/faults/shared_state.c '*/wrong' '*/right' n=33 -o $SCRATCH/r.jsonl");
    json_t *results = read_records(scratch_path("r.jsonl"), "result"), *r;
    cr_assert_eq(json_array_size(results), 6);
    size_t i;
    json_array_foreach (results, i, r)
        cr_assert_str_eq(text_at(r, "verdict"), text_is(text_at(r, "variant"), "wrong") ? "fail" : "pass",
                         "%s/%s: %s", text_at(r, "case"), text_at(r, "variant"), text_at(r, "reason"));
}

/* A line for each call of the reference. */
static const char *calls_for(const char *variants, const char *log)
{
    shell_exits(0, "CALLS=$SCRATCH/%s " SHARING "%s n=7,33", log, variants);
    return shell_exits(0, "cut -d' ' -f1,2 $SCRATCH/%s", log);
}

Test(processes, more_variants_cost_no_more_calls_of_the_reference)
{
    const char *for_one = calls_for("logged/port_1", "one");
    assert_has(for_one, "n=7 ");
    assert_has(for_one, "n=33 ");
    cr_assert_str_eq(calls_for("logged/port_1 logged/port_2 logged/port_3", "three"), for_one);
}

/* Every record after the run's own, less what names the run. */
static const char *records_in(const char *file)
{
    return shell_exits(0, "sed -E '1d; s/\"run_id\":\"[0-9a-f]+\",//' $SCRATCH/%s", file);
}

/* With FLAG set, the first case can't finish until the last has begun. */
Test(processes, lanes_report_in_the_order_of_one)
{
    const char *command = SHARING "'lane_*/right' 'lane_*/wrong' n=2,5 --timeout 120";
    const char *alone = shell_exits(1, "%s --jobs 1 -o $SCRATCH/1.jsonl", command);
    const char *together = shell_exits(1, "FLAG=$SCRATCH/flag %s --jobs 3 -o $SCRATCH/3.jsonl", command);
    assert_has(alone, "4 passed, 2 failed, 0 skipped");
    cr_assert_str_eq(together, alone);
    assert_has(records_in("1.jsonl"), "\"type\":\"diagnosis\"");
    cr_assert_str_eq(records_in("3.jsonl"), records_in("1.jsonl"));
}

Test(processes, lanes_share_out_one_case_with_the_same_results_and_no_more_calls)
{
    const char *output[2], *calls[2];
    for (int i = 0, jobs = 1; i < 2; i++, jobs = 3) {
        output[i] =
            shell_exits(0, "CALLS=$SCRATCH/calls%d " SHARING "'logged/port_*' --jobs %d -o $SCRATCH/%d.jsonl",
                        jobs, jobs, jobs);
        calls[i] = shell_exits(0, "cut -d' ' -f1,2 $SCRATCH/calls%d | sort", jobs);
    }
    cr_assert_str_eq(shell_exits(0, "cut -d' ' -f3 $SCRATCH/calls3 | sort -u | wc -l"), "3\n");
    cr_assert_str_eq(output[1], output[0]);
    cr_assert_str_eq(calls[1], calls[0]);
    cr_assert_str_eq(records_in("3.jsonl"), records_in("1.jsonl"));
}

Test(processes, a_crash_of_the_reference_is_not_the_ports)
{
    const char *output =
        shell_exits(1, SHARING "crashing/right n=2,3,4 -o $SCRATCH/r.jsonl --junit $SCRATCH/r.xml");
    assert_has(read_whole(scratch_path("r.xml")), "<error message=\"the reference crashed");
    assert_has(output, "the reference crashed with SIGSEGV");
    assert_has(output,
               "0 failed, 0 skipped; but a reference broke, so 1 variant could not be checked in full");
    assert_lacks(output, "FAIL");
    json_t *results = read_records(scratch_path("r.jsonl"), "result");
    cr_assert_eq(json_array_size(results), 3);
    const char *verdicts[] = {"pass", "skip", "pass"};
    for (int i = 0; i < 3; i++)
        cr_assert_str_eq(text_at(json_array_get(results, i), "verdict"), verdicts[i]);
    cr_assert_str_eq(text_at(json_array_get(results, 1), "skipped"), "reference-failed");
    cr_assert_str_eq(text_at(json_array_get(results, 1), "blocked"), "reference");
}
