#include "compare/program/check/take_problems.h"

#include "common/system.h"
#include "compare/program/check/sanitize.h"
#include "compare/program/workers/progress.h"
#include "compare/records/review.h"

#include <math.h>

enum {
    SOAK_ELEMENTS = 4096,
    SMALL_ELEMENTS = 1 << 17,
    MOST_CRASHES = 4,
    MOST_FAILURES = 8,
    FLUSHES = 8,
    MOST_EXCUSES = 2,
    MANY_PROBLEMS = 24,
    MOST_SHARED_ELEMENTS = 1 << 22
};

/* Of the problems that a check chooses, the first to pass above each of these sizes is sanitized. */
static const int64_t sanitized_above[] = {0, 1024, 8192};

/* Beyond its declared range, code that is quadratic would take minutes, and code that is linear a moment. */
static const double beyond_range_seconds = 3;

/* A problem that takes longer is likely to keep the cores busy by itself. */
static const double longest_shared_seconds = 2;

typedef struct {
    job *job;
    team *team;
    const job_listener *listener;
    const planned_problem *soaked;
    int offered; /* the last problem that was considered for the team */
    int passes, failures, crashes, flushes, excuses, sanitized;
    double hung_at;              /* the least cost at which it hung, or 0 */
    double costs[2], seconds[2]; /* of the two costliest problems so far, the greater last */
    text_set companions;
} job_state;

double cost_of(const planned_problem *problem)
{
    return fmax((double)problem->elements, problem->flops / 256);
}

static void learn_pace(job_state *k, double cost, double seconds)
{
    if (cost < k->costs[1])
        return;
    int replaced = cost < 2 * k->costs[1];
    k->costs[0] = replaced ? k->costs[0] : k->costs[1];
    k->seconds[0] = replaced ? k->seconds[0] : k->seconds[1];
    k->costs[1] = cost;
    k->seconds[1] = seconds;
}

/* A case that declares no work may still be quadratic or cubic, which the last two problems show. */
static double expected_seconds(const job_state *k, double cost)
{
    if (k->seconds[1] < 0.25 || k->costs[0] <= 0 || cost <= k->costs[1])
        return 0;
    double power = log(k->seconds[1] / k->seconds[0]) / log(k->costs[1] / k->costs[0]);
    return power < 1.2 ? 0 : k->seconds[1] * pow(cost / k->costs[1], fmin(power, 3));
}

/* What the user named is always tried, unless something smaller has hung. */
static const char *reason_to_pass_over(const job_state *k, const planned_problem *problem)
{
    if (k->hung_at > 0 && cost_of(problem) >= k->hung_at)
        return "not tried, since a smaller problem did not finish";
    if (!problem->chosen)
        return NULL;
    if (k->crashes >= MOST_CRASHES)
        return "not tried, after several crashes";
    if (k->failures >= MOST_FAILURES && problem->elements > SMALL_ELEMENTS)
        return "not tried, after many failures";
    return expected_seconds(k, cost_of(problem)) > k->job->session->settings.timeout
               ? "not tried, since it would pass the --timeout"
               : NULL;
}

static void replace(result *r, result *other)
{
    result_clear(r);
    *r = *other;
    *other = (result){0};
}

/* Where the tool gives no verdict, the result keeps its pass and its times, and the run exits 3. */
static lks_status look_with_sanitizer(const job *j, const named_values *params, result *r)
{
    result objection = {0};
    lks_status status = sanitize(j, params, &objection);
    if (objection.verdict) {
        replace(r, &objection);
    } else if (interrupted) {
        return interruption();
    } else if (status.code) {
        r->blocked = BLOCKED_BY_MACHINE;
        text_replace(&r->reason, "%s", status.message);
    }
    return success();
}

/* Further looks at a problem that has passed. Each may turn its result into a failure. */
static lks_status look_further(job_state *k, const planned_problem *problem, result *r)
{
    const check_settings *settings = k->job->settings;
    lks_status status = success();
    if (!settings->session.timed && problem->elements <= SMALL_ELEMENTS && k->excuses < MOST_EXCUSES &&
        (!problem->chosen || k->flushes++ % 4 == 0 || k->flushes <= FLUSHES)) {
        check_reply flushed;
        status =
            ask_check(k->job, (check_question){.params = &problem->params, .mode.flush = true}, &flushed);
        k->excuses += flushed.excused;
        if (has_failed(&flushed.result) && !flushed.excused)
            replace(r, &flushed.result);
        check_reply_clear(&flushed);
    }
    if (!status.code && has_passed(r) && settings->sanitize &&
        k->sanitized < (int)COUNT_OF(sanitized_above) &&
        (!problem->chosen || problem->elements > sanitized_above[k->sanitized])) {
        k->sanitized++;
        status = look_with_sanitizer(k->job, &problem->params, r);
    }
    return status;
}

