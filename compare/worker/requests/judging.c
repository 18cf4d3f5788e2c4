/* The requests behind check and sweep. */
#include "compare/worker/requests/worker.h"

#include "compare/worker/check/check_problem.h"
#include "compare/worker/problems/problems.h"

#include <stdlib.h>

static lks_status answer_plan(const json_t *request, json_t *reply)
{
    binding *b = NULL;
    TRY(binding_of(request, &b));
    TRY(binding_load(b));
    plan_kind kind = field_is(request, "kind", "check")      ? PLAN_CHECK
                     : field_is(request, "kind", "thorough") ? PLAN_THOROUGH
                     : field_is(request, "kind", "sweep")    ? PLAN_SWEEP
                                                             : PLAN_NAMED;
    return make_plan(b, find_variant(b->of, get_text(request, "variant")), kind, reply);
}
REQUEST("plan", answer_plan);

static lks_status answer_check(const json_t *request, json_t *reply)
{
    lks_problem p;
    TRY(problem_of(request, &p));
    check_options options = check_options_of(request);
    char *save = json_bytes_of(json_object_get(request, "save"));
    options.save = *save ? save : NULL;
    json_object_update_new(reply, get_flag(request, "flush") ? check_flush(&p, &options)
                                                             : check_problem(&p, &options));
    free(save);
    return success();
}
REQUEST("check", answer_check);
