/* A judge's orders during a check, which its runner answers. */
#include "compare/worker/requests/worker.h"

#include "compare/worker/peer/shared_arrays.h"
#include "compare/worker/runner/calls.h"
#include "compare/worker/timing/timed_calls.h"

static runner current;

static lks_status reported(lks_status status, call_report *report)
{
    runner_report(&current, status, report);
    return success();
}

static lks_status take_inputs(void)
{
    if (request_descriptor() < 0)
        return success();
    array_set_free(&current.inputs);
    return map_inputs(request_descriptor(), &current.buffers.problem, &current.inputs);
}

static lks_status answer_open(const subject *request, call_report *report)
{
    lks_problem p;
    act_as(AS_RUNNER);
    TRY(problem_of(request, false, &p));
    return reported(runner_open(&current, &p, report), report);
}
REQUEST(open, answer_open);

static lks_status answer_call(const call_order *order, call_report *report)
{
    array_set outputs = {0};
    TRY(take_inputs());
    lks_status status = runner_call(&current, order, report, &outputs);
    if (!status.code && !order->unjudged && !report->finding)
        status = reply_with_arrays(&outputs);
    array_set_free(&outputs);
    return reported(status, report);
}
REQUEST(call, answer_call);

static lks_status answer_soak(const nothing *request, call_report *report)
{
    (void)request;
    TRY(take_inputs());
    return reported(runner_soak(&current, report), report);
}
REQUEST(soak, answer_soak);

static lks_status answer_time(const timing_order *order, call_report *report)
{
    TRY(take_inputs());
    return reported(runner_time(&current, order, report), report);
}
REQUEST(time, answer_time);

static lks_status answer_kept_inputs(const stream_order *order, nothing *reply)
{
    (void)reply;
    const kept_call *k = &kept_calls[order->which];
    array_set inputs = kept_inputs_of(k);
    return k->draw ? reply_with_arrays(&inputs) : success();
}
REQUEST(kept_inputs, answer_kept_inputs);

static lks_status answer_kept_outputs(const stream_order *order, nothing *reply)
{
    (void)reply;
    const kept_call *k = &kept_calls[order->which];
    return k->draw ? reply_with_arrays(&k->outputs) : success();
}
REQUEST(kept_outputs, answer_kept_outputs);

static lks_status answer_close(const nothing *request, call_report *report)
{
    (void)request;
    reported(runner_close(&current), report);
    current = (runner){0};
    return success();
}
REQUEST(close, answer_close);
