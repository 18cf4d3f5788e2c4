#include "compare/program/check/ask_check.h"

#include "common/system.h"

#include <math.h>
#include <signal.h>

/* A judge holds an element in several copies, some as doubles, and its runner in a few more. */
static const double bytes_an_element = 64;
/* A sanitizer slows a kernel down by about this much. */
static const double wrapped_slowdown = 10;

/* The judge said beforehand what a bad access would mean under the conditions of that call. */
static finding *finding_of_death(const answer *a, const char *who)
{
    bool access = a->signal == SIGSEGV || a->signal == SIGBUS;
    finding hint = finding_copy(&a->hint), *f = BOXED(hint);
    f->what =
        text_of("%s %s%s%s", who, a->status.message, a->stray ? " at an address " : "", or_empty(a->stray));
    if (a->signal == SIGABRT && a->last_words)
        text_add(&f->what, ", after it printed: %s", a->last_words);
    if (access && f->evidence == EVIDENCE_OBSERVED && !(a->stray && f->kind == CAUSE_DRIFT))
        return f;

    free(f->advice);
    f->advice = NULL;
    if (a->stray)
        finding_set_cause(f, EVIDENCE_OBSERVED, CAUSE_OUT_OF_BOUNDS, "a read or write %s", a->stray);
    else if (a->kind == TIMED_OUT)
        finding_set_cause(
            f, EVIDENCE_OBSERVED, CAUSE_HANG,
            "a hang: a loop that never ends, or a deadlock; if it is only slow, raise --timeout");
    else if (!a->signal)
        finding_set_cause(f, EVIDENCE_OBSERVED, CAUSE_EXIT,
                          "it calls exit; a callback reports an error by returning it");
    else
        finding_set_cause(f, EVIDENCE_OBSERVED, CAUSE_CRASH, "%s",
                          access                 ? "a bad address, or a misaligned vector access"
                          : a->signal == SIGFPE  ? "an integer division by zero"
                          : a->signal == SIGABRT ? "a failed assertion, an exception or a damaged heap"
                                                 : "a crash");
    return f;
}

/* A call that began in the last part of the time has not hung: the problem's calls are merely too slow
 * together. */
static bool is_merely_slow(const answer *a, double timeout)
{
    return a->kind == TIMED_OUT && clock_seconds() - a->heard < timeout * 0.75;
}

static void record_death(result *r, const job *j, const answer *a, bool slow)
{
    bool is_reference = j->target->variant->is_reference, starved = a->status.code == LKS_ERROR_MEMORY;
    finding *f = finding_of_death(a, a->in_reference || is_reference ? "the reference" : "the variant");
    if (!slow && !starved && (!a->in_reference || is_reference)) {
        result_set_finding(r, a->kind == TIMED_OUT ? VERDICT_TIMEOUT : VERDICT_CRASH, f);
        return;
    }
    result_set_skipped(r,
                       a->kind == TIMED_OUT ? SKIP_TOO_SLOW
                       : starved            ? SKIP_NO_MEMORY
                                            : SKIP_REFERENCE_FAILED,
                       f->what);
    finding_free(f);
}

/* A failure that the judge had seen stands when the time or the memory then runs out, or the judge dies. */
static bool record_early_finding(result *r, answer *a)
{
    bool judge_died = a->kind == DIED && a->in_reference;
    if (!a->convicted || (a->kind != TIMED_OUT && a->status.code != LKS_ERROR_MEMORY && !judge_died))
        return false;
    if (!a->convicted->kind)
        finding_set_cause(a->convicted, EVIDENCE_SIZE, CAUSE_WRONG, "not found, since the check %s",
                          a->status.message);
    result_set_finding(r, VERDICT_FAIL, a->convicted);
    a->convicted = NULL;
    return true;
}

/* Gives the judge's result the names that it left out. */
static void name_result(result *r, result *names)
{
    r->case_name = names->case_name;
    r->variant = names->variant;
    r->backend = names->backend;
    r->params = names->params;
    r->tuning = names->tuning;
    r->precision = names->precision;
    r->peer = names->peer;
    r->baseline = names->baseline;
    *names = (result){0};
}

static lks_status ask_once(const job *j, check_question q, double bytes, check_reply *reply)
{
    q.mode.strict = j->settings && j->settings->strict;
    result names = result_for_job(j, q.params);
    check_request request = {subject_of(j->session, j->target, &names.params), q.mode, j->keep_bytes,
                             j->workers->deadly_patterns};
    double timeout = fmin(j->session->settings.timeout, q.timeout > 0 ? q.timeout : INFINITY),
           taken = admit(j->admission, bytes);
    *reply = (check_reply){0};
    answer a = workers_ask(j->workers, QUESTION(check, &request, reply),
                           timeout * (j->workers->wrapper ? wrapped_slowdown : 1), false);
    dismiss(j->admission, taken);

    bool deadly = a.in_reference && a.hard_pattern && !a.convicted &&
                  (a.kind == DIED || (a.kind == TIMED_OUT && !is_merely_slow(&a, timeout)));
    j->workers->deadly_patterns |= (int64_t)deadly << a.hard_pattern;

    result *r = &reply->result;
    name_result(r, &names);
    lks_status status = a.kind == REFUSED || a.kind == INTERRUPTED ? a.status : success();
    if (a.kind != ANSWERED && !status.code && !record_early_finding(r, &a)) {
        record_death(r, j, &a, q.may_be_slow && is_merely_slow(&a, timeout));
        reply->excused = q.mode.flush && !a.stray;
    }
    texts_extend(&r->notes, &a.notes);
    if (reply->poisoned && !j->workers->wrapper)
        retire_runner(j->workers, USUAL_PATIENCE);
    answer_free(&a);
    return status;
}

/* Other work takes time and memory, and moves the gauge by which a leak on a GPU is seen. */
static bool may_be_crowded_out(const result *r)
{
    return r->verdict == VERDICT_TIMEOUT || r->skipped == SKIP_TOO_SLOW || r->skipped == SKIP_NO_MEMORY ||
           (r->finding && r->finding->kind == CAUSE_LEAK);
}

lks_status ask_check(const job *j, check_question q, check_reply *reply)
{
    /* Hard data on which the reference crashes or hangs is set aside, and the problem is tried without it. */
    *reply = (check_reply){0};
    for (int64_t known = -1; known != j->workers->deadly_patterns;) {
        known = j->workers->deadly_patterns;
        check_reply_clear(reply);
        TRY(ask_once(j, q, (double)q.elements * bytes_an_element, reply));
    }
    if (!j->admission || q.timeout > 0 || !may_be_crowded_out(&reply->result))
        return success();
    check_reply_clear(reply);
    retire_runner(j->workers, USUAL_PATIENCE);
    return ask_once(j, q, INFINITY, reply);
}
