/* Taking one variant through its problems. */
#include "compare/program/check/check_run.h"

#include "common/system.h"
#include "compare/program/workers/progress.h"
#include "compare/records/json_review.h"

#include <math.h>
#include <stdlib.h>

enum {
    SOAK_ELEMENTS = 4096,
    SMALL_ELEMENTS = 1 << 17,
    MOST_CRASHES = 4,
    MOST_FAILURES = 8,
    FLUSHES = 8,
    MOST_EXCUSES = 2
};

/* Of the problems that a check chooses, the first to pass above each of these sizes is sanitized. */
static const int64_t sanitized_above[] = {0, 1024, 8192};

typedef struct {
    check_run *check_run;
    job *job;
    size_t soaked;
    int failures, crashes, flushes, excuses, sanitized;
    double hung_at;              /* the least cost at which it hung, or 0 */
    double costs[2], seconds[2]; /* of the two costliest problems so far, the greater last */
    json_t *companions;
} course;

static double cost_of(const json_t *problem)
{
    return fmax((double)get_integer(problem, "elements"), get_number(problem, "flops") / 256);
}

double work_of(const check_run *c, const job *j, const json_t *problem)
{
    return target_obstacle(&c->session, j->target) ? 0 : (c->timed ? 0.3 : 0.01) + 1e-7 * cost_of(problem);
}

int count_verdicts(const job *j, const char *verdict)
{
    int count = 0;
    for (size_t i = 0; i < json_array_size(j->results); i++)
        count += field_is(json_array_get(j->results, i), "verdict", verdict);
    return count;
}

static void learn_pace(course *k, double cost, double seconds)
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
static double expected_seconds(const course *k, double cost)
{
    if (k->seconds[1] < 0.25 || k->costs[0] <= 0 || cost <= k->costs[1])
        return 0;
    double power = log(k->seconds[1] / k->seconds[0]) / log(k->costs[1] / k->costs[0]);
    return power < 1.2 ? 0 : k->seconds[1] * pow(cost / k->costs[1], fmin(power, 3));
}

/* What the user named is always tried, unless something smaller has hung. */
static const char *reason_to_pass_over(const course *k, const json_t *problem)
{
    const session *s = &k->check_run->session;
    if (target_obstacle(s, k->job->target))
        return target_obstacle(s, k->job->target);
    if (k->hung_at > 0 && cost_of(problem) >= k->hung_at)
        return "not tried, since a smaller problem did not finish";
    if (!get_flag(problem, "chosen"))
        return NULL;
    if (k->crashes >= MOST_CRASHES)
        return "not tried, after several crashes";
    if (k->failures >= MOST_FAILURES && get_integer(problem, "elements") > SMALL_ELEMENTS)
        return "not tried, after many failures";
    return expected_seconds(k, cost_of(problem)) > s->timeout ? "not tried, since it would pass the --timeout"
                                                              : NULL;
}

static void replace(json_t **result, json_t *other)
{
    json_decref(*result);
    *result = other;
}

/* Where the tool gives no verdict, the result keeps its pass and its times, and the run exits 3. */
static lks_status look_with_sanitizer(const course *k, const json_t *params, json_t **result)
{
    json_t *objection;
    lks_status status = sanitize(k->check_run, k->job, params, &objection);
    if (objection) {
        replace(result, objection);
    } else if (interrupted) {
        return interruption();
    } else if (status.code) {
        put(*result, "blocked", json_string("machine"));
        put(*result, "reason", json_text("%s", status.message));
    }
    return success();
}

/* Further looks at a problem that has passed. Each may turn its result into a failure. */
static lks_status look_further(course *k, const json_t *problem, json_t **result)
{
    check_run *c = k->check_run;
    const json_t *params = json_object_get(problem, "params");
    int64_t elements = get_integer(problem, "elements");
    bool chosen = get_flag(problem, "chosen");
    lks_status status = success();
    if (!c->timed && elements <= SMALL_ELEMENTS && k->excuses < MOST_EXCUSES &&
        (!chosen || k->flushes++ % 4 == 0 || k->flushes <= FLUSHES)) {
        json_t *flushed = attempt(c, k->job, params, json_pack("{sb}", "flush", true), &status);
        k->excuses += get_flag(flushed, "excused");
        if (result_is_wrong(flushed) && !get_flag(flushed, "excused"))
            replace(result, json_incref(flushed));
        json_decref(flushed);
    }
    if (!status.code && has_passed(*result) && option_text(c->session.arguments, "--sanitize") &&
        k->sanitized < (int)COUNT_OF(sanitized_above) &&
        (!chosen || elements > sanitized_above[k->sanitized])) {
        k->sanitized++;
        status = look_with_sanitizer(k, params, result);
    }
    return status;
}

