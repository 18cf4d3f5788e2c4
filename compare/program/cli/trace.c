#include "compare/program/check/check_run.h"
#include "compare/program/trace/analysis.h"
#include "compare/program/workers/ceilings.h"
#include "compare/program/workers/progress.h"
#include "compare/records/json_finding.h"
#include "compare/records/json_review.h"

#include <stdlib.h>

static const option options[] = {
    {"--charts", "DIR", "where the timeline and the Chrome trace go; lockstep-trace by default"},
    {"--warm", NULL, "leave the caches warm between calls"},
    {"--trace-only", NULL, "neither check nor time it first, and so never run the reference"},
    {NULL, NULL, NULL}};

/* `shown` counts the traces of each name, so that none overwrites another's charts. */
static lks_status show(const arguments *a, const json_t *trace, json_t *shown)
{
    char *name =
        text_make_file_name(text_of("%.90s-%.90s", get_text(trace, "case"), get_text(trace, "variant")));
    if (json_object_size(shown))
        putchar('\n');
    put(shown, name, json_integer(get_integer(shown, name) + 1));
    if (get_integer(shown, name) > 1)
        text_add(&name, "-%d", (int)get_integer(shown, name));
    const char *folder = option_text(a, "--charts");
    lks_status status = trace_show(stdout, trace, folder ? folder : "lockstep-trace", name);
    free(name);
    return status;
}

static lks_status show_recorded(const arguments *a, json_t *shown)
{
    if (a->count > 1 || json_object_size(a->options) > (option_text(a, "--charts") != NULL))
        return bad_input("a recorded trace is shown as it is; it takes --charts and nothing else");
    results_file file;
    lks_status status = results_read(a->words[0], &file);
    for (size_t i = 0; !status.code && i < json_array_size(file.records); i++) {
        json_t *trace = json_array_get(file.records, i);
        if (field_is(trace, "type", "trace") && !(status = trace_analyse(trace)).code)
            status = show(a, trace, shown);
    }
    json_decref(file.records);
    return status.code || json_object_size(shown)
               ? status
               : bad_input("%.300s holds no trace; lockstep trace TARGET -o FILE records one", a->words[0]);
}

/* The timed pass has a process of its own, since tracing slows every CUDA call. */
static lks_status check_and_time(check_run *c, const target *t, json_t *trace)
{
    session *s = &c->session;
    lks_status status = success();
    session_retire_worker(s);
    json_t *result =
        attempt(c, &(job){.target = t}, json_object_get(trace, "params"),
                json_pack("{sb sb}", "timed", true, "warm", !!option_text(s->arguments, "--warm")), &status);
    TRY(status);
    json_object_del(result, "code");
    json_review_result(result, json_object_get(s->machine, "ceilings"));
    put(trace, "timed", result);
    progress_clear();
    if (result_is_wrong(result)) {
        printf("FAIL    %s/%s; lockstep check says more\n", get_text(trace, "case"),
               get_text(trace, "variant"));
        json_finding_print(stdout, json_object_get(result, "finding"));
        c->exit_status = EXIT_WRONG;
    } else if (!has_passed(result)) {
        printf("%s/%s was neither checked nor timed: %s\n", get_text(trace, "case"),
               get_text(trace, "variant"), get_text(result, "reason"));
    }
    return results_write(&s->results, "result", result);
}

static lks_status record(session *s, const target *t, json_t *trace)
{
    json_t *request = session_request(s, "trace", t), *reply = NULL;
    json_object_set(request, "params", json_object_get(trace, "params"));
    put(request, "warm", json_boolean(option_text(s->arguments, "--warm")));
    session_retire_worker(s);
    lks_status status = session_query(s, request, s->timeout, &reply);
    json_object_update_new(trace, reply);
    json_object_set(trace, "ceilings", json_object_get(s->machine, "ceilings"));
    session_retire_worker(s);
    return status;
}

/* A variant that can't be traced is reported, and the rest go on. A wrong one is traced all the same, since
 * the trace may show why. */
static lks_status trace_problem(check_run *c, const target *t, json_t *trace, json_t *shown)
{
    session *s = &c->session;
    progress_set(0, "tracing %s/%s", get_text(trace, "case"), get_text(trace, "variant"));
    if (!option_text(s->arguments, "--trace-only"))
        TRY(check_and_time(c, t, trace));
    const json_t *timed = json_object_get(trace, "timed");
    if (field_is(timed, "verdict", "crash") || field_is(timed, "verdict", "timeout"))
        return success();
    lks_status status = record(s, t, trace);
    if (status.code == LKS_ERROR_ARGUMENT || interrupted)
        return status;
    if (status.code) {
        printf("%-8s%s/%s: %s\n", status.code == LKS_ERROR_FAILED ? "FAIL" : "skip", get_text(trace, "case"),
               get_text(trace, "variant"), text_make_plain(status.message));
        c->exit_status = status.code == LKS_ERROR_FAILED ? EXIT_WRONG : c->exit_status;
        return success();
    }
    TRY(trace_analyse(trace));
    TRY(results_write(&s->results, "trace", trace));
    return show(s->arguments, trace, shown);
}

static lks_status trace_target(check_run *c, const target *t, json_t *shown)
{
    session *s = &c->session;
    json_t *trace = json_pack("{ss ss ss}", "case", get_text(t->of, "name"), "variant",
                              get_text(t->variant, "name"), "backend", get_text(t->variant, "backend"));
    json_t *problem = NULL;
    lks_status status = session_query(s, session_request(s, "problem", t), s->timeout, &problem);
    json_object_update_new(trace, problem);
    if (!status.code && target_obstacle(s, t))
        printf("skip    %s/%s: %s\n", get_text(trace, "case"), get_text(trace, "variant"),
               target_obstacle(s, t));
    else if (!status.code)
        status = trace_problem(c, t, trace, shown);
    json_decref(trace);
    return status;
}

/* A case's reference is left out while there is a port to trace, unless it is named. */
static bool is_wanted(const session *s, const target *t)
{
    if (!target_is_reference(t) || t->named)
        return true;
    for (const target *other = s->targets; other < s->targets + s->target_count; other++)
        if (other != t && other->of == t->of && !target_obstacle(s, other))
            return false;
    return true;
}

static lks_status trace_targets(check_run *c, const arguments *a, json_t *shown)
{
    session *s = &c->session;
    TRY(session_open(s, a, 300, false));
    if (json_array_size(s->words) == (size_t)a->count)
        return bad_input(
            "trace needs a TARGET, such as gemm/cublas or my_kernel.cu; lockstep list shows them");
    recall_ceilings(s->machine);
    TRY(session_begin_results(s, option_text(a, "-o"), NULL));
    for (const target *t = s->targets; t < s->targets + s->target_count; t++)
        if (is_wanted(s, t))
            TRY(trace_target(c, t, shown));
    return json_object_size(shown) || c->exit_status
               ? success()
               : failure(LKS_ERROR_UNAVAILABLE, "nothing could be traced");
}

static int run(const arguments *a)
{
    json_t *shown = json_object();
    check_run c = {0};
    bool recorded = a->count && text_ends_with(a->words[0], ".jsonl");
    int code = recorded ? exit_status_of(show_recorded(a, shown))
                        : session_close(&c.session, trace_targets(&c, a, shown));
    json_decref(shown);
    return graver_exit(code, c.exit_status);
}

static const command trace = {
    4, "trace", "TARGET [NAME=VALUE...]", "where the time goes", {session_options, options}, run};
COMMAND(trace);
