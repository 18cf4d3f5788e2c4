/* The request behind `stream`. */
#include "compare/worker/worker.h"

#include "compare/plan/plan.h"
#include "compare/stream/modes.h"

static lks_status answer_stream(const json_t *request, json_t *reply)
{
    binding *b = NULL;
    lks_problem p;
    TRY(binding_of(request, &b));
    TRY(binding_load(b));
    TRY(sole_problem(b, find_variant(b->of, get_text(request, "variant")), &p));
    put(reply, "params", problem_params(&p));
    check_options options = check_options_of(request);
    return measure_streaming(&p, (int)get_integer(request, "items"), (int)get_integer(request, "depth"),
                             &options, reply);
}
REQUEST("stream", answer_stream);