static lks_status keep(course *k, const json_t *problem, json_t *result)
{
    size_t index;
    json_t *note;
    json_array_foreach (
        get_flag(problem, "chosen") && !k->check_run->timed ? NULL : json_object_get(result, "notes"), index,
        note)
        print_note(json_string_value(note));
    json_object_del(result, "excused");
    if (json_object_get(problem, "axis") && k->check_run->timed)
        json_object_set(result, "axis", json_object_get(problem, "axis"));
    /* The machine's limits matter to the exit status only where the user asked for that problem. */
    if (get_integer(result, "code") == LKS_ERROR_FAILED ||
        (get_integer(result, "code") == LKS_ERROR_MEMORY && !get_flag(problem, "chosen")))
        put(result, "blocked",
            json_string(get_integer(result, "code") == LKS_ERROR_FAILED ? "reference" : "machine"));
    json_object_del(result, "code");
    put(result, "elements", json_integer(get_integer(problem, "elements")));
    json_review_result(result, json_object_get(k->check_run->session.machine, "ceilings"));
    push(k->job->results, result);
    return results_write(&k->check_run->session.results, "result", result);
}

/* In a long sum, a measured tolerance can hide a dropped term. The smaller problem is kept only if it fails.
 */
static lks_status check_companion(course *k, const json_t *problem, const json_t *result)
{
    const json_t *params = json_object_get(problem, "companion");
    if (!params || !has_passed(result) || !field_is(json_object_get(result, "error"), "basis", "measured"))
        return success();
    lks_status status = success();
    char *key = params_as_text(params, NULL);
    json_t *small =
        json_object_get(k->companions, key) ? NULL : attempt(k->check_run, k->job, params, NULL, &status);
    put(k->companions, key, json_true());
    free(key);
    if (result_is_wrong(small))
        return keep(k, NULL, small);
    json_decref(small);
    return status;
}

static lks_status take_problem(course *k, size_t index)
{
    check_run *c = k->check_run;
    const json_t *problem = json_array_get(k->job->problems, index),
                 *params = json_object_get(problem, "params");
    const char *reason = reason_to_pass_over(k, problem);
    json_t *result = skipped_result(k->job, params, reason ? reason : "");
    char *key = result_key(result);
    json_t *earlier = json_object_get(c->earlier, key);
    if (!reason)
        progress_set(c->work_done / c->work, "%lld of %lld  %s", (long long)c->problems_done + 1,
                     (long long)c->problems, key);
    free(key);
    if (earlier) {
        json_decref(result);
        json_array_append(k->job->results, earlier);
        return success();
    }
    if (reason)
        return keep(k, problem, result);
    lks_status status = success();
    double start = clock_seconds();
    replace(&result, attempt(c, k->job, params,
                             json_pack("{sb sb sb sb}", "may_be_slow",
                                       get_flag(problem, "chosen") && count_verdicts(k->job, "pass") > 0,
                                       "timed", c->timed, "soak", index == k->soaked, "warm",
                                       option_text(c->session.arguments, "--warm") != NULL),
                             &status));
    if (has_passed(result) && index != k->soaked)
        learn_pace(k, cost_of(problem), clock_seconds() - start);
    if (has_passed(result))
        status = look_further(k, problem, &result);
    if (status.code) {
        json_decref(result);
        return status;
    }
    k->failures += result_is_wrong(result);
    k->crashes += field_is(result, "verdict", "crash") || get_integer(result, "code") == LKS_ERROR_FAILED;
    if (clock_seconds() - start >= c->session.timeout && !has_passed(result))
        k->hung_at = cost_of(problem);
    k->soaked += index == k->soaked && field_is(result, "verdict", "skip");
    TRY(keep(k, problem, result));
    return check_companion(k, problem, result);
}

/* Thousands of calls are cheap there, and the problem is still large enough to show drift. */
static size_t problem_to_soak(const job *j)
{
    size_t best = 0;
    double least = INFINITY;
    for (size_t i = 0; i < json_array_size(j->problems); i++) {
        double distance = fabs(log(cost_of(json_array_get(j->problems, i)) / SOAK_ELEMENTS));
        best = distance < least ? i : best;
        least = fmin(least, distance);
    }
    return least < log(SMALL_ELEMENTS) - 5 ? best : SIZE_MAX;
}

lks_status run_job(check_run *c, job *j)
{
    course k = {.check_run = c, .job = j, .soaked = problem_to_soak(j), .companions = json_object()};
    lks_status status = success();
    double start = clock_seconds();
    bool runs = !target_obstacle(&c->session, j->target);
    if (runs)
        session_retire_worker(&c->session);
    for (size_t i = 0; i < json_array_size(j->problems) && !status.code; i++) {
        status = take_problem(&k, i);
        c->work_done += work_of(c, j, json_array_get(j->problems, i));
        c->problems_done += runs;
    }
    j->seconds = clock_seconds() - start;
    json_decref(k.companions);
    return status;
}
