/* One problem, one result: also when the worker crashes, exits or hangs. */
#include "compare/program/check/check_run.h"

#include "common/system.h"
#include "compare/records/json_finding.h"

#include <stdlib.h>

bool has_passed(const json_t *result)
{
    return field_is(result, "verdict", "pass");
}

char *result_key(const json_t *result)
{
    char *params = params_as_text(json_object_get(result, "params"), NULL);
    char *key = text_of("%s/%s %s", get_text(result, "case"), get_text(result, "variant"), params);
    free(params);
    return key;
}

static json_t *new_result(const job *j, const json_t *params)
{
    const json_t *v = j->target->variant;
    json_t *result =
        json_pack("{ss ss ss so}", "case", get_text(j->target->of, "name"), "variant", get_text(v, "name"),
                  "backend", get_text(v, "backend"), "params", json_deep_copy(params));
    json_object_update(json_object_get(result, "params"), j->tuning);
    if (json_object_size(j->tuning))
        json_object_set(result, "tuning", j->tuning);
    if (json_object_get(v, "precision"))
        json_object_set(result, "precision", json_object_get(v, "precision"));
    if (get_flag(v, "peer"))
        put(result, "peer", json_true());
    return result;
}

json_t *skipped_result(const job *j, const json_t *params, const char *reason)
{
    json_t *result = new_result(j, params);
    put(result, "verdict", json_string("skip"));
    put(result, "reason", json_text("%s", reason));
    return result;
}

/* The worker said beforehand what a bad access would mean under the conditions of that call. */
static json_t *finding_of_death(const answer *a, const char *who)
{
    const json_t *suspicion = json_object_get(a->events, "announce");
    const char *stray = get_text(a->events, "stray");
    bool access = a->signal == SIGSEGV || a->signal == SIGBUS;
    json_t *finding =
        json_finding_new(json_text("%s %s%s%s", who, a->status.message, *stray ? " at an address " : "", stray));
    if (suspicion)
        json_object_update(finding, (json_t *)suspicion);
    json_object_del(finding, "phase");
    if (access && field_is(finding, "evidence", "observed") &&
        !(*stray && field_is(finding, "kind", "drift")))
        return finding;
    json_object_del(finding, "advice");
    if (*stray)
        json_finding_set_cause(finding, EVIDENCE_OBSERVED, "out-of-bounds", "a read or write %s", stray);
    else if (a->kind == TIMED_OUT)
        json_finding_set_cause(
            finding, EVIDENCE_OBSERVED, "hang",
            "a hang: a loop that never ends, or a deadlock; if it is only slow, raise --timeout");
    else if (!a->signal)
        json_finding_set_cause(finding, EVIDENCE_OBSERVED, "exit",
                          "it calls exit; a callback reports an error by returning it");
    else
        json_finding_set_cause(finding, EVIDENCE_OBSERVED, "crash", "%s",
                          access                 ? "a bad address, or a misaligned vector access"
                          : a->signal == SIGFPE  ? "an integer division by zero"
                          : a->signal == SIGABRT ? "a failed assertion, an exception or a damaged heap"
                                                 : "a crash");
    return finding;
}

/* A call that began in the last part of the time has not hung: the problem's calls are merely too slow
 * together. */
static bool is_merely_slow(const answer *a, const json_t *request, double timeout)
{
    return a->kind == TIMED_OUT && get_flag(request, "may_be_slow") &&
           clock_seconds() - a->heard < timeout * 0.75;
}

static void record_death(json_t *result, const job *j, const answer *a, bool flush, bool slow)
{
    const json_t *suspicion = json_object_get(a->events, "announce");
    bool in_reference = field_is(suspicion, "phase", "reference");
    json_t *finding =
        finding_of_death(a, in_reference || target_is_reference(j->target) ? "the reference" : "the variant");
    bool own =
        !slow && a->status.code != LKS_ERROR_MEMORY && (!in_reference || target_is_reference(j->target));
    if (own) {
        record_finding(result, a->kind == TIMED_OUT ? "timeout" : "crash", json_incref(finding));
    } else {
        put(result, "verdict", json_string("skip"));
        put(result, "reason", json_text("%s", get_text(finding, "what")));
        put(result, "code", json_integer(a->kind == TIMED_OUT ? LKS_ERROR_MEMORY : a->status.code));
    }
    if (flush)
        put(result, "excused", json_boolean(!*get_text(a->events, "stray")));
    json_decref(finding);
}

/* A failure that the worker had seen stands when it then runs out of time or memory. */
static bool record_early_finding(json_t *result, const answer *a)
{
    json_t *finding = json_object_get(a->events, "finding");
    if (!finding || (a->kind != TIMED_OUT && a->status.code != LKS_ERROR_MEMORY))
        return false;
    if (!json_object_get(finding, "kind"))
        json_finding_set_cause(finding, EVIDENCE_SIZE, "wrong", "not found, since the check %s",
                          a->status.message);
    record_finding(result, "fail", json_incref(finding));
    return true;
}

json_t *attempt(check_run *c, const job *j, const json_t *params, json_t *extras, lks_status *status)
{
    session *s = &c->session;
    json_t *result = new_result(j, params), *request = session_request(s, "check", j->target);
    json_object_set(request, "params", json_object_get(result, "params"));
    if (c->tolerance)
        json_object_set(request, "tolerance", c->tolerance);
    if (extras)
        json_object_update_new(request, extras);
    answer a = session_ask(s, json_incref(request), s->timeout * (s->wrapper ? 10 : 1), NULL);
    *status = a.kind == REFUSED || a.kind == INTERRUPTED ? a.status : success();
    if (a.kind == ANSWERED)
        json_object_update(result, a.reply);
    else if (!status->code && !record_early_finding(result, &a))
        record_death(result, j, &a, get_flag(request, "flush"), is_merely_slow(&a, request, s->timeout));
    json_decref(request);
    if (json_object_get(a.events, "notes"))
        json_object_set(result, "notes", json_object_get(a.events, "notes"));
    if ((get_flag(result, "poisoned") || a.kind == REFUSED) && !s->wrapper)
        session_retire_worker(s);
    json_object_del(result, "poisoned");
    json_object_del(result, "in_reference");
    answer_free(&a);
    if (!status->code)
        return result;
    json_decref(result);
    return NULL;
}
