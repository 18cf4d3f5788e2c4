/* From a variant's failures to one small problem that shows the likeliest cause, and the command that replays
 * it. */
#include "compare/program/check/check_run.h"

#include "common/system.h"
#include "compare/records/json_finding.h"

#include <stdlib.h>
#include <string.h>

static const double shrink_seconds = 3;

static json_t *finding_of(const json_t *result)
{
    return json_object_get(result, "finding");
}

json_t *size_names(const job *j)
{
    json_t *names = json_array(), *parameter;
    const char *name;
    json_object_foreach (json_object_get(j->target->of, "parameters"), name, parameter)
        if (field_is(parameter, "kind", "size"))
            push(names, json_string(name));
    return names;
}

/* "The last 3 elements" says more than "every element". */
static bool is_partial(const json_t *result)
{
    return get_integer(finding_of(result), "wrong") < get_integer(finding_of(result), "elements");
}

/* A cause that was seen counts most, and one guessed from the errors' size counts least, the less so the
 * larger the problem. What the first failure was seen to do stands, since it may have spoilt the process for
 * the rest. */
static const char *elect_kind(const json_t *failures)
{
    const json_t *first = finding_of(json_array_get(failures, 0));
    if (json_finding_evidence(first) == EVIDENCE_OBSERVED)
        return get_text(first, "kind");
    json_t *votes = json_object();
    const char *best = get_text(first, "kind");
    for (size_t i = 0; i < json_array_size(failures); i++) {
        const json_t *finding = finding_of(json_array_get(failures, i));
        const char *kind = get_text(finding, "kind");
        evidence how = json_finding_evidence(finding);
        double weight = how == EVIDENCE_OBSERVED                                ? 2
                        : how == EVIDENCE_PATTERN || text_is(kind, "precision") ? 1
                                                                                : 1.0 / (double)(i + 2);
        put(votes, kind, json_real(json_number_value(json_object_get(votes, kind)) + weight));
        best =
            json_number_value(json_object_get(votes, kind)) > json_number_value(json_object_get(votes, best))
                ? kind
                : best;
    }
    json_decref(votes);
    return best;
}

static int clarity(const json_t *result)
{
    return 2 * (int)json_finding_evidence(finding_of(result)) + is_partial(result);
}

static json_t *choose_example(const json_t *failures)
{
    const char *kind = elect_kind(failures);
    json_t *best = NULL, *result;
    size_t index, alike = 0, partial = 0;
    json_array_foreach (failures, index, result) {
        alike += field_is(finding_of(result), "kind", kind);
        partial += field_is(finding_of(result), "kind", kind) && is_partial(result);
    }
    json_array_foreach (failures, index, result) {
        if (!field_is(finding_of(result), "kind", kind))
            continue;
        int gain = !best                 ? 1
                   : partial * 2 > alike ? clarity(result) - clarity(best)
                                         : clarity(result) / 2 - clarity(best) / 2;
        if (gain > 0 || (gain == 0 && get_integer(result, "elements") < get_integer(best, "elements")))
            best = result;
    }
    return best;
}

static json_t *retry(check_run *c, const job *j, const json_t *params, const json_t *like, json_t *extras)
{
    const char *kind = get_text(finding_of(like), "kind");
    lks_status status;
    extras = extras ? extras : json_object();
    put(extras, "soak", json_boolean(text_is(kind, "leak") || text_is(kind, "drift")));
    json_t *result = attempt(c, j, params, json_incref(extras), &status);
    if (has_passed(result) && text_is(kind, "out-of-bounds")) {
        put(extras, "flush", json_true());
        json_decref(result);
        result = attempt(c, j, params, json_incref(extras), &status);
    }
    json_decref(extras);
    if (result_is_wrong(result) && !get_flag(result, "excused"))
        return result;
    json_decref(result);
    return NULL;
}

/* Halving loses a remainder that may be the point, so candidates that keep one come first. */
static bool shrink_size(check_run *c, const job *j, const char *name, json_t **example)
{
    int64_t value = get_integer(json_object_get(*example, "params"), name);
    int64_t step = GREATER(get_integer(json_object_get(j->target->variant, "multiples"), name), 1);
    int64_t least =
        LESSER(value, get_integer(json_object_get(json_object_get(j->target->of, "parameters"), name), "lo"));
    const int64_t candidates[] = {least,
                                  value % 8 + 8,
                                  value % 64 + 64,
                                  value % 1024 + 1024,
                                  value / 2,
                                  value - value / 4,
                                  value <= 16 ? value - step : value};
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        int64_t smaller = (candidates[i] + step - 1) / step * step;
        if (smaller >= value || smaller < least)
            continue;
        json_t *params = json_deep_copy(json_object_get(*example, "params"));
        put(params, name, json_integer(smaller));
        json_t *result = retry(c, j, params, *example, NULL);
        json_decref(params);
        bool as_good = result &&
                       field_is(finding_of(result), "kind", get_text(finding_of(*example), "kind")) &&
                       clarity(result) >= clarity(*example);
        json_decref(as_good ? *example : result);
        if (as_good) {
            *example = result;
            return true;
        }
    }
    return false;
}

static void shrink(check_run *c, const job *j, json_t **example)
{
    json_t *sizes = size_names(j);
    double deadline = clock_seconds() + shrink_seconds;
    for (bool shrunk = true; shrunk;) {
        shrunk = false;
        for (size_t i = 0; i < json_array_size(sizes) && clock_seconds() < deadline && !interrupted; i++)
            shrunk |= shrink_size(c, j, json_string_value(json_array_get(sizes, i)), example);
    }
    json_decref(sizes);
}

