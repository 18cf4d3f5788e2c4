#include "compare/records/reader.h"
#include "common/random.h"
#include "compare/records/runs.h"
#include "tests/support/support.h"

#include <math.h>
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

static void append(void *records, json_t *record, real_list times)
{
    EACH (sample, times)
        push(list_at(record, "samples"), json_figure(*sample));
    json_array_append(records, record);
}

static lks_status parse(const void *bytes, size_t size, json_t *records, results_extent *extent)
{
    FILE *stream = must_have(fmemopen((void *)bytes, size, "r"));
    lks_status status = results_parse("r.jsonl", stream, append, records, extent);
    fclose(stream);
    return status;
}

static lks_status status_of(const char *text)
{
    results_extent extent;
    return parse(text, strlen(text), NULL, &extent);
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
        json_t *records = json_array();
        results_extent file;
        ASSERT_OK(results_scan(write_scratch("r.jsonl", forms[i]), append, records, &file));
        cr_assert(json_equal(records, expected), "form %zu", i);
        cr_assert_eq(file.cut_line > 0, i >= 3 && i <= 5, "form %zu", i);
        json_decref(records);
    }
    json_decref(expected);
}

Test(reader, a_file_cut_anywhere_keeps_its_whole_records)
{
    for (size_t size = 0, lines = 0, whole = 0; size < sizeof clean; size++) {
        lines += clean[size] == '\n';
        whole = clean[size] == '\n' || (size && clean[size - 1] == '\n') ? size : whole;
        json_t *records = json_array();
        results_extent file;
        ASSERT_OK(parse(clean, size, records, &file));
        cr_assert_eq(json_array_size(records), lines, "at %zu", size);
        cr_assert_eq(file.whole_bytes, whole, "at %zu", size);
        json_decref(records);
    }
}

/* The reader takes 64 KiB at first, so these shifts put that border on every byte of the records. */
Test(reader, a_long_file_is_read_in_pieces)
{
    static const char records[] = BOM RUN("a") "\r\n" RESULT("a") "\r\n";
    for (int shift = 0; shift < (int)sizeof records; shift++) {
        char *text = text_of("%*s%s{\"cut", (1 << 16) - shift, "\n", records);
        json_t *taken = json_array();
        results_extent file;
        ASSERT_OK(parse(text, strlen(text), taken, &file));
        cr_assert(json_array_size(taken) == 2 && file.cut_line == 4, "at %d", shift);
        cr_assert_eq(file.whole_bytes, strlen(text) - 5, "at %d", shift);
        json_decref(taken);
        free(text);
    }
}

static void assert_read_as_by_jansson(const char *fields)
{
    char *line = text_of("{\"type\":\"result\",\"case\":\"c\",\"variant\":\"v\",\"verdict\":\"pass\","
                         "\"params\":{\"samples\":3},%s}\n",
                         fields);
    json_t *expected = json_loads(line, JSON_DECODE_INT_AS_REAL, NULL), *taken = json_array();
    results_extent file;
    parse(line, strlen(line), taken, &file);
    cr_assert_eq(file.whole_bytes, expected ? strlen(line) : 0, "%s", line);
    if (!json_array_size(json_object_get(expected, "samples")))
        json_object_del(expected, "samples");
    json_object_del(expected, "params");
    json_object_del(json_array_get(taken, 0), "params");
    cr_assert(expected ? json_equal(json_array_get(taken, 0), expected) : !json_array_size(taken), "%s",
              line);
    json_decref(expected);
    json_decref(taken);
    free(line);
}

