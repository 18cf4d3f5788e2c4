/* Do a variant's failures keep to the smallest sizes, the largest, or those that are no multiple of
 * something? */
#include "compare/program/check/check_run.h"

#include "compare/records/json_finding.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_MULTIPLE = 1024 };

typedef struct {
    check_run *check_run;
    const job *job;
    json_t *diagnosis;
} inquiry;

/* Of the problems with one outcome: the range of a size, or of their elements if it is NULL. */
typedef struct {
    int64_t least, most;
    int count, odd;
} span;

static span span_of(const job *j, const char *size, bool (*outcome)(const json_t *))
{
    span s = {INT64_MAX, 0, 0, 0};
    size_t index;
    json_t *result;
    json_array_foreach (j->results, index, result) {
        int64_t value =
            size ? get_integer(json_object_get(result, "params"), size) : get_integer(result, "elements");
        if (outcome(result))
            s = (span){LESSER(s.least, value), GREATER(s.most, value), s.count + 1, s.odd + (int)(value % 2)};
    }
    return s;
}

/* 1 if the problem passes, -1 if it fails, and 0 if it is skipped. Takes the reference to `params`. */
static int outcome_of(const inquiry *q, json_t *params)
{
    lks_status status;
    json_t *result = attempt(q->check_run, q->job, params, NULL, &status);
    int outcome = has_passed(result) ? 1 : result_is_wrong(result) ? -1 : 0;
    json_decref(result);
    json_decref(params);
    return outcome;
}

/* With the named sizes raised to `times` a multiple, plus `more`. */
static int probe(const inquiry *q, const json_t *from, const json_t *sizes, int64_t multiple, int times,
                 int more)
{
    json_t *params = json_deep_copy(from);
    for (size_t i = 0; i < json_array_size(sizes); i++) {
        const char *name = json_string_value(json_array_get(sizes, i));
        put(params, name,
            json_integer(((get_integer(params, name) + multiple - 1) / multiple + times - 1) * multiple +
                         more));
    }
    return outcome_of(q, params);
}

/* Sizes go together in the problems that were tried, so one is blamed only if changing it alone mends the
 * failure. */
static bool is_mended_by(const inquiry *q, const char *size, int64_t value)
{
    json_t *params = json_deep_copy(json_object_get(q->diagnosis, "params"));
    put(params, size, json_integer(value));
    return outcome_of(q, params) > 0;
}

static bool all_multiples(const json_t *result, const json_t *sizes, int64_t multiple)
{
    for (size_t i = 0; i < json_array_size(sizes); i++)
        if (get_integer(json_object_get(result, "params"), json_string_value(json_array_get(sizes, i))) %
            multiple)
            return false;
    return true;
}

static bool multiples_pass(const inquiry *q, const json_t *sizes, int64_t multiple)
{
    const json_t *params = json_object_get(q->diagnosis, "params");
    size_t index;
    json_t *result;
    json_array_foreach (q->job->results, index, result)
        if (result_is_wrong(result) && all_multiples(result, sizes, multiple))
            return false;
    return probe(q, params, sizes, multiple, 1, 0) > 0 && probe(q, params, sizes, multiple, 2, 0) > 0 &&
           probe(q, params, sizes, multiple, 3, 0) > 0;
}

static const char *subject_of(const inquiry *q)
{
    return target_is_reference(q->job->target) ? "lks_reference(c)" : "variant";
}

