/* The request behind `run`: the first of its candidates that can take the problem computes it. */
#include "compare/worker/requests/worker.h"

#include "compare/worker/problems/problems.h"
#include "compare/worker/run/pipeline.h"

#include <stdlib.h>

static void send_progress(double share, const char *text)
{
    send_event("progress", json_pack("{sf so}", "share", share, "text", json_text("%s", text)));
}

static lks_status open_best(pipeline *f, binding *b, const json_t *request)
{
    pipeline_options options = {(int)get_integer(request, "depth"), get_integer(request, "part"),
                                get_flag(request, "traced"), send_progress};
    const json_t *candidates = json_object_get(request, "candidates");
    json_t *passed_over = json_array();
    lks_status status = success();
    for (size_t i = 0; i < json_array_size(candidates); i++) {
        const lks_variant *v = find_variant(b->of, json_string_value(json_array_get(candidates, i)));
        lks_problem p;
        pipeline_close(f);
        status = sole_problem(b, v, &p);
        status = status.code ? status : pipeline_open(f, b, &p, options);
        if (status.code != LKS_ERROR_UNAVAILABLE && status.code != LKS_ERROR_MEMORY)
            break;
        push(passed_over, json_text("%s/%s is passed over: %s", b->of->name, v->name, status.message));
    }
    for (size_t i = 0; i < json_array_size(passed_over) && !status.code; i++)
        lks_note(NULL, "%s", json_string_value(json_array_get(passed_over, i)));
    json_decref(passed_over);
    return status;
}

static lks_status answer_run(const json_t *request, json_t *reply)
{
    binding *b = NULL;
    TRY(binding_of(request, &b));
    pipeline *f = zeroed(1, sizeof *f);
    lks_status status = open_best(f, b, request);
    if (!status.code) {
        put(reply, "variant", json_string(f->whole.variant->name));
        put(reply, "on_gpu", json_boolean(f->whole.variant->backend == LKS_CUDA));
        for (const assignment *output = b->outputs.at; output < b->outputs.at + b->outputs.count; output++)
            push(list_at(reply, "outputs"), json_text("%s", output->text));
        status = pipeline_run(f, reply);
    }
    pipeline_close(f);
    free(f);
    return status;
}
REQUEST("run", answer_run);
