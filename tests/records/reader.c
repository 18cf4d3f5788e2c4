#include "common/random.h"
#include "compare/records/runs.h"
#include "tests/support/support.h"

#include <string.h>

#define RUN(id) "{\"type\":\"run\",\"run_id\":\"" id "\",\"format\":1}"
#define SHARD(id, index)                                                                                     \
    "{\"type\":\"run\",\"run_id\":\"" id "\",\"shard\":{\"index\":" index ",\"count\":2,\"group\":\"g\"}}\n"
#define END(id) "{\"type\":\"end\",\"run_id\":\"" id "\"}\n"
#define RESULT(id)                                                                                           \
    "{\"type\":\"result\",\"run_id\":\"" id "\",\"case\":\"c\",\"variant\":\"v\",\"params\":{\"n\":4},"      \
    "\"verdict\":\"pass\",\"seconds\":1.5e-3,\"peer\":true,\"reason\":\"€\\u00e9\"}"
#define BOM "\xEF\xBB\xBF"

static const char clean[] = RUN("a") "\n" RESULT("a") "\n" RUN("b") "\n" RESULT("b") "\n";

static lks_status status_of(const char *text)
{
    results_file file;
    lks_status status = results_parse("r.jsonl", text, strlen(text), &file);
    json_decref(file.records);
    return status;
}

Test(reader, files_as_they_come_give_the_clean_records)
{
    static const char *const forms[] = {
        clean,
        BOM RUN("a") "\r\n" RESULT("a") "\r\n" BOM RUN("b") "\r\n" RESULT("b") "\r\n",
        "\n\n" RUN("a") "\n \t\n" RESULT("a") "\r" RUN("b") "\n" RESULT("b"),
        RUN("a") "\n" RESULT("a") RUN("b") "\n" RESULT("b") "\n{\"type\":\"res",
        RUN("a") "\n" RESULT("a") "\n{\"type\":\"result\",\"params\":" RUN("b") "\n" RESULT("b") "\n",
        RUN("a") "\n" RESULT("a") "\n{\"ty\r\n\r\n" BOM RUN("b") "\n" RESULT("b") "\n",
        "{\n  \"format\": 1,\n  \"run_id\": \"a\",\n  \"type\": \"run\"\n}\n" RESULT("a") RUN("b")
            RESULT("b")};
    json_t *expected = json_loads("[" RUN("a") "," RESULT("a") "," RUN("b") "," RESULT("b") "]", 0, NULL);
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        results_file file;
        ASSERT_OK(results_read(write_scratch("r.jsonl", forms[i]), &file));
        cr_assert(json_equal(file.records, expected), "form %zu", i);
        cr_assert_eq(file.cut_line > 0, i >= 3 && i <= 5, "form %zu", i);
        json_decref(file.records);
    }
    json_decref(expected);
}

Test(reader, a_file_cut_anywhere_keeps_its_whole_records)
{
    for (size_t size = 0, lines = 0, whole = 0; size < sizeof clean; size++) {
        lines += clean[size] == '\n';
        whole = clean[size] == '\n' || (size && clean[size - 1] == '\n') ? size : whole;
        results_file file;
        ASSERT_OK(results_parse("r", clean, size, &file));
        cr_assert_eq(json_array_size(file.records), lines, "at %zu", size);
        cr_assert_eq(file.whole_bytes, whole, "at %zu", size);
        json_decref(file.records);
    }
}

Test(reader, what_could_hide_a_verdict_is_refused_by_line)
{
    static const char *const refusals[][2] = {
        {RUN("a") "\n{\"type\":\"resu\n" RESULT("a"), "r.jsonl, line 2 is damaged"},
        {RUN("a") "\n\n{\"type\":\"result\",\"case\":7}", "line 3: a result's case must be text"},
        {"{\"type\":\"result\",\"case\":\"c\",\"variant\":\"v\",\"verdict\":\"pass\",\"params\":[]}",
         "params"},
        {"{\"type\":\"run\",\"format\":2}", "format 2 needs a newer Lockstep"},
        {"{\"name\":\"package.json\"}", "it has no type"},
        {"n,seconds\n1,2\n", "line 1: this is not a record"},
        {RUN("a") "\n{\"type\":\"end\",}\n", "line 2 is damaged"},
        {"\xFF\xFE{", "UTF-16"}};
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        ASSERT_FAILS(status_of(refusals[i][0]), LKS_ERROR_ARGUMENT, refusals[i][1]);
    results_file file;
    ASSERT_FAILS(results_read(scratch_path("absent"), &file), LKS_ERROR_ARGUMENT, "No such file");
    ASSERT_FAILS(results_read(scratch_path("."), &file), LKS_ERROR_ARGUMENT, "Is a directory");
}