Test(reader, samples_are_read_as_jansson_reads_them)
{
    static const char *const lists[] = {"1.5e-06,0.25,3e+2",
                                        "1.5, 2.5",
                                        "1.5,2,null,-1.0",
                                        "",
                                        "1",
                                        "1.5,",
                                        "1.5e",
                                        "1.5e-",
                                        "1e999",
                                        "01.5",
                                        "1.",
                                        ".5",
                                        "1e-22,1e-23",
                                        "0.1234567890123456789",
                                        "1e-18446744073709551617"};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        assert_read_as_by_jansson(until_the_end(text_of("\"samples\":[%s],\"after\":[1.0]", lists[i])));
    assert_read_as_by_jansson("\"samples\": [1.5]");
    assert_read_as_by_jansson("\"timed\":{\"samples\":[1.5]}");
    assert_read_as_by_jansson("\"timed\":{\"samples\":[1.5]},\"samples\":null");
    assert_read_as_by_jansson("\"samples\" :[2.5],\"timed\":{\"samples\":[1.5]}");
    for (int count = 1; count <= 110; count++) {
        char *list = NULL;
        for (int i = 0; i < count; i++)
            text_join(&list, ",", "%.*g", 1 + count % 17, pow(10, 3 - 12 * random_unit(count, i)));
        assert_read_as_by_jansson(until_the_end(text_of("\"samples\":[%s]", (char *)until_the_end(list))));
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
    results_extent file;
    ASSERT_FAILS(results_scan(scratch_path("absent"), append, NULL, &file), LKS_ERROR_ARGUMENT,
                 "No such file");
    ASSERT_FAILS(results_scan(scratch_path("."), append, NULL, &file), LKS_ERROR_ARGUMENT, "Is a directory");
}

Test(reader, nesting_past_the_limits_is_refused)
{
    char *text = NULL;
    for (int depth = 1; depth <= 3000; depth++) {
        text_add(&text, "{\"a\":");
        if (depth == 10)
            ASSERT_OK(status_of(text));
        if (depth == 1000)
            ASSERT_FAILS(status_of(text), LKS_ERROR_ARGUMENT, "line 1 is damaged");
    }
    ASSERT_FAILS(status_of(until_the_end(text)), LKS_ERROR_ARGUMENT, "depth");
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
    named_values a = {0}, b = {0}, tuning = {0};
    values_set_integer(&a, "n", 4);
    values_set_real(&a, "alpha", 1);
    values_set_integer(&a, "block", 32);
    values_set_integer(&b, "alpha", 1);
    values_set_integer(&b, "n", 4);
    values_set_integer(&tuning, "block", 32);
    cr_assert_str_eq(until_the_end(values_key(&a, &tuning)), until_the_end(values_key(&b, NULL)));
    cr_assert_str_neq(until_the_end(values_key(&a, NULL)), until_the_end(values_key(&b, NULL)));
    values_clear(&a);
    values_clear(&b);
    values_clear(&tuning);
}

Test(runs, a_file_given_twice_counts_once)
{
    run_list runs = {0};
    for (int i = 0; i < 2; i++)
        ASSERT_OK(runs_add_file(&runs, write_scratch("r", clean)));
    cr_assert_eq(runs.count, 2);
    cr_assert_eq(runs.at[1].results.count, 1);
    ASSERT_FAILS(runs_add_file(&runs, write_scratch("empty", "\n")), LKS_ERROR_ARGUMENT, "holds no results");
    runs_free(&runs);
}

Test(runs, shards_merge_and_must_all_finish)
{
    run_list runs = {0};
    ASSERT_OK(runs_add_file(&runs, write_scratch("r.0", SHARD("a", "0") RESULT("a") END("a"))));
    ASSERT_FAILS(run_check_shards(runs.at), LKS_ERROR_ARGUMENT, "2 shards, of which shard 1 is missing");
    ASSERT_OK(runs_add_file(&runs, write_scratch("r.1", SHARD("b", "1") RESULT("b"))));
    ASSERT_FAILS(run_check_shards(runs.at), LKS_ERROR_ARGUMENT, "of which shard 1 did not finish");
    ASSERT_OK(runs_add_file(&runs, write_scratch("resumed", SHARD("c", "1") END("c"))));
    ASSERT_OK(run_check_shards(runs.at));
    cr_assert_eq(runs.count, 1);
    cr_assert_eq(runs.at->results.count, 2);
    ASSERT_OK(runs_add_file(&runs, write_scratch("next", SHARD("d", "0") END("d") SHARD("e", "1") END("e"))));
    cr_assert_eq(runs.count, 2);
    ASSERT_OK(run_check_shards(&runs.at[1]));
    runs_free(&runs);
}

/* Two sweeps and two streams, as an H100 wrote them in format 1. That file never changes. */
Test(runs, the_first_released_format_opens_whole)
{
    run_list runs = {0};
    int results = 0, streams = 0;
    ASSERT_OK(runs_add_file(&runs, "tests/records/format-1.jsonl"));
    EACH (run, runs) {
        results += run->results.count;
        streams += run->streams.count;
    }
    cr_assert(runs.count == 4 && results == 12 && streams == 2);
    cr_assert_eq(runs.at->results.at->timing->seconds, 0.00588895);
    runs_free(&runs);
    shell_exits(0, "lockstep plot tests/records/format-1.jsonl -o $SCRATCH/report");
}
