#include "compare/program/trace/analysis.h"
#include "compare/program/workers/session.h"

#include <math.h>
#include <stdlib.h>

static const option options[] = {
    {"--require-gpu", NULL, "exit with 3, and not fall back on the CPU, when no GPU can do it"},
    {"--timeout", "SECONDS", "give up after that long"},
    {"--part", "N", "how much of a stack is computed at a time"},
    {"--depth", "N", "how many parts are in flight; 1 turns overlap off"},
    {"--trace", "FILE", "write the work and waits of reading, computing and saving, for Perfetto"},
    {NULL, NULL, NULL}};

enum { RANKS = 8 };

/* Lower is better; RANKS is never used. The user's own code comes before ours, a GPU before the host, and a
 * peer after our own kernels unless the case prefers it. */
static int rank_of(const session *s, const target *t, bool any_named)
{
    bool cuda = field_is(t->variant, "backend", "cuda");
    if (any_named ? !t->named : json_object_get(t->variant, "precision") != NULL)
        return RANKS;
    if (target_obstacle(s, t) || (!cuda && option_text(s->arguments, "--require-gpu")))
        return RANKS;
    if (target_is_reference(t))
        return get_integer(t->variant, "plugin") ? 7 : 6;
    if (get_integer(t->variant, "plugin"))
        return !cuda ? 2 : get_flag(t->variant, "preferred") ? 0 : 1;
    return get_flag(t->variant, "preferred") && cuda ? 3 : !cuda ? 7 : get_flag(t->variant, "peer") ? 5 : 4;
}

static lks_status rank_variants(const session *s, json_t *candidates)
{
    const target *end = s->targets + s->target_count;
    bool any_named = false;
    for (const target *t = s->targets; t < end; t++) {
        any_named = any_named || t->named;
        if (t->of != s->targets->of)
            return bad_input("run takes one case, such as %s", get_text(s->targets->of, "name"));
    }
    for (int rank = 0; rank < RANKS; rank++)
        for (const target *t = s->targets; t < end; t++)
            if (rank_of(s, t, any_named) == rank)
                json_array_append(candidates, json_object_get(t->variant, "name"));
    const char *obstacle = target_obstacle(s, end - 1);
    if (!json_array_size(candidates))
        return failure(LKS_ERROR_UNAVAILABLE, "%s",
                       obstacle ? obstacle
                                : "none of those variants can be used; name one of lower precision in full");
    return success();
}

static void print_report(const session *s, const json_t *report)
{
    const json_t *device = json_object_get(s->machine, get_flag(report, "on_gpu") ? "gpu" : "cpu"),
                 *outputs = json_object_get(report, "outputs");
    printf("%s/%s on %s: %s to plan, %s to compute%s, %s with the files\n", get_text(s->targets->of, "name"),
           get_text(report, "variant"), get_text(device, "name"),
           seconds_figure(get_number(report, "plan_seconds")).text,
           seconds_figure(get_number(report, "compute_seconds")).text,
           get_flag(report, "on_gpu") ? " and copy" : "", seconds_figure(get_number(report, "seconds")).text);
    if (get_integer(report, "parts") > 1)
        printf("%lld parts, %d at a time; computing waited %s for a part, and reading %s for room\n",
               (long long)get_integer(report, "parts"), (int)get_integer(report, "depth"),
               seconds_figure(get_number(report, "starved_seconds")).text,
               seconds_figure(get_number(report, "blocked_seconds")).text);
    for (size_t i = 0; i < json_array_size(outputs); i++)
        printf("wrote %s\n", json_string_value(json_array_get(outputs, i)));
}

static lks_status compute(session *s)
{
    const char *trace = option_text(s->arguments, "--trace");
    double depth = 0, part = 0;
    TRY(option_number(s->arguments, "--depth", 1, 16, &depth));
    TRY(option_number(s->arguments, "--part", 1, 1e15, &part));
    if (trace)
        TRY(output_check(trace));
    json_t *request = session_request(s, "run", s->targets), *report = NULL;
    json_object_update_new(request, json_pack("{si sI sb}", "depth", (int)depth, "part", (json_int_t)part,
                                              "traced", trace != NULL));
    lks_status status = rank_variants(s, list_at(request, "candidates"));
    if (!status.code)
        status = session_query(s, json_incref(request), s->timeout, &report);
    if (!status.code)
        print_report(s, report);
    if (!status.code && trace)
        status = spans_write_chrome(json_object_get(report, "spans"), trace);
    json_decref(request);
    json_decref(report);
    return status;
}

static int run(const arguments *a)
{
    session s;
    lks_status status = session_open(&s, a, INFINITY, false);
    return session_close(&s, status.code ? status : compute(&s));
}

static const command run_command = {
    8, "run", "TARGET [NAME=VALUE...]", "compute a result from your files", {options}, run};
COMMAND(run_command);
