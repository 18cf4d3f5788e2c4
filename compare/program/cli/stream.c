#include "compare/program/check/stand_ins.h"
#include "compare/program/cli/settings.h"
#include "compare/records/review.h"

#include <math.h>
#include <stdlib.h>

static const option options[] = {
    {"--items", "N", "how many to push through (12 to 64, by their size)"},
    {"--depth", "N", "how many streams or threads (3); 1 turns double buffering off"},
    {NULL, NULL, NULL}};

/* In the order in which they are shown. */
static const struct {
    stream_mode mode;
    const char *on_gpu, *on_host;
} ways[] = {{MODE_PAGEABLE, "one stream, pageable memory", "one thread"},
            {MODE_PINNED, "one stream, pinned memory", NULL},
            {MODE_OVERLAPPED, "several streams", NULL},
            {MODE_THREADS, "a host thread for each stream", "several threads, a plan each"},
            {MODE_GRAPH, "replayed as a graph", NULL},
            {MODE_GPUS, "all visible GPUs", NULL}};

/* Returns the exit status. */
static int print_record(const stream_result *r)
{
    char *params = values_text(&r->params, NULL);
    int status = EXIT_UNABLE;
    double first =
        r->modes.at[MODE_PAGEABLE].verdict == VERDICT_PASS ? r->modes.at[MODE_PAGEABLE].seconds : NAN;
    printf("%s/%s %s\n  %d items at depth %d", r->case_name, r->variant, params, (int)r->items,
           (int)r->depth);
    free(params);
    if (r->gpus)
        printf(", %d GPU%s. Alone, an item takes %s to upload, %s to compute and %s to download",
               (int)r->gpus, plural(r->gpus), seconds_figure(r->upload_seconds).text,
               seconds_figure(r->compute_seconds).text, seconds_figure(r->download_seconds).text);
    printf("\n  %-32s%10s%9s\n", "", "an item", "gain");
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        const mode_result *mode = &r->modes.at[ways[i].mode];
        bool failed = mode->verdict == VERDICT_FAIL, passed = mode->verdict == VERDICT_PASS;
        if (mode->verdict)
            printf("  %-32s", r->gpus ? ways[i].on_gpu : ways[i].on_host);
        if (passed)
            printf("%10s%8.2fx\n", seconds_figure(mode->seconds).text, first / mode->seconds);
        else if (mode->verdict)
            printf("%10s  %s\n", failed ? "FAIL" : "skip", mode->reason);
        status = failed ? EXIT_WRONG : passed && status == EXIT_UNABLE ? EXIT_WELL : status;
    }
    if (r->repeated_inputs.count) {
        char *text = repeated_input_text(&r->repeated_inputs);
        printf("  caution: %s\n", text);
        free(text);
    }
    if (status == EXIT_WRONG && isfinite(first))
        puts("  It is right one item at a time, and wrong when items overlap: calls share something, such as "
             "static scratch space.");
    else if (r->finding)
        printf("  Pinning gains %.2fx. %s\n", first / r->modes.at[MODE_PINNED].seconds, r->finding);
    return status;
}

/* The variants that are named; or else those that are neither the reference nor a peer. */
static bool is_wanted(const session *s, const target *t)
{
    return t->named || (!t->variant->is_reference && !t->variant->peer) || s->targets.count == 1;
}

static lks_status stream_target(session *s, const target *t, stream_request request, int *code)
{
    stream_result r = {0};
    request.subject = subject_of(s, t, NULL);
    retire_runner(&s->workers, USUAL_PATIENCE);
    TRY(session_query(s, t, QUESTION(stream, &request, &r)));
    r.case_name = text_copy(t->of->name);
    r.variant = text_copy(t->variant->name);
    *code = graver_exit(*code, print_record(&r));
    lks_status status = results_write(&s->results, "stream", &stream_result_schema, &r);
    stream_result_clear(&r);
    return status;
}

static lks_status stream_targets(session *s, stream_request request, int *code)
{
    lks_status skipped =
        failure(LKS_ERROR_UNAVAILABLE, "there is no variant to stream; name the reference in full");
    bool any = false, on_gpu = false;
    EACH (t, s->targets) {
        if (!is_wanted(s, t))
            continue;
        lks_status status = target_obstacle(s, t)
                                ? failure(LKS_ERROR_UNAVAILABLE, "%s", target_obstacle(s, t))
                                : stream_target(s, t, request, code);
        if (status.code == LKS_ERROR_ARGUMENT || status.code == LKS_ERROR_MEMORY || interrupted)
            return status;
        if (status.code)
            printf("%-8s%s/%s  %s\n", status.code == LKS_ERROR_FAILED ? "FAIL" : "skip", t->of->name,
                   t->variant->name, status.message);
        *code = status.code == LKS_ERROR_FAILED ? EXIT_WRONG : *code;
        any = any || status.code != LKS_ERROR_UNAVAILABLE;
        on_gpu = on_gpu || (t->variant->on_gpu && status.code != LKS_ERROR_UNAVAILABLE);
        skipped = status.code ? status : skipped;
    }
    return any ? session_require_ran(s, on_gpu) : skipped;
}

static lks_status stream(session *s, const arguments *a, int *code)
{
    double items = 0, depth = 3;
    TRY(option_number(a, "--items", 2, 1e5, &items));
    TRY(option_number(a, "--depth", 1, 16, &depth));
    if (!a->count)
        return bad_input("stream needs a target; see lockstep list");
    TRY(open_session(s, a, 300, true));
    TRY(admit_stand_ins(s, NULL));
    TRY(session_begin_results(s, NULL));
    return stream_targets(s, (stream_request){.items = (int64_t)items, .depth = (int64_t)depth}, code);
}

static int run(const arguments *a)
{
    session s = {0};
    int code = EXIT_WELL;
    lks_status status = stream(&s, a, &code);
    return graver_exit(session_close(&s, status), code);
}

static const command stream_command = {5,
                                       "stream",
                                       "TARGET [NAME=VALUE...]",
                                       "what pinning, streams, threads and graphs gain",
                                       {session_options, tolerance_options, options, reference_options},
                                       run};
COMMAND(stream_command);
