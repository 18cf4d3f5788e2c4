#include "compare/records/json_review.h"

#include "tests/trace/findings.h"

/* A result of one millisecond with these fields, under a roof of 1 TB/s, 10 TFLOP/s in f32 and 100 in f16. */
static const json_t *reviewed(const char *fields)
{
    json_t *result = json_loads(fields, 0, NULL);
    json_t *ceilings =
        json_pack("{s{sf s{sf sf}}}", "cuda", "bandwidth", 1e12, "flops", "f32", 1e13, "f16", 1e14);
    json_object_update_missing_new(
        result, json_pack("{sf ss ss}", "seconds", 1e-3, "backend", "cuda", "type", "result"));
    json_review_result(result, ceilings);
    const char *path = write_scratch("result", until_the_end(value_as_text(result)));
    json_decref(result);
    json_decref(ceilings);
    return json_array_get(read_records(path, "result"), 0);
}

static const char *caution_on(const char *fields, const char *kind)
{
    return get_text(row_where(json_object_get(reviewed(fields), "cautions"), "kind", kind), "text");
}

Test(review, the_share_is_of_the_nearer_roof)
{
    const json_t *roof = json_object_get(reviewed("{\"bytes\": 5e8, \"flops\": 1e9}"), "roofline");
    assert_between(roof, "share", 0.4999, 0.5001);
    cr_assert(field_is(roof, "bound", "memory"));
    roof =
        json_object_get(reviewed("{\"bytes\": 1e8, \"flops\": 8e10, \"arithmetic\": \"f16\"}"), "roofline");
    assert_between(roof, "share", 0.7999, 0.8001);
    cr_assert(field_is(roof, "bound", "arithmetic"));
    cr_assert_null(json_object_get(reviewed("{\"bytes\": 5e8, \"backend\": \"host\"}"), "roofline"));
    cr_assert_null(json_object_get(reviewed("{\"bytes\": 5e8, \"seconds\": null}"), "roofline"));
}

Test(review, a_figure_above_a_ceiling_is_flagged)
{
    assert_has(
        caution_on("{\"bytes\": 2e9, \"cache\": \"warm\"}", "above-ceiling"),
        "2.00 TB/s is above the memory's measured 1.00 TB/s: the data stays in the cache, which --warm");
    assert_has(caution_on("{\"flops\": 2e10}", "above-ceiling"), "10.0 TFLOP/s of f32 arithmetic");
    cr_assert_str_empty(caution_on("{\"bytes\": 1.05e9}", "above-ceiling"));
}

Test(review, a_throttled_card_is_flagged_once_its_clock_has_fallen)
{
    assert_has(caution_on("{\"clocks\": {\"throttled\": \"heat\", \"sm_mhz\": 1200, \"most_sm_mhz\": 1980}}",
                          "throttled"),
               "heat held the GPU at 1200 MHz of 1980");
    cr_assert_str_empty(caution_on(
        "{\"clocks\": {\"throttled\": \"heat\", \"sm_mhz\": 1965, \"most_sm_mhz\": 1980}}", "throttled"));
    cr_assert_str_empty(caution_on("{\"clocks\": {\"sm_mhz\": 1200, \"most_sm_mhz\": 1980}}", "throttled"));
}

Test(review, event_time_is_set_against_the_whole_device)
{
    assert_has(caution_on("{\"escaped_seconds\": 0.004}", "escaped"),
               "read 1.00 ms, but the GPU stays busy for 4.00 ms");
}
