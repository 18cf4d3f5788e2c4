#include "compare/program/check/ask_check.h"
#include "compare/program/check/stand_ins.h"
#include "compare/program/cli/settings.h"
#include "compare/program/trace/analysis.h"
#include "compare/program/workers/ceilings.h"
#include "compare/program/workers/progress.h"
#include "compare/records/review.h"
#include "compare/records/runs.h"

#include <stdlib.h>

static const option options[] = {
    {"--charts", "DIR", "where the timeline and the Chrome trace go; lockstep-trace by default"},
    {"--warm", NULL, "leave the caches warm between calls"},
    {"--trace-only", NULL, "neither check nor time it first, and so never run the reference"},
    {NULL, NULL, NULL}};

typedef struct {
    const arguments *arguments;
    session session;
    named_values shown; /* the count of traces of each name, so that none overwrites another's charts */
    int exit_status;
    bool on_gpu; /* some CUDA variant was traced */
} tracing;

static lks_status show(tracing *c, const json_t *trace)
{
    char *name =
        text_make_file_name(text_of("%.90s-%.90s", get_text(trace, "case"), get_text(trace, "variant")));
    if (c->shown.count)
        putchar('\n');
    int count = (int)values_integer(&c->shown, name) + 1;
    values_set_integer(&c->shown, name, count);
    if (count > 1)
        text_add(&name, "-%d", count);
    const char *folder = option_text(c->arguments, "--charts");
    lks_status status = trace_show(stdout, trace, folder ? folder : "lockstep-trace", name);
    free(name);
    return status;
}

static lks_status show_recorded(tracing *c)
{
    const arguments *a = c->arguments;
    if (a->count > 1 || a->options.count > (option_text(a, "--charts") != NULL))
        return bad_input("a recorded trace is shown as it is; it takes --charts and nothing else");
    run_list runs = {0};
    lks_status status = runs_add_file(&runs, a->words[0]);
    EACH (run, runs)
        EACH (trace, run->traces)
            if (!status.code && !(status = trace_analyse(trace->fields)).code)
                status = show(c, trace->fields);
    runs_free(&runs);
    return status.code || c->shown.count
               ? status
               : bad_input("%.300s holds no trace; lockstep trace TARGET -o FILE records one", a->words[0]);
}

/* The timed pass has a process of its own, since tracing slows every CUDA call. */
static lks_status check_and_time(tracing *c, const target *t, const named_values *params, result *r)
{
    session *s = &c->session;
    check_reply reply;
    retire_runner(&s->workers, USUAL_PATIENCE);
    lks_status status =
        ask_check(&(job){.session = s, .workers = &s->workers, .target = t},
                  (check_question){.params = params,
                                   .mode = {.timed = true, .warm = option_text(c->arguments, "--warm")}},
                  &reply);
    *r = result_copy(&reply.result);
    check_reply_clear(&reply);
    TRY(status);
    review_result(r, s->machine.ceilings);
    progress_end();
    if (has_failed(r)) {
        printf("FAIL    %s/%s; lockstep check says more\n", r->case_name, r->variant);
        finding_print(stdout, r->finding);
        c->exit_status = EXIT_WRONG;
    } else if (!has_passed(r)) {
        printf("%s/%s was neither checked nor timed: %s\n", r->case_name, r->variant, r->reason);
    }
    return results_write(&s->results, "result", &result_schema, r);
}

static lks_status judge_traced_calls(tracing *c, const target *t, const subject *about)
{
    check_reply reply = {0};
    lks_status status = session_query(&c->session, t, QUESTION(judge_trace, about, &reply));
    if (has_failed(&reply.result)) {
        printf("FAIL    %s/%s, while it was traced\n", t->of->name, t->variant->name);
        finding_print(stdout, reply.result.finding);
        c->exit_status = EXIT_WRONG;
    }
    check_reply_clear(&reply);
    return status;
}

/* `passed` is the timed pass's timing, or NULL if there was none or it failed. */
static lks_status record(tracing *c, const target *t, const named_values *params, const timing *passed,
                         json_t *trace)
{
    session *s = &c->session;
    trace_request request = {subject_of(s, t, params), option_text(c->arguments, "--warm"),
                             passed && passed->unaltered};
    open_record reply = {0};
    retire_runner(&s->workers, USUAL_PATIENCE);
    lks_status status = session_query(s, t, QUESTION(trace, &request, &reply));
    json_object_update(trace, reply.fields);
    open_record_clear(&reply);
    if (!status.code && passed)
        status = judge_traced_calls(c, t, &request.subject);
    if (s->machine.ceilings)
        put(trace, "ceilings", record_to_json(&ceilings_schema, s->machine.ceilings));
    retire_runner(&s->workers, USUAL_PATIENCE);
    return status;
}

