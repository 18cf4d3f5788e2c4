#include "compare/program/check/shrink.h"

#include "common/system.h"
#include "compare/program/charts/error_map.h"
#include "compare/program/check/ask_check.h"
#include "compare/program/check/python_advice.h"
#include "compare/program/check/sanitize.h"
#include "compare/program/check/size_rules.h"
#include "compare/program/workers/progress.h"

static const double shrink_seconds = 3;

/* A result that was read back from a file may lack its finding. */
static bool is_example(const result *r)
{
    return has_failed(r) && r->finding;
}

/* "The last 3 elements" says more than "every element". */
static bool is_partial(const result *r)
{
    const wrong_values *values = r->finding->values;
    return values && values->wrong < values->elements;
}

/* A cause that was seen counts most, and one guessed from the errors' size counts least, the less so the
 * larger the problem. What the first failure was seen to do stands, since it may have spoilt the process for
 * the rest. */
static cause_kind elect_kind(const job *j)
{
    double votes[CAUSE_KINDS] = {0};
    cause_kind best = CAUSE_UNKNOWN;
    int seen = 0;
    EACH (r, j->results) {
        if (!is_example(r))
            continue;
        const finding *f = r->finding;
        if (!seen++ && f->evidence == EVIDENCE_OBSERVED)
            return f->kind;
        votes[f->kind] += f->evidence == EVIDENCE_OBSERVED                                ? 2
                          : f->evidence == EVIDENCE_PATTERN || f->kind == CAUSE_PRECISION ? 1
                                                                                          : 1.0 / (seen + 1);
        best = votes[f->kind] > votes[best] ? f->kind : best;
    }
    return best;
}

static int clarity(const result *r)
{
    return 2 * (int)r->finding->evidence + is_partial(r);
}

static const result *choose_example(const job *j)
{
    cause_kind kind = elect_kind(j);
    const result *best = NULL;
    int alike = 0, partial = 0;
    EACH (r, j->results)
        if (is_example(r) && r->finding->kind == kind) {
            alike++;
            partial += is_partial(r);
        }
    EACH (r, j->results) {
        if (!is_example(r) || r->finding->kind != kind)
            continue;
        int gain = !best                 ? 1
                   : partial * 2 > alike ? clarity(r) - clarity(best)
                                         : clarity(r) / 2 - clarity(best) / 2;
        if (gain > 0 || (gain == 0 && r->elements < best->elements))
            best = r;
    }
    return best;
}

/* Under whatever the example's cause needs. True if it fails; the caller clears the reply. */
static bool fails_again(const job *j, const named_values *params, const result *like, char *save,
                        check_reply *reply)
{
    const cause_traits *cause = traits_of(like->finding->kind);
    check_question q = {.params = params,
                        .elements = like->elements,
                        .mode = {.soak = cause->needs_soak, .timed = cause->needs_timing, .save = save}};
    lks_status status = ask_check(j, q, reply);
    if (status.code)
        result_set_skipped(&reply->result, SKIP_NOT_TRIED, status.message);
    if (has_passed(&reply->result) && cause->needs_flush) {
        q.mode.flush = true;
        check_reply_clear(reply);
        ask_check(j, q, reply);
    }
    reply->result.elements = like->elements;
    return has_failed(&reply->result) && !reply->excused;
}

/* Halving loses a remainder that may be the point, so candidates that keep one come first. */
static bool shrink_size(const job *j, const parameter_info *size, double deadline, result *example)
{
    int64_t value = values_integer(&example->params, size->name), least = LESSER(value, size->lo);
    int64_t step = GREATER(values_integer(&j->target->variant->multiples, size->name), 1);
    const int64_t candidates[] = {least,
                                  value % 8 + 8,
                                  value % 64 + 64,
                                  value % 1024 + 1024,
                                  value / 2,
                                  value - value / 4,
                                  value <= 16 ? value - step : value};
    bool shrunk = false;
    for (size_t i = 0; i < COUNT_OF(candidates) && !shrunk && clock_seconds() < deadline; i++) {
        int64_t smaller = (candidates[i] + step - 1) / step * step;
        if (smaller >= value || smaller < least)
            continue;
        named_values params = values_copy(&example->params);
        values_set_integer(&params, size->name, smaller);
        check_reply reply;
        shrunk = fails_again(j, &params, example, NULL, &reply) &&
                 reply.result.finding->kind == example->finding->kind &&
                 clarity(&reply.result) >= clarity(example);
        if (shrunk) {
            result_clear(example);
            *example = result_copy(&reply.result);
        }
        check_reply_clear(&reply);
        values_clear(&params);
    }
    return shrunk;
}

