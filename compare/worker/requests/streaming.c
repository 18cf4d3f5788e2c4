/* A judge's orders during a stream, which its runner answers. */
#include "compare/worker/requests/worker.h"

#include "compare/worker/peer/shared_arrays.h"
#include "compare/worker/runner/pushes.h"

static pusher current;

static lks_status answer_open_lanes(const stream_request *request, stream_report *report)
{
    lks_problem p;
    act_as(AS_RUNNER);
    TRY(problem_of(&request->subject, false, &p));
    TRY(pusher_open(&current, &p, (int)request->items, (int)request->depth));
    report->gpus = current.gpus;
    return success();
}
REQUEST(open_lanes, answer_open_lanes);

static lks_status answer_load_items(const stream_order *order, nothing *reply)
{
    (void)reply;
    return map_inputs(request_descriptor(), &current.problem, &current.batch.inputs[order->which]);
}
REQUEST(load_items, answer_load_items);

static lks_status answer_push_items(const push_order *order, stream_report *report)
{
    return pusher_push(&current, order, report);
}
REQUEST(push_items, answer_push_items);

static lks_status answer_fetch_item(const stream_order *order, nothing *reply)
{
    (void)reply;
    const array_set *outputs = NULL;
    TRY(batch_show(&current.batch, (int)order->which, &outputs));
    return outputs ? reply_with_arrays(outputs) : success();
}
REQUEST(fetch_item, answer_fetch_item);

static lks_status answer_keep_item(const stream_order *order, nothing *reply)
{
    (void)reply;
    return batch_keep(&current.batch, (int)order->which);
}
REQUEST(keep_item, answer_keep_item);

static lks_status answer_redo_item(const stream_order *order, nothing *reply)
{
    (void)reply;
    return pusher_redo(&current, (int)order->which);
}
REQUEST(redo_item, answer_redo_item);

static lks_status answer_time_phases(const push_order *order, stream_result *times)
{
    return pusher_time_phases(&current, order, times);
}
REQUEST(time_phases, answer_time_phases);

static lks_status answer_close_lanes(const nothing *request, nothing *reply)
{
    (void)request, (void)reply;
    pusher_close(&current);
    return success();
}
REQUEST(close_lanes, answer_close_lanes);
