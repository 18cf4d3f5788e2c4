/* The requests behind trace and probe. */
#include "compare/worker/requests/worker.h"

#include "compare/worker/device/room.h"
#include "compare/worker/probe/probe.h"
#include "compare/worker/problems/problems.h"
#include "compare/worker/timing/capture.h"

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
    return capture_trace(&p, request->subject.seed, request->warm, reply->fields = json_object());
}
REQUEST(trace, answer_trace);

static lks_status answer_probe(const probe_request *request, open_record *reply)
{
    reply->fields = json_object();
    if (request->part == PROBE_VISIBLE_GPUS)
        return probe_visible_gpus((int)request->gpus, reply->fields);
    return request->part == PROBE_GPU ? probe_gpu(reply->fields) : probe_host(reply->fields);
}
REQUEST(probe, answer_probe);
