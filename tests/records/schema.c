/* Typed records against their JSON form, as a released Lockstep wrote it. */
#include "compare/records/machine.h"
#include "compare/records/result.h"
#include "tests/support/support.h"

#include <glob.h>
#include <math.h>

/* Reads each record of a type into its struct, and writes a copy of that out again. */
static int count_round_trips(const char *path, const char *type, const schema *s)
{
    json_t *records = read_records(path, type), *record;
    size_t i;
    json_array_foreach (records, i, record) {
        void *read = until_the_end(zeroed(1, s->size)), *copy = until_the_end(zeroed(1, s->size));
        record_from_json(s, record, read);
        record_copy(s, read, copy);
        record_clear(s, read);
        json_t *again = record_to_json(s, copy);
        record_clear(s, copy);
        json_object_del(record, "type");
        json_object_del(record, "run_id");
        cr_assert(json_equal(record, again), "%s:\n%s\n%s", path, json_dumps(record, JSON_SORT_KEYS),
                  json_dumps(again, JSON_SORT_KEYS));
        json_decref(again);
    }
    return (int)i;
}

Test(schema, released_records_lose_nothing_as_structs)
{
    static const struct {
        const char *type;
        const schema *schema;
    } types[] = {{"run", &run_start_schema},       {"result", &result_schema},
                 {"diagnosis", &diagnosis_schema}, {"stream", &stream_result_schema},
                 {"picture", &picture_schema},     {"end", &run_end_schema}};
    glob_t files;
    cr_assert_eq(glob("tests/released/*/*.jsonl", 0, NULL, &files), 0);
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        int count = 0;
        for (size_t i = 0; i < files.gl_pathc; i++)
            count += count_round_trips(files.gl_pathv[i], types[t].type, types[t].schema);
        cr_assert_gt(count, 0, "no %s", types[t].type);
    }
    globfree(&files);
}

Test(schema, fields_of_the_wrong_type_are_left_empty)
{
    json_t *object =
        json_loads("{\"case\": 3, \"verdict\": \"new\", \"params\": [], \"notes\": [1], \"finding\": 2,"
                   " \"seconds\": null, \"elements\": 8.0, \"samples\": {}}",
                   0, NULL);
    result r;
    record_from_json(&result_schema, object, &r);
    cr_assert(!r.case_name && !r.verdict && !r.params.count && !r.finding && !r.timing->samples.count);
    cr_assert(isnan(r.timing->seconds));
    cr_assert_eq(r.elements, 8);
    cr_assert_str_empty(r.notes.at[0]);
    result_clear(&r);
    json_decref(object);
}

Test(schema, a_set_numbers_its_strings_in_order)
{
    text_set set = {0};
    for (int i = 0; i < 2000; i++)
        cr_assert_eq(set_add(&set, exact_figure(i % 1000).text), i % 1000);
    cr_assert_eq(set_find(&set, "999"), 999);
    cr_assert_eq(set_find(&set, "1000"), -1);
    cr_assert(!set_add_new(&set, "0") && set_add_new(&set, ""));
    set_free(&set);
}
