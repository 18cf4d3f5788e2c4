/* The requests behind check, sweep and stream, which a judge answers. */
#include "compare/worker/requests/worker.h"

#include "compare/worker/check/check_problem.h"
#include "compare/worker/peer/peer.h"
#include "compare/worker/problems/problems.h"
#include "compare/worker/stream/modes.h"

static lks_status answer_plan(const plan_request *request, problem_plan *reply)
{
    binding *b = NULL;
    TRY(binding_of(&request->subject, &b));
    TRY(binding_load(b));
    return make_plan(b, find_variant(b->of, request->subject.variant), request->kind, reply);
}
REQUEST(plan, answer_plan);

/* Once the runner has gone, the program must keep what it last heard. */
static void announce(const announcement *next)
{
    if (!peer_is_lost())
        send_event(MESSAGE_ANNOUNCEMENT, &announcement_schema, next);
}

static void convict(const finding *f)
{
    if (!peer_is_lost())
        send_event(MESSAGE_FINDING, &finding_schema, f);
}

static lks_status answer_check(const check_request *request, check_reply *reply)
{
    lks_problem p;
    act_as(AS_JUDGE);
    TRY(problem_of(&request->subject, true, &p));
    check_problem(&p, request, &(check_listener){announce, convict}, reply);
    return success();
}
REQUEST(check, answer_check);

static lks_status answer_stream(const stream_request *request, stream_result *reply)
{
    lks_problem p;
    act_as(AS_JUDGE);
    TRY(named_problem_of(&request->subject, &p));
    reply->params = problem_params(&p);
    stream_request settled = *request;
    settled.subject.params = params_with_tuning(&p);
    lks_status status = measure_streaming(&p, &settled, reply);
    values_clear(&settled.subject.params);
    return status;
}
REQUEST(stream, answer_stream);