static bool try_multiples(const inquiry *q, const json_t *all_sizes)
{
    json_t *sizes = json_copy((json_t *)all_sizes);
    int64_t multiple = 2, largest = LARGEST_MULTIPLE >> GREATER(2 * ((int)json_array_size(sizes) - 2), 0);
    while (multiple <= largest && !multiples_pass(q, sizes, multiple))
        multiple = multiple == 2 ? 3 : multiple == 3 ? 4 : 2 * multiple;
    bool found = multiple <= largest;
    for (size_t i = json_array_size(sizes); found && i-- > 0 && json_array_size(sizes) > 1;) {
        json_t *fewer = json_copy(sizes);
        json_array_remove(fewer, i);
        bool enough = multiples_pass(q, fewer, multiple);
        json_decref(enough ? sizes : fewer);
        sizes = enough ? fewer : sizes;
    }
    /* Otherwise it was the larger size that helped, not the multiple. */
    found = found && probe(q, json_object_get(q->diagnosis, "params"), sizes, multiple, 2, 1) < 0;
    char *names = NULL, *lines = NULL;
    for (size_t i = 0; found && i < json_array_size(sizes); i++) {
        const char *name = json_string_value(json_array_get(sizes, i));
        text_join(&names, " or ", "%s", name);
        text_join(&lines, " ", "lks_require_multiple(%s, \"%s\", %d);", subject_of(q), name, (int)multiple);
    }
    if (found) {
        put(json_object_get(q->diagnosis, "finding"), "sizes",
            json_text("it fails only where %s is no multiple of %d", names, (int)multiple));
        put(json_object_get(q->diagnosis, "finding"), "advice",
            json_text("if it needs such sizes: %s", lines));
    }
    free(names);
    free(lines);
    json_decref(sizes);
    return found;
}

static bool try_small(const inquiry *q, const char *size)
{
    span failed = span_of(q->job, size, result_is_wrong), passed = span_of(q->job, size, has_passed);
    bool untried = count_verdicts(q->job, "skip") > passed.count;
    if (untried || passed.odd < 8 || passed.most < 8 * failed.most ||
        !is_mended_by(
            q, size,
            (8 * failed.most + 1) *
                GREATER(get_integer(json_object_get(q->job->target->variant, "multiples"), size), 1)))
        return false;
    put(json_object_get(q->diagnosis, "finding"), "sizes",
        json_text("it fails only where %s is at most %lld; every larger size passed", size,
                  (long long)failed.most));
    json_t *finding = json_object_get(q->diagnosis, "finding");
    if (!json_object_get(finding, "advice"))
        put(finding, "advice",
            json_text("if such sizes never occur: lks_accept(%s, \"%s\", \"%lld..1e15\");", subject_of(q),
                      size, (long long)failed.most + 1));
    return true;
}

static bool try_large(const inquiry *q, const char *size)
{
    span failed = span_of(q->job, size, result_is_wrong), passed = span_of(q->job, size, has_passed);
    json_t *finding = json_object_get(q->diagnosis, "finding");
    if (!size && failed.least > INT32_MAX && passed.most < failed.least)
        json_finding_set_cause(finding, EVIDENCE_PATTERN, "index-overflow",
                          "it fails beyond 2^31 elements: a 32-bit index overflows");
    if (passed.count < 4 || passed.most >= failed.least || (size && !is_mended_by(q, size, passed.least)))
        return false;
    put(json_object_get(q->diagnosis, "finding"), "sizes",
        json_text("it fails only on large problems: %s passed up to %lld, and failed from %lld",
                  size ? size : "the count of elements", (long long)passed.most, (long long)failed.least));
    if (size && failed.least > 65535 && strstr(get_text(finding, "what"), "launch"))
        json_finding_set_cause(finding, EVIDENCE_PATTERN, "grid-limit",
                          "the launch is refused: a grid has at most 65535 blocks along y and z");
    return true;
}

void find_size_rule(check_run *c, const job *j, json_t *diagnosis)
{
    inquiry q = {c, j, diagnosis};
    json_t *sizes = size_names(j);
    bool found = span_of(j, NULL, result_is_wrong).least > INT32_MAX && (try_large(&q, NULL), true);
    for (size_t i = 0; i < json_array_size(sizes) && !found; i++)
        found = try_small(&q, json_string_value(json_array_get(sizes, i))) ||
                try_large(&q, json_string_value(json_array_get(sizes, i)));
    if (!found && json_array_size(sizes) && !try_large(&q, NULL) &&
        span_of(j, NULL, result_is_wrong).least < 1 << 24)
        try_multiples(&q, sizes);
    json_decref(sizes);
}
