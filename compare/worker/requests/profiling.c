/* The requests behind trace and probe. */
#include "compare/worker/requests/worker.h"

#include "compare/worker/check/check_problem.h"
#include "compare/worker/probe/probe.h"
#include "compare/worker/problems/problems.h"
#include "compare/worker/timing/capture.h"

static lks_status answer_problem(const json_t *request, json_t *reply)
{
    lks_problem p;
    TRY(named_problem_of(request, &p));
    put(reply, "params", problem_params(&p));
    for (int i = 0; i < p.variant->tuning_count; i++)
        put(object_at(reply, "params"), p.variant->tunings[i].name,
            parameter_json(&p.variant->tunings[i], p.tuning[i]));
    return success();
}
REQUEST("problem", answer_problem);

static lks_status answer_trace(const json_t *request, json_t *reply)
{
    lks_problem p;
    TRY(problem_of(request, &p));
    check_options options = check_options_of(request);
    TRY(check_room(&p, 1, 0));
    return capture_trace(&p, &options, reply);
}
REQUEST("trace", answer_trace);

static lks_status answer_probe(const json_t *request, json_t *reply)
{
    if (field_is(request, "part", "visible"))
        return probe_visible_gpus((int)get_integer(request, "gpus"), reply);
    return field_is(request, "part", "cuda") ? probe_gpu(reply) : probe_host(reply);
}
REQUEST("probe", answer_probe);
