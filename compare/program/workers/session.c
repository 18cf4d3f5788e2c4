#include "compare/program/workers/session.h"

#include "compare/program/plugins/compile.h"
#include "compare/program/workers/progress.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

const option session_options[] = {{"-o", "FILE", "write the results there, as JSON Lines"},
                                  {"--seed", "N", "use the data of an earlier run"},
                                  {"--timeout", "SECONDS", "the longest that one problem may take"},
                                  {"--require-gpu", NULL, "exit with 3, and not skip, when there is no GPU"},
                                  {NULL, NULL, NULL}};

const option tolerance_options[] = {
    {"--rtol", "X", "allow X times the expected value, in place of Lockstep's own allowance"},
    {"--atol", "X", "allow X, likewise; the two add up"},
    {NULL, NULL, NULL}};

lks_status read_tolerance(const arguments *a, json_t **tolerance)
{
    double absolute = 0, relative = 0;
    TRY(option_number(a, "--atol", 0, 1e300, &absolute));
    TRY(option_number(a, "--rtol", 0, 1e300, &relative));
    bool given = option_text(a, "--atol") || option_text(a, "--rtol");
    *tolerance = given ? json_pack("{sf sf}", "absolute", absolute, "relative", relative) : NULL;
    return success();
}

/* Opening a GPU can take a while, which is not the variant's doing. */
static const double start_up_timeout = 120;

static json_t *printed_notes;

void print_note(const char *text)
{
    printed_notes = printed_notes ? printed_notes : json_object();
    if (json_object_get(printed_notes, text))
        return;
    put(printed_notes, text, json_true());
    progress_clear();
    fprintf(stderr, "note: %s\n", text);
}

static void show_event(const char *event, const json_t *body)
{
    if (text_is(event, "note"))
        print_note(json_string_value(body));
    else if (text_is(event, "progress"))
        progress_set(get_number(body, "share"), "%s", get_text(body, "text"));
}

static lks_status load_plugin(session *s, const json_t *request)
{
    answer a = worker_ask(&s->worker, request, fmax(s->timeout, 10), show_event);
    answer_free(&a);
    if (a.kind == DIED || a.kind == TIMED_OUT)
        return bad_input("while it was being loaded, %.200s %.200s", get_text(request, "name"),
                         a.status.message);
    return a.status;
}

answer session_ask(session *s, json_t *request, double timeout, event_fn *listen)
{
    answer a = {.kind = REFUSED};
    if (!s->worker.process) {
        a.status = worker_start(&s->worker, s->wrapper);
        s->worker.transcript = s->wrapper && !a.status.code ? text_of("%s", "") : NULL;
        for (size_t i = 0; i < json_array_size(s->plugins) && !a.status.code; i++)
            a.status = load_plugin(s, json_array_get(s->plugins, i));
    }
    if (!a.status.code)
        a = worker_ask(&s->worker, request, timeout, listen);
    a.kind = interrupted && a.kind == REFUSED ? INTERRUPTED : a.kind;
    json_decref(request);
    return a;
}

lks_status session_query(session *s, json_t *request, double timeout, json_t **reply)
{
    char *subject = text_of("%s", *get_text(request, "case") ? get_text(request, "case") : "the worker");
    answer a = session_ask(s, request, timeout, show_event);
    progress_end();
    if (a.kind == DIED || a.kind == TIMED_OUT)
        a.status = failure(a.status.code, "%s %.300s", subject, a.status.message);
    if (reply)
        *reply = json_incref(a.reply);
    answer_free(&a);
    free(subject);
    return a.status;
}

json_t *session_request(const session *s, const char *name, const target *t)
{
    json_t *request =
        json_pack("{ss sO sI}", "request", name, "words", s->words, "seed", (json_int_t)s->seed);
    if (t) {
        json_object_set(request, "case", json_object_get(t->of, "name"));
        json_object_set(request, "variant", json_object_get(t->variant, "name"));
    }
    return request;
}

void session_retire_worker(session *s)
{
    worker_stop(&s->worker, interrupted ? 0 : 5);
    free(s->worker.transcript);
    s->worker.transcript = NULL;
}