/* Takes the word over. */
static void add_owned_word(char **line, char *word)
{
    text_add_word(line, word);
    free(word);
}

static json_t *replay_command(const check_run *c, const job *j, const json_t *params)
{
    const session *s = &c->session;
    char *line = text_of("lockstep check");
    size_t index;
    json_t *item;
    json_array_foreach (s->plugins, index, item)
        add_owned_word(&line, json_bytes_of(json_object_get(item, "word")));
    add_owned_word(&line, target_name(j->target));
    json_array_foreach (s->words, index, item) {
        char *word = json_bytes_of(item);
        if (!json_object_getn(params, word, strcspn(word, "=")))
            text_add_word(&line, word);
        free(word);
    }
    const char *name;
    json_object_foreach ((json_t *)params, name, item) {
        char *value = value_as_text(item);
        add_owned_word(&line, text_of("%s=%s", name, value));
        free(value);
    }
    text_add(&line, " --seed %lld", (long long)s->seed);
    static const char *const carried[] = {"--rtol", "--atol", "--timeout", "--sanitize"};
    for (size_t i = 0; i < COUNT_OF(carried); i++)
        if (option_text(s->arguments, carried[i]))
            text_add(&line, " %s%s%s", carried[i], *option_text(s->arguments, carried[i]) ? " " : "",
                     option_text(s->arguments, carried[i]));
    json_t *text = json_text("%s", line);
    free(line);
    return text;
}

/* In a new process, as the replay will be. With --save, that run also leaves its arrays. */
static lks_status confirm(check_run *c, const job *j, const json_t *example, json_t *diagnosis)
{
    const char *save = option_text(c->session.arguments, "--save");
    char *name = text_make_file_name(text_of("%s", j->name)),
         *folder = save ? text_of("%s/%s", save, name) : NULL;
    lks_status status = folder ? make_directories(folder) : success();
    json_t *again = NULL;
    session_retire_worker(&c->session);
    for (int i = 0; i < 3 && !again && !status.code; i++)
        again = retry(c, j, json_object_get(example, "params"), example,
                      folder ? json_pack("{so}", "save", json_bytes(folder)) : NULL);
    put(diagnosis, "reproduced", json_boolean(again));
    if (folder && again)
        put(diagnosis, "saved", json_text("%s", folder));
    json_decref(again);
    free(name);
    free(folder);
    return status;
}

static lks_status investigate(check_run *c, job *j, json_t *example)
{
    const char *kind = get_text(finding_of(example), "kind");
    bool repeatable = !field_is(example, "verdict", "timeout") && !text_is(kind, "sanitizer");
    bool of_one_call = repeatable && !text_is(kind, "leak") && !text_is(kind, "drift") &&
                       !text_is(kind, "race") && !text_is(kind, "unjoined");
    json_t *shrunk = json_incref(example);
    if (of_one_call)
        shrink(c, j, &shrunk);
    json_t *diagnosis = j->diagnosis = json_pack("{sO sO}", "case", json_object_get(example, "case"),
                                                 "variant", json_object_get(example, "variant"));
    lks_status status = repeatable ? confirm(c, j, shrunk, diagnosis) : success();
    if (!status.code && repeatable && !get_flag(diagnosis, "reproduced") && shrunk != example) {
        json_decref(shrunk);
        shrunk = json_incref(example);
        status = confirm(c, j, shrunk, diagnosis);
    }
    json_object_set(diagnosis, "params", json_object_get(shrunk, "params"));
    json_object_set(diagnosis, "verdict", json_object_get(shrunk, "verdict"));
    put(diagnosis, "finding", json_deep_copy(finding_of(shrunk)));
    put(diagnosis, "replay", replay_command(c, j, json_object_get(shrunk, "params")));
    json_decref(shrunk);
    if (of_one_call && !status.code)
        find_size_rule(c, j, diagnosis);
    json_t *objection = NULL;
    if (repeatable && option_text(c->session.arguments, "--sanitize")) {
        lks_status sanitized = sanitize(c, j, json_object_get(diagnosis, "params"), &objection);
        if (sanitized.code && !interrupted)
            print_note(sanitized.message);
    }
    if (objection)
        json_object_set(json_object_get(diagnosis, "finding"), "sanitizer",
                        json_object_get(finding_of(objection), "sanitizer"));
    json_decref(objection);
    return interrupted ? interruption() : status;
}

lks_status diagnose_job(check_run *c, job *j)
{
    json_t *failures = json_array(), *result;
    size_t index;
    json_array_foreach (j->results, index, result)
        if (result_is_wrong(result))
            json_array_append(failures, result);
    json_int_t failed = (json_int_t)json_array_size(failures);
    json_t *example = failed ? choose_example(failures) : NULL;
    json_decref(failures);
    if (!example)
        return success();
    TRY(investigate(c, j, example));
    put(j->diagnosis, "failed", json_integer(failed));
    put(j->diagnosis, "passed", json_integer(count_verdicts(j, "pass")));
    if (json_object_size(j->tuning))
        json_object_set(j->diagnosis, "tuning", j->tuning);
    char *key = text_of("diagnosis %s", j->name);
    bool known = json_object_get(c->earlier, key);
    free(key);
    return known ? success() : results_write(&c->session.results, "diagnosis", j->diagnosis);
}
