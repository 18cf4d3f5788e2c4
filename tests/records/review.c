#include "compare/records/review.h"

#include "tests/support/support.h"

#include <math.h>

/* A result of one millisecond, under a GPU's roof of 1 TB/s, 10 TFLOP/s in f32 and 100 in f16. */
static timing reviewed_on(char *backend, timing t)
{
    named_value rates[] = {{.name = "f32", .number = 1e13}, {.name = "f16", .number = 1e14}};
    t.seconds = t.seconds ? t.seconds : 1e-3;
    review_result(&(result){.backend = backend, .timing = &t},
                  &(ceilings){.cuda = &(roof){.flops = {2, rates}, .bandwidth = 1e12}});
    if (t.roofline)
        until_the_end((char *)t.roofline);
    if (t.cautions.at)
        until_the_end((char *)t.cautions.at);
    EACH (c, t.cautions)
        until_the_end(c->text);
    return t;
}

static const char *caution_on(timing t, caution_kind kind)
{
    t = reviewed_on("cuda", t);
    EACH (c, t.cautions)
        if (c->kind == kind)
            return c->text;
    return "";
}

Test(review, the_share_is_of_the_nearer_roof)
{
    const roofline_place *place = reviewed_on("cuda", (timing){.bytes = 5e8, .flops = 1e9}).roofline;
    cr_assert_float_eq(place->share, 0.5, 1e-9);
    cr_assert_eq(place->bound, BOUND_BY_MEMORY);
    place = reviewed_on("cuda", (timing){.bytes = 1e8, .flops = 8e10, .arithmetic = "f16"}).roofline;
    cr_assert_float_eq(place->share, 0.8, 1e-9);
    cr_assert_eq(place->bound, BOUND_BY_ARITHMETIC);
    cr_assert_null(reviewed_on("host", (timing){.bytes = 5e8}).roofline);
    cr_assert_null(reviewed_on("cuda", (timing){.bytes = 5e8, .seconds = NAN}).roofline);
}

Test(review, a_figure_above_a_ceiling_is_flagged)
{
    assert_has(
        caution_on((timing){.bytes = 2e9, .cache = CACHE_WARM}, CAUTION_ABOVE_CEILING),
        "2.00 TB/s is above the memory's measured 1.00 TB/s: the data stays in the cache, which --warm");
    assert_has(caution_on((timing){.flops = 2e10}, CAUTION_ABOVE_CEILING), "10.0 TFLOP/s of f32 arithmetic");
    cr_assert_str_empty(caution_on((timing){.bytes = 1.05e9}, CAUTION_ABOVE_CEILING));
}

static const char *caution_at(int sm_mhz, char *throttled)
{
    clock_state clocks = {.sm_mhz = sm_mhz, .most_sm_mhz = 1980, .throttled = throttled};
    return caution_on((timing){.clocks = &clocks}, CAUTION_THROTTLED);
}

Test(review, a_throttled_card_is_flagged_once_its_clock_has_fallen)
{
    assert_has(caution_at(1200, "heat"), "heat held the GPU at 1200 MHz of 1980");
    cr_assert_str_empty(caution_at(1965, "heat"));
    cr_assert_str_empty(caution_at(1200, NULL));
}

Test(review, event_time_is_set_against_the_whole_device)
{
    assert_has(caution_on((timing){.escaped_seconds = 0.004}, CAUTION_ESCAPED),
               "read 1.00 ms, but the GPU stays busy for 4.00 ms");
}
