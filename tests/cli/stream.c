#include "compare/records/json.h"
#include "compare/worker/stream/forecast.h"
#include "tests/support/support.h"

static const char *explained(phases p, int depth, double measured)
{
    return until_the_end(explain_gain(&p, depth, 1000, measured));
}

/* Ten items of three equal phases take 3 + 9 units of time, where one stream takes 30. */
Test(stream, the_forecast_matches_a_pipeline_worked_by_hand)
{
    phases equal = {1, 1, 1, 1, 0}, one_engine = {1, 1, 1, 2, 0};
    cr_assert_float_eq(predicted_gain(&equal, 3, 10), 30.0 / 12, 1e-12);
    cr_assert_float_eq(predicted_gain(&equal, 2, 10), 30 / (3 + 9 * 1.5), 1e-12);
    cr_assert_float_eq(predicted_gain(&equal, 1, 10), 1, 1e-12);
    cr_assert_float_eq(predicted_gain(&one_engine, 3, 10), 30.0 / 21, 1e-12);
}

Test(stream, says_why_streams_gain_nothing)
{
    assert_has(explained((phases){1, 18, 1, 1, 0}, 3, 1.1),
               "copy and compute are unequal: compute takes 90%");
    assert_has(explained((phases){1, 18, 1, 1, 0}, 3, 2.1), "one item does not fill the GPU");
    assert_has(explained((phases){18, 1, 1, 18, 0}, 3, 1.1), "the upload takes 90%");
    assert_has(explained((phases){1, 1, 1, 1, 2}, 3, 1.4), "the call synchronises");
    assert_has(explained((phases){1, 1, 1, 1, 0.01}, 3, 1), "default stream");
    assert_has(explained((phases){1, 1, 1, 1, 0.01}, 1, 1), "depth 1");
    assert_has(explained((phases){1, 1, 1, 1, 0.01}, 3, 2.9), "97% of the 2.99x predicted");
}

Test(stream, every_output_is_checked_so_shared_state_shows)
{
    assert_has(shell_exits(0, "lockstep stream tests/plugins/stack.c stack/port"), "several threads");
    assert_has(shell_exits(1, "lockstep stream tests/plugins/stack.c stack/shares_state"),
               "wrong when items overlap");
    shell_exits(0, "lockstep stream tests/plugins/stack.c stack/shares_state --depth 1 --items 4");
    shell_exits(1, "lockstep stream tests/faults/bounds.c map/tail_skipped n=9");
    shell_exits(3, "CUDA_VISIBLE_DEVICES= lockstep stream resize");
}

static const json_t *stream_record(const char *words)
{
    need_gpu();
    shell_exits(0, "lockstep stream tests/plugins/streams.cu %s --items 12 -o $SCRATCH/r.jsonl", words);
    return json_array_get(read_records(scratch_path("r.jsonl"), "stream"), 0);
}

static const char *verdict_of(const json_t *record, const char *mode)
{
    return get_text(json_object_get(json_object_get(record, "modes"), mode), "verdict");
}

Test(gpu_stream, every_mode_passes_and_a_long_kernel_is_said_to_gain_nothing)
{
    const json_t *record = stream_record("padded/busy n=1000 microseconds=5000");
    static const char *const modes[] = {"pageable", "pinned", "overlapped", "threads", "graph", "gpus"};
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        cr_assert_str_eq(verdict_of(record, modes[i]), "pass", "%s", modes[i]);
    assert_has(get_text(record, "finding"), "copy and compute are unequal");
}

Test(gpu_stream, the_default_stream_is_right_in_every_mode_that_can_take_it)
{
    const json_t *record = stream_record("map/default_stream");
    cr_assert_str_eq(verdict_of(record, "threads"), "pass");
    cr_assert_str_eq(verdict_of(record, "graph"), "skip");
}

Test(gpu_stream, so_is_the_per_thread_stream)
{
    cr_assert_str_eq(verdict_of(stream_record("map/per_thread_stream"), "overlapped"), "pass");
}
