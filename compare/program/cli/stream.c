#include "compare/program/workers/session.h"

#include <math.h>
#include <stdlib.h>

static const option options[] = {
    {"--items", "N", "how many to push through (12 to 64, by their size)"},
    {"--depth", "N", "how many streams or threads (3); 1 turns double buffering off"},
    {NULL, NULL, NULL}};

static const struct {
    const char *name, *on_gpu, *on_host;
} ways[] = {{"pageable", "one stream, pageable memory", "one thread"},
            {"pinned", "one stream, pinned memory", NULL},
            {"overlapped", "several streams", NULL},
            {"threads", "a host thread for each stream", "several threads, a plan each"},
            {"graph", "replayed as a graph", NULL},
            {"gpus", "all visible GPUs", NULL}};

/* Returns the exit status. */
static int print_record(const json_t *record)
{
    const json_t *modes = json_object_get(record, "modes");
    char *params = params_as_text(json_object_get(record, "params"), NULL);
    int gpus = (int)get_integer(record, "gpus"), status = EXIT_UNABLE;
    double first = get_number(json_object_get(modes, "pageable"), "seconds"),
           pinned = get_number(json_object_get(modes, "pinned"), "seconds");
    printf("%s/%s %s\n  %d items at depth %d", get_text(record, "case"), get_text(record, "variant"), params,
           (int)get_integer(record, "items"), (int)get_integer(record, "depth"));
    free(params);
    if (gpus)
        printf(", %d GPU%s. Alone, an item takes %s to upload, %s to compute and %s to download", gpus,
               plural(gpus), seconds_figure(get_number(record, "upload_seconds")).text,
               seconds_figure(get_number(record, "compute_seconds")).text,
               seconds_figure(get_number(record, "download_seconds")).text);
    printf("\n  %-32s%10s%9s\n", "", "an item", "gain");
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        const json_t *mode = json_object_get(modes, ways[i].name);
        bool failed = field_is(mode, "verdict", "fail"), passed = field_is(mode, "verdict", "pass");
        if (mode)
            printf("  %-32s", gpus ? ways[i].on_gpu : ways[i].on_host);
        if (passed)
            printf("%10s%8.2fx\n", seconds_figure(get_number(mode, "seconds")).text,
                   first / get_number(mode, "seconds"));
        else if (mode)
            printf("%10s  %s\n", failed ? "FAIL" : "skip", get_text(mode, "reason"));
        status = failed ? EXIT_WRONG : passed && status == EXIT_UNABLE ? EXIT_WELL : status;
    }
    if (status == EXIT_WRONG && isfinite(first))
        puts("  It is right one item at a time, and wrong when items overlap: calls share something, such as "
             "static scratch space.");
    else if (json_object_get(record, "finding"))
        printf("  Pinning gains %.2fx. %s\n", first / pinned, get_text(record, "finding"));
    return status;
}

/* The variants that are named; or else those that are neither the reference nor a peer. */
static bool is_wanted(const session *s, const target *t)
{
    return t->named || (!target_is_reference(t) && !get_flag(t->variant, "peer")) || s->target_count == 1;
}

static lks_status stream_target(session *s, const target *t, json_t *settings, int *verdict)
{
    json_t *request = session_request(s, "stream", t),
           *record = json_pack("{sO sO}", "case", json_object_get(request, "case"), "variant",
                               json_object_get(request, "variant")),
           *reply = NULL;
    json_object_update(request, settings);
    session_retire_worker(s);
    lks_status status = session_query(s, request, s->timeout, &reply);
    if (!status.code) {
        json_object_update_new(record, reply);
        *verdict = graver_exit(*verdict, print_record(record));
        status = results_write(&s->results, "stream", record);
    }
    json_decref(record);
    return status;
}

static lks_status stream_targets(session *s, json_t *settings, int *verdict)
{
    lks_status skipped =
        failure(LKS_ERROR_UNAVAILABLE, "there is no variant to stream; name the reference in full");
    bool any = false;
    for (const target *t = s->targets; t < s->targets + s->target_count; t++) {
        if (!is_wanted(s, t))
            continue;
        lks_status status = target_obstacle(s, t)
                                ? failure(LKS_ERROR_UNAVAILABLE, "%s", target_obstacle(s, t))
                                : stream_target(s, t, settings, verdict);
        if (status.code == LKS_ERROR_ARGUMENT || status.code == LKS_ERROR_MEMORY || interrupted)
            return status;
        if (status.code)
            printf("%-8s%s/%s  %s\n", status.code == LKS_ERROR_FAILED ? "FAIL" : "skip",
                   get_text(t->of, "name"), get_text(t->variant, "name"), status.message);
        *verdict = status.code == LKS_ERROR_FAILED ? EXIT_WRONG : *verdict;
        any = any || status.code != LKS_ERROR_UNAVAILABLE;
        skipped = status.code ? status : skipped;
    }
    return any ? success() : skipped;
}

static lks_status stream(session *s, const arguments *a, int *verdict)
{
    double items = 0, depth = 3;
    TRY(option_number(a, "--items", 2, 1e5, &items));
    TRY(option_number(a, "--depth", 1, 16, &depth));
    if (!a->count)
        return bad_input("stream needs a target; see lockstep list");
    TRY(session_open(s, a, 300, false));
    TRY(session_begin_results(s, option_text(a, "-o"), NULL));
    json_t *tolerance = NULL;
    TRY(read_tolerance(a, &tolerance));
    json_t *settings =
        json_pack("{si si so*}", "items", (int)items, "depth", (int)depth, "tolerance", tolerance);
    lks_status status = stream_targets(s, settings, verdict);
    json_decref(settings);
    return status;
}

static int run(const arguments *a)
{
    session s = {0};
    int verdict = EXIT_WELL;
    lks_status status = stream(&s, a, &verdict);
    return graver_exit(session_close(&s, status), verdict);
}

static const command stream_command = {5,
                                       "stream",
                                       "TARGET [NAME=VALUE...]",
                                       "what pinning, streams, threads and graphs gain",
                                       {session_options, tolerance_options, options},
                                       run};
COMMAND(stream_command);
