/* The request behind `run`: the first of its candidates that can take the problem computes it. */
#include "compare/worker/requests/worker.h"

#include "common/paths.h"
#include "compare/worker/problems/problems.h"
#include "compare/worker/run/pipeline.h"

#include <stdlib.h>

static void send_progress(double share, const char *text)
{
    send_event(MESSAGE_PROGRESS, &remark_schema, &(remark){(char *)text, share});
}

static void send_listening(void)
{
    send_event(MESSAGE_LISTENING, NULL, NULL);
}

static lks_status open_best(pipeline *f, binding *b, const run_request *request)
{
    pipeline_options options = {(int)request->depth, request->part, request->traced, send_progress};
    text_list passed_over = {0};
    lks_status status = success();
    EACH (name, request->candidates) {
        const lks_variant *v = find_variant(b->of, *name);
        lks_problem p;
        pipeline_close(f);
        status = sole_problem(b, v, &p);
        status = status.code ? status : pipeline_open(f, b, &p, options);
        if (status.code != LKS_ERROR_UNAVAILABLE && status.code != LKS_ERROR_MEMORY)
            break;
        texts_addf(&passed_over, "%s/%s is passed over: %s", b->of->name, v->name, status.message);
    }
    for (int i = 0; i < passed_over.count && !status.code; i++)
        lks_note(NULL, "%s", passed_over.at[i]);
    texts_free(&passed_over);
    return status;
}

static lks_status answer_run(const run_request *request, run_report *reply)
{
    binding *b = NULL;
    act_as(AS_RUNNER);
    EACH (source, request->sources)
        note_input(*source);
    on_listening = send_listening;
    TRY(binding_of(&request->subject, &b));
    pipeline *f = zeroed(1, sizeof *f);
    lks_status status = open_best(f, b, request);
    if (!status.code) {
        reply->variant = text_copy(f->whole.variant->name);
        reply->on_gpu = f->whole.variant->backend->is_gpu;
        for (const assignment *output = b->outputs.at; output < b->outputs.at + b->outputs.count; output++)
            texts_add(&reply->outputs, output->text);
        status = pipeline_run(f, reply);
    }
    pipeline_close(f);
    free(f);
    return status;
}
REQUEST(run, answer_run);
