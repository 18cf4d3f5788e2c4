/* The requests behind trace, diff and probe. */
#include "compare/worker/requests/worker.h"

#include "compare/worker/causes/from_timing.h"
#include "compare/worker/device/room.h"
#include "compare/worker/judge/stand_in.h"
#include "compare/worker/probe/probe.h"
#include "compare/worker/problems/problems.h"
#include "compare/worker/timing/capture.h"
#include "compare/worker/timing/kept_calls.h"
#include "compare/worker/timing/turns.h"

#include <errno.h>
#include <fcntl.h>

static lks_status answer_problem(const subject *request, planned_problem *reply)
{
    lks_problem p;
    TRY(named_problem_of(request, &p));
    reply->params = params_with_tuning(&p);
    return success();
}
REQUEST(problem, answer_problem);

static lks_status answer_trace(const trace_request *request, open_record *reply)
{
    lks_problem p;
    act_as(AS_RUNNER);
    TRY(problem_of(&request->subject, true, &p));
    TRY(check_room(&p, 1, 0));
    p.call_kind = LKS_CALL_TIMED;
    timing_order order = {
        .seed = request->subject.seed, .warm = request->warm, .unaltered = request->unaltered};
    return capture_trace(&p, &order, reply->fields = json_object());
}
REQUEST(trace, answer_trace);

static lks_status answer_judge_trace(const subject *request, check_reply *reply)
{
    lks_problem p;
    variant_buffers reference;
    act_as(AS_JUDGE);
    TRY(problem_of(request, true, &p));
    kept_review r = {.problem = &p, .reference = &reference, .tolerance = request->tolerance};
    lks_status status = reference_open(&reference, &p, request);
    if (!status.code)
        status = review_kept_calls(&r);
    reply->result.verdict = VERDICT_PASS;
    if (!status.code && review_failed(&r))
        result_set_finding(&reply->result, VERDICT_FAIL, explain_timed_call(&p, &r.seen, RIGHT_UNTIMED));
    review_close(&r);
    buffers_close(&reference);
    return status;
}
REQUEST(judge_trace, answer_judge_trace);

static lks_status answer_rival(const rival_request *request, nothing *reply)
{
    (void)reply;
    turns_connect(fcntl(request_descriptor(), F_DUPFD_CLOEXEC, 0), request->leads);
    return has_rival() ? success()
                       : failure(LKS_ERROR_UNAVAILABLE, "can't join the workers: %s", strerror(errno));
}
REQUEST(rival, answer_rival);

static lks_status answer_probe(const probe_request *request, open_record *reply)
{
    reply->fields = json_object();
    if (request->part == PROBE_VISIBLE_GPUS)
        return probe_visible_gpus((int)request->gpus, reply->fields);
    return request->part == PROBE_GPU ? probe_gpu(reply->fields) : probe_host(reply->fields);
}
REQUEST(probe, answer_probe);