/* Takes the result over. */
static lks_status keep(job_state *k, const planned_problem *problem, result *r)
{
    bool timed = k->job->settings->session.timed;
    for (int i = 0; (timed || !problem->chosen) && i < r->notes.count; i++)
        print_note(r->notes.at[i]);
    if (timed)
        texts_extend(&r->axis, &problem->axis);
    /* The machine's limits matter to the exit status only where the user asked for that problem. */
    if (r->skipped == SKIP_REFERENCE_FAILED)
        r->blocked = BLOCKED_BY_REFERENCE;
    if ((r->skipped == SKIP_NO_MEMORY || r->skipped == SKIP_TOO_SLOW) && !problem->chosen)
        r->blocked = BLOCKED_BY_MACHINE;
    r->elements = problem->elements;
    review_result(r, k->job->session->machine.ceilings);
    k->passes += has_passed(r);
    return k->listener->keep(k->listener->run, k->job, r, true);
}

/* In a long sum, a measured tolerance can hide a dropped term. The smaller problem is kept only if it fails.
 */
static lks_status check_companion(job_state *k, const named_values *params)
{
    char *key = values_text(params, NULL);
    check_reply small = {0};
    lks_status status = set_add_new(&k->companions, key)
                            ? ask_check(k->job, (check_question){.params = params}, &small)
                            : success();
    if (!status.code && has_failed(&small.result))
        status = keep(k, &(planned_problem){0}, &small.result);
    check_reply_clear(&small);
    free(key);
    return status;
}

/* Beyond the declared range, only a failure that starts at the limit counts. Anything else leaves no result.
 */
static lks_status try_beyond_range(job_state *k, const planned_problem *problem)
{
    check_question q = {.params = &problem->params,
                        .elements = problem->elements,
                        .timeout = beyond_range_seconds,
                        .mode.sampled = true};
    check_reply beyond, within = {0};
    lks_status status = ask_check(k->job, q, &beyond);
    q.params = &problem->control;
    if (!status.code && has_failed(&beyond.result) && beyond.result.verdict != VERDICT_TIMEOUT)
        status = ask_check(k->job, q, &within);
    if (!status.code &&
        (has_passed(&beyond.result) || (has_passed(&within.result) && !beyond.result.finding->on_hard_data)))
        status = keep(k, problem, &beyond.result);
    check_reply_clear(&beyond);
    check_reply_clear(&within);
    return status;
}

static check_question question_for(const job_state *k, const planned_problem *problem)
{
    const check_settings *settings = k->job->settings;
    return (check_question){.params = &problem->params,
                            .elements = problem->elements,
                            .may_be_slow = problem->chosen && k->passes,
                            .mode = {.soak = problem == k->soaked,
                                     .sampled = problem->chosen && k->job->problems.count >= MANY_PROBLEMS,
                                     .timed = settings->session.timed,
                                     .warm = settings->warm}};
}

static const result *earlier_result_for(const job_state *k, const named_values *params)
{
    result r = result_for_job(k->job, params);
    char *name = result_name(&r);
    const result *earlier = k->listener->earlier(k->listener->run, name);
    result_clear(&r);
    free(name);
    return earlier;
}

/* The soak has its case to itself, since other processes would hide a leak on a GPU. */
static void offer_ahead(job_state *k, const planned_problem *next)
{
    const planned_problems *all = &k->job->problems;
    const planned_problem *last = all->at + LESSER(next - all->at + team_reach(k->team), all->count - 1);
    for (const planned_problem *ahead = next; ahead <= last && ahead != k->soaked; ahead++) {
        if (ahead == next || ahead - all->at <= k->offered)
            continue;
        k->offered = (int)(ahead - all->at);
        check_question q = question_for(k, ahead);
        q.may_be_slow = true;
        if (q.mode.sampled && !ahead->control.count && ahead->elements <= MOST_SHARED_ELEMENTS &&
            (!k->costs[0] || k->seconds[1] < longest_shared_seconds) && !reason_to_pass_over(k, ahead) &&
            !earlier_result_for(k, q.params))
            team_offer(k->team, k->job, q);
    }
}