static lks_status add_plugin(session *s, const char *path)
{
    char *library = NULL;
    compile_target machine = {get_text(json_object_get(s->machine, "cpu"), "name"),
                              get_text(json_object_get(s->machine, "gpu"), "capability")};
    lks_status status = compile_plugin(path, &machine, &library);
    json_t *request =
        json_pack("{ss so so so}", "request", "load", "path", json_bytes(library ? library : ""), "name",
                  json_text("%s", path), "word", json_bytes(path));
    free(library);
    for (size_t i = 0; i < json_array_size(s->plugins) && !status.code; i++)
        if (json_equal(json_object_get(json_array_get(s->plugins, i), "path"),
                       json_object_get(request, "path")))
            status = bad_input("%.300s is named twice", path);
    push(s->plugins, request);
    return status.code ? status : load_plugin(s, request);
}

static lks_status read_words(session *s, json_t *patterns)
{
    for (char **word = s->arguments->words; word < s->arguments->words + s->arguments->count; word++)
        if (is_plugin_name(*word) && (!strchr(*word, '=') || access(*word, F_OK) == 0))
            TRY(add_plugin(s, *word));
        else if (strchr(*word, '='))
            push(s->words, json_bytes(*word));
        else
            push(patterns, json_string_nocheck(*word));
    return success();
}

static lks_status read_options(session *s)
{
    uint32_t fresh = 0;
    double seed =
        getrandom(&fresh, sizeof fresh, 0) == sizeof fresh ? fresh % 1000000000 : (double)time(NULL);
    TRY(option_number(s->arguments, "--seed", 0, 0x1p53 - 1, &seed));
    if (seed != floor(seed))
        return bad_input("--seed must be a whole number");
    s->seed = (int64_t)seed;
    return option_number(s->arguments, "--timeout", 1e-3, 1e9, &s->timeout);
}

lks_status session_open(session *s, const arguments *a, double default_timeout, bool baseline)
{
    *s =
        (session){.arguments = a, .plugins = json_array(), .words = json_array(), .timeout = default_timeout};
    catch_interrupts();
    TRY(read_options(s));
    lks_status status = session_query(s, session_request(s, "machine", NULL), start_up_timeout, &s->machine);
    if (status.code)
        return with_code(LKS_ERROR_UNAVAILABLE, status);
    json_t *patterns = json_array();
    status = read_words(s, patterns);
    if (!status.code)
        status = session_query(s, session_request(s, "catalog", NULL), start_up_timeout, &s->catalog);
    if (!status.code)
        status = choose_targets(s, patterns, baseline);
    json_decref(patterns);
    if (!status.code && option_text(a, "--require-gpu") && json_object_get(s->machine, "no_gpu"))
        return failure(LKS_ERROR_UNAVAILABLE, "%s", get_text(s->machine, "no_gpu"));
    return status;
}

lks_status session_begin_results(session *s, const char *path, json_t *more)
{
    if (!path)
        return success();
    TRY(results_open(&s->results, path));
    json_t *run = json_pack("{si so sI ss ss}", "format", RESULTS_FORMAT, "command",
                            json_text("%s", s->arguments->line), "seed", (json_int_t)s->seed, "version",
                            LKS_VERSION, "date", date_figure().text);
    json_object_update(run, s->machine);
    if (more)
        json_object_update(run, more);
    lks_status status = results_write(&s->results, "run", run);
    json_decref(run);
    return status;
}

int session_close(session *s, lks_status status)
{
    progress_end();
    session_retire_worker(s);
    lks_status closed = results_close(&s->results);
    json_decref(s->plugins);
    json_decref(s->words);
    json_decref(s->machine);
    json_decref(s->catalog);
    json_decref(printed_notes);
    printed_notes = NULL;
    free(s->targets);
    pass_on_interrupt();
    return exit_status_of(status.code ? status : closed);
}

const char *target_obstacle(const session *s, const target *t)
{
    return field_is(t->variant, "backend", "cuda") ? json_string_value(json_object_get(s->machine, "no_gpu"))
                                                   : NULL;
}

char *target_name(const target *t)
{
    return text_of("%s/%s", get_text(t->of, "name"), get_text(t->variant, "name"));
}

bool target_is_reference(const target *t)
{
    return field_is(t->variant, "name", "reference");
}