Test(reader, unknown_types_and_fields_pass)
{
    ASSERT_OK(status_of("{\"type\":\"run\",\"format\":\"one\",\"cpu\":[],\"big\":99999999999999999999}\n"
                        "{\"type\":\"weather\",\"case\":7,\"text\":\"\\u0000\"}\n"));
}

Test(reader, mangled_files_are_read_or_refused_with_their_name)
{
    static const char bytes[] = "{}[]\":,\n\r\\0e-\xEF";
    for (uint64_t seed = 0; seed < 3000; seed++) {
        char text[sizeof clean];
        memcpy(text, clean, sizeof clean);
        for (uint64_t i = 0; i <= seed % 4; i++)
            text[random_bits(seed, 2 * i) % (sizeof clean - 1)] =
                bytes[random_bits(seed, 2 * i + 1) % sizeof bytes];
        lks_status status = status_of(text);
        cr_assert(!status.code || strstr(status.message, "r.jsonl, line "), "%s", status.message);
    }
}

Test(reader, a_problem_is_known_whatever_the_order_and_spelling)
{
    json_t *a = json_pack("{si sf si}", "n", 4, "alpha", 1.0, "block", 32),
           *b = json_pack("{si si}", "alpha", 1, "n", 4), *tuning = json_pack("{si}", "block", 32);
    cr_assert_str_eq(until_the_end(problem_key(a, tuning)), until_the_end(problem_key(b, NULL)));
    cr_assert_str_neq(until_the_end(problem_key(a, NULL)), until_the_end(problem_key(b, NULL)));
    json_decref(json_pack("[ooo]", a, b, tuning));
}

Test(runs, a_file_given_twice_counts_once)
{
    json_t *runs = json_array();
    for (int i = 0; i < 2; i++)
        ASSERT_OK(runs_add_file(runs, write_scratch("r", clean)));
    cr_assert_eq(json_array_size(runs), 2);
    cr_assert_eq(json_array_size(run_records(json_array_get(runs, 1), "result")), 1);
    ASSERT_FAILS(runs_add_file(runs, write_scratch("empty", "\n")), LKS_ERROR_ARGUMENT, "holds no results");
    json_decref(runs);
}

Test(runs, shards_merge_and_must_all_finish)
{
    json_t *runs = json_array();
    ASSERT_OK(runs_add_file(runs, write_scratch("r.0", SHARD("a", "0") RESULT("a") END("a"))));
    const json_t *run = json_array_get(runs, 0);
    ASSERT_FAILS(run_check_shards(run), LKS_ERROR_ARGUMENT, "2 shards, of which shard 1 is missing");
    ASSERT_OK(runs_add_file(runs, write_scratch("r.1", SHARD("b", "1") RESULT("b"))));
    ASSERT_FAILS(run_check_shards(run), LKS_ERROR_ARGUMENT, "of which shard 1 did not finish");
    ASSERT_OK(runs_add_file(runs, write_scratch("resumed", SHARD("c", "1") END("c"))));
    ASSERT_OK(run_check_shards(run));
    cr_assert_eq(json_array_size(runs), 1);
    cr_assert_eq(json_array_size(run_records(run, "result")), 2);
    ASSERT_OK(runs_add_file(runs, write_scratch("next", SHARD("d", "0") END("d") SHARD("e", "1") END("e"))));
    cr_assert_eq(json_array_size(runs), 2);
    ASSERT_OK(run_check_shards(json_array_get(runs, 1)));
    json_decref(runs);
}

/* Two sweeps and two streams, as an H100 wrote them in format 1. That file never changes. */
Test(runs, the_first_released_format_opens_whole)
{
    json_t *runs = json_array(), *run;
    size_t i, results = 0, streams = 0;
    ASSERT_OK(runs_add_file(runs, "tests/records/format-1.jsonl"));
    json_array_foreach (runs, i, run) {
        results += json_array_size(run_records(run, "result"));
        streams += json_array_size(run_records(run, "stream"));
    }
    cr_assert(json_array_size(runs) == 4 && results == 12 && streams == 2);
    const json_t *first = json_array_get(run_records(json_array_get(runs, 0), "result"), 0);
    cr_assert_eq(json_number_value(json_object_get(first, "seconds")), 0.00588895);
    json_decref(runs);
    shell_exits(0, "lockstep plot tests/records/format-1.jsonl -o $SCRATCH/report");
}