static lks_status try_problem(job_state *k, const planned_problem *problem)
{
    offer_ahead(k, problem);
    check_question q = question_for(k, problem);
    checked_problem checked = team_check(k->team, k->job, q);
    lks_status status = checked.status;
    result *r = &checked.reply.result;
    double start = clock_seconds() - checked.seconds;
    if (has_passed(r) && !q.mode.soak)
        learn_pace(k, cost_of(problem), checked.seconds);
    if (has_passed(r))
        status = look_further(k, problem, r);

    k->failures += has_failed(r);
    k->crashes += r->verdict == VERDICT_CRASH || r->skipped == SKIP_REFERENCE_FAILED;
    if (clock_seconds() - start >= k->job->session->settings.timeout && !has_passed(r))
        k->hung_at = cost_of(problem);
    k->soaked = q.mode.soak && r->verdict == VERDICT_SKIP ? problem + 1 : k->soaked;
    bool accompanied =
        problem->companion.count && has_passed(r) && r->error && r->error->basis == BASIS_MEASURED;
    if (!status.code && accompanied) /* first, so that a resumed run never finds the pass without it */
        status = check_companion(k, &problem->companion);
    if (!status.code)
        status = keep(k, problem, r);
    check_reply_clear(&checked.reply);
    return status;
}

/* A companion is in the file only if it failed. */
static lks_status recall_companion(job_state *k, const named_values *params)
{
    char *key = values_text(params, NULL);
    const result *earlier = earlier_result_for(k, params);
    lks_status status = success();
    if (earlier && has_failed(earlier) && !earlier->elements && set_add_new(&k->companions, key)) {
        result r = result_copy(earlier);
        status = k->listener->keep(k->listener->run, k->job, &r, false);
        result_clear(&r);
    }
    free(key);
    return status;
}

static lks_status take_problem(job_state *k, const planned_problem *problem)
{
    if (problem->companion.count)
        TRY(recall_companion(k, &problem->companion));
    const job_listener *listener = k->listener;
    const char *obstacle = target_obstacle(k->job->session, k->job->target),
               *reason = obstacle ? obstacle : reason_to_pass_over(k, problem);
    result r = result_for_job(k->job, &problem->params);
    char *name = result_name(&r);
    const result *earlier = listener->earlier(listener->run, name);
    listener->advance(listener->run, k->job, problem, reason ? NULL : name);
    free(name);

    lks_status status;
    if (earlier) {
        result_clear(&r);
        r = result_copy(earlier);
        k->passes += has_passed(&r);
        status = listener->keep(listener->run, k->job, &r, false);
    } else if (problem->control.count && !obstacle) {
        status = reason || k->failures ? success() : try_beyond_range(k, problem);
    } else if (reason) {
        result_set_skipped(&r, obstacle ? SKIP_NO_DEVICE : SKIP_NOT_TRIED, reason);
        status = keep(k, problem, &r);
    } else {
        status = try_problem(k, problem);
    }
    result_clear(&r);
    return status;
}

/* Thousands of calls are cheap there, and the problem is still large enough to show drift. */
static const planned_problem *problem_to_soak(const job *j)
{
    const planned_problem *best = NULL;
    double least = log(SMALL_ELEMENTS) - 5;
    EACH (problem, j->problems) {
        double distance = fabs(log(cost_of(problem) / SOAK_ELEMENTS));
        best = distance < least ? problem : best;
        least = fmin(least, distance);
    }
    return best;
}

lks_status take_problems(job *j, team *t, const job_listener *listener)
{
    job_state k = {.job = j, .team = t, .listener = listener, .soaked = problem_to_soak(j)};
    lks_status status = success();
    double start = clock_seconds();
    for (int i = 0; i < j->problems.count && !status.code; i++)
        status = take_problem(&k, &j->problems.at[i]);
    team_withdraw(t);
    j->seconds = clock_seconds() - start;
    set_free(&k.companions);
    return status;
}