static void shrink(const job *j, result *example)
{
    double deadline = clock_seconds() + shrink_seconds;
    for (bool shrunk = true; shrunk;) {
        shrunk = false;
        EACH (p, j->target->of->parameters)
            if (p->kind == PARAMETER_SIZE && !interrupted)
                shrunk |= shrink_size(j, p, deadline, example);
    }
}

/* Takes the word over. */
static void add_owned_word(char **line, char *word)
{
    text_add_word(line, word);
    free(word);
}

static char *replay_command(const job *j, const named_values *params, bool timed)
{
    const session *s = j->session;
    char *line = text_of("lockstep %s", timed ? "sweep" : "check");
    EACH (plugin, s->plugins)
        text_add_word(&line, plugin->word);
    add_owned_word(&line, target_name(j->target));
    EACH (word, s->words) {
        char *name = text_of("%.*s", (int)strcspn(*word, "="), *word);
        if (!values_find(params, name))
            text_add_word(&line, *word);
        free(name);
    }
    EACH (param, *params) {
        char *value = value_text(param);
        add_owned_word(&line, text_of("%s=%s", param->name, value));
        free(value);
    }
    text_add(&line, " --seed %lld%s", (long long)s->settings.seed, or_empty(j->settings->replay_options));
    return text_make_plain(line);
}

/* In a new process, as the replay will be. With --save, that run also leaves its arrays. */
static lks_status confirm(const job *j, const result *example, diagnosis *d)
{
    char *name = text_make_file_name(text_copy(j->name)),
         *folder = j->settings->save ? text_of("%s/%s", j->settings->save, name) : NULL;
    lks_status status = folder ? make_directories(folder) : success();
    retire_runner(j->workers, USUAL_PATIENCE);
    d->reproduced = SAID_NO;
    for (int i = 0; i < 3 && d->reproduced == SAID_NO && !status.code; i++) {
        check_reply reply;
        if (fails_again(j, &example->params, example, folder, &reply)) {
            d->reproduced = SAID_YES;
            d->saved = text_copy(folder);
        }
        if (reply.map)
            status = draw_error_map(folder, reply.map);
        if (folder && reply.result.verdict == VERDICT_SKIP && !interrupted) {
            print_aside("lockstep: the failure of %s can't be saved: %s", j->name, reply.result.reason);
            free(folder);
            folder = NULL;
        }
        check_reply_clear(&reply);
    }
    free(name);
    free(folder);
    return status;
}

static void add_sanitizer_lines(const job *j, diagnosis *d)
{
    result objection = {0};
    lks_status status = sanitize(j, &d->params, &objection);
    if (status.code && !interrupted)
        print_note(status.message);
    if (objection.finding)
        texts_extend(&d->finding.sanitizer, &objection.finding->sanitizer);
    result_clear(&objection);
}

static lks_status investigate(const job *j, const result *example, diagnosis *d)
{
    const cause_traits *cause = traits_of(example->finding->kind);
    bool repeatable = example->verdict != VERDICT_TIMEOUT && !cause->by_tool;
    bool of_one_call = repeatable && !cause->needs_soak && !cause->by_chance;
    result shrunk = result_copy(example);
    if (of_one_call)
        shrink(j, &shrunk);
    const result *shown = &shrunk;
    lks_status status = repeatable ? confirm(j, shown, d) : success();
    if (!status.code && d->reproduced == SAID_NO && !values_hold_all(&shrunk.params, &example->params))
        status = confirm(j, shown = example, d);
    d->params = values_copy(&shown->params);
    d->verdict = shown->verdict;
    d->finding = finding_copy(shown->finding);
    d->replay = replay_command(j, &d->params, cause->needs_timing);
    result_clear(&shrunk);

    if (of_one_call && !status.code)
        find_size_rule(j, d);
    if (repeatable && j->settings->sanitize)
        add_sanitizer_lines(j, d);
    return interrupted ? interruption() : status;
}

lks_status diagnose_job(job *j)
{
    diagnosis d = {.verdict = VERDICT_FAIL, .passed = count_verdicts(j, VERDICT_PASS)};
    EACH (r, j->results)
        d.failed += has_failed(r);
    if (!d.failed)
        return success();
    d.case_name = text_copy(j->target->of->name);
    d.variant = text_copy(j->target->variant->name);
    d.tuning = values_copy(&j->tuning);
    const result *example = choose_example(j);
    lks_status status = example ? investigate(j, example, &d) : success();
    int64_t plugin = j->target->variant->plugin;
    if (plugin && text_ends_with(j->session->plugins.at[plugin - 1].word, ".py"))
        spell_in_python(&d.finding);
    j->diagnosis = BOXED(d);
    return status;
}