/* A variant that can't be traced is reported, and the rest go on. A wrong one is traced all the same, since
 * the trace may show why. */
static lks_status trace_problem(tracing *c, const target *t, const named_values *params, json_t *trace)
{
    progress_set(0, "tracing %s/%s", t->of->name, t->variant->name);
    result timed = {0};
    lks_status status =
        option_text(c->arguments, "--trace-only") ? success() : check_and_time(c, t, params, &timed);
    bool died = timed.verdict == VERDICT_CRASH || timed.verdict == VERDICT_TIMEOUT;
    if (timed.verdict)
        put(trace, "timed", record_to_json(&result_schema, &timed));
    bool traceable = !status.code && !died;
    if (traceable)
        status = record(c, t, params, timed.timing, trace);
    result_clear(&timed);
    if (!traceable || status.code == LKS_ERROR_ARGUMENT || interrupted)
        return status;
    if (status.code) {
        printf("%-8s%s/%s: %s\n", status.code == LKS_ERROR_FAILED ? "FAIL" : "skip", t->of->name,
               t->variant->name, text_make_plain(status.message));
        c->exit_status = status.code == LKS_ERROR_FAILED ? EXIT_WRONG : c->exit_status;
        return success();
    }
    c->on_gpu = c->on_gpu || t->variant->on_gpu;
    TRY(trace_analyse(trace));
    TRY(results_write_open(&c->session.results, "trace", trace));
    return show(c, trace);
}

static lks_status trace_target(tracing *c, const target *t)
{
    session *s = &c->session;
    subject about = subject_of(s, t, NULL);
    planned_problem problem = {0};
    TRY(session_query(s, t, QUESTION(problem, &about, &problem)));
    json_t *trace = record_to_json(&result_schema, &(result){.case_name = t->of->name,
                                                             .variant = t->variant->name,
                                                             .backend = t->variant->backend,
                                                             .params = problem.params});
    lks_status status = success();
    if (target_obstacle(s, t))
        printf("skip    %s/%s: %s\n", t->of->name, t->variant->name, target_obstacle(s, t));
    else
        status = trace_problem(c, t, &problem.params, trace);
    json_decref(trace);
    planned_problem_clear(&problem);
    return status;
}

/* A case's reference is left out while there is a port to trace, unless it is named. */
static bool is_wanted(const session *s, const target *t)
{
    if (!t->variant->is_reference || t->named)
        return true;
    EACH (other, s->targets)
        if (other != t && other->of == t->of && !target_obstacle(s, other))
            return false;
    return true;
}

static lks_status trace_targets(tracing *c)
{
    session *s = &c->session;
    TRY(open_session(s, c->arguments, 300, true));
    if (s->words.count == c->arguments->count)
        return bad_input(
            "trace needs a TARGET, such as gemm/cublas or my_kernel.cu; lockstep list shows them");
    recall_ceilings(&s->machine);
    if (!option_text(c->arguments, "--trace-only"))
        TRY(admit_stand_ins(s, NULL));
    TRY(session_begin_results(s, NULL));
    EACH (t, s->targets)
        if (is_wanted(s, t))
            TRY(trace_target(c, t));
    return c->shown.count || c->exit_status ? session_require_ran(s, c->on_gpu || c->exit_status)
                                            : failure(LKS_ERROR_UNAVAILABLE, "nothing could be traced");
}

static int run_trace(const arguments *a)
{
    tracing c = {.arguments = a};
    bool recorded = a->count && text_ends_with(a->words[0], ".jsonl");
    int code = recorded ? exit_status_of(show_recorded(&c)) : session_close(&c.session, trace_targets(&c));
    values_clear(&c.shown);
    return graver_exit(code, c.exit_status);
}

static const command trace = {4,
                              "trace",
                              "TARGET [NAME=VALUE...]",
                              "where the time goes",
                              {session_options, options, reference_options},
                              run_trace};
COMMAND(trace);
