#include "common/paths.h"
#include "compare/program/cli/settings.h"
#include "compare/program/trace/spans.h"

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
    const variant_info *v = t->variant;
    if (any_named ? !t->named : v->precision != NULL)
        return RANKS;
    if (target_obstacle(s, t) || (!v->on_gpu && s->settings.require_gpu))
        return RANKS;
    if (v->is_reference)
        return v->plugin ? 7 : 6;
    if (v->plugin)
        return !v->on_gpu ? 2 : v->preferred ? 0 : 1;
    return v->preferred && v->on_gpu ? 3 : !v->on_gpu ? 7 : v->peer ? 5 : 4;
}

static lks_status rank_variants(const session *s, text_list *candidates)
{
    bool any_named = false;
    EACH (t, s->targets) {
        any_named = any_named || t->named;
        if (t->of != s->targets.at->of)
            return bad_input("run takes one case, such as %s", s->targets.at->of->name);
    }
    for (int rank = 0; rank < RANKS; rank++)
        EACH (t, s->targets)
            if (rank_of(s, t, any_named) == rank)
                texts_add(candidates, t->variant->name);
    const char *obstacle = target_obstacle(s, &s->targets.at[s->targets.count - 1]);
    if (!candidates->count)
        return failure(LKS_ERROR_UNAVAILABLE, "%s",
                       obstacle ? obstacle
                                : "none of those variants can be used; name one of lower precision in full");
    return success();
}

static void print_report(const session *s, const run_report *r)
{
    printf("%s/%s on %s: %s to plan, %s to compute%s, %s with the files\n", s->targets.at->of->name,
           r->variant, r->on_gpu ? s->machine.gpu->name : s->machine.cpu.name,
           seconds_figure(r->plan_seconds).text, seconds_figure(r->compute_seconds).text,
           r->on_gpu ? " and copy" : "", seconds_figure(r->seconds).text);
    if (r->parts > 1)
        printf("%lld parts, %d at a time; computing waited %s for a part, and reading %s for room\n",
               (long long)r->parts, (int)r->depth, seconds_figure(r->starved_seconds).text,
               seconds_figure(r->blocked_seconds).text);
    EACH (output, r->outputs)
        printf("wrote %s\n", *output);
}

static lks_status compute(session *s, const arguments *a)
{
    const char *trace = option_text(a, "--trace");
    double depth = 0, part = 0;
    TRY(option_number(a, "--depth", 1, 16, &depth));
    TRY(option_number(a, "--part", 1, 1e15, &part));
    if (trace)
        TRY(output_check(trace));
    run_request request = {
        subject_of(s, s->targets.at, NULL), {0}, (int64_t)depth, (int64_t)part, trace, noted_inputs(0)};
    run_report report = {0};
    lks_status status = rank_variants(s, &request.candidates);
    if (!status.code)
        status = session_query(s, s->targets.at, QUESTION(run, &request, &report));
    if (!status.code)
        print_report(s, &report);
    if (!status.code && trace)
        status = spans_write_chrome(&report.spans, trace);
    texts_free(&request.candidates);
    texts_free(&request.sources);
    run_report_clear(&report);
    return status;
}

static int run(const arguments *a)
{
    session s;
    lks_status status = open_session(&s, a, INFINITY, true);
    return session_close(&s, status.code ? status : compute(&s, a));
}

static const command run_command = {
    8, "run", "TARGET [NAME=VALUE...]", "compute a result from your files", {options}, run};
COMMAND(run_command);
