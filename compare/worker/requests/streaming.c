/* The request behind `stream`. */
#include "compare/worker/requests/worker.h"

#include "compare/worker/problems/problems.h"
#include "compare/worker/stream/modes.h"

static lks_status answer_stream(const json_t *request, json_t *reply)
{
    lks_problem p;
    TRY(named_problem_of(request, &p));
    put(reply, "params", problem_params(&p));
    check_options options = check_options_of(request);
    return measure_streaming(&p, (int)get_integer(request, "items"), (int)get_integer(request, "depth"),
                             &options, reply);
}
REQUEST("stream", answer_stream);
