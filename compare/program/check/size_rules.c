#include "compare/program/check/size_rules.h"

#include "compare/program/check/ask_check.h"

enum { LARGEST_MULTIPLE = 1024 };

/* Of the problems with one outcome: the range of a size, or of their elements if it is NULL. */
typedef struct {
    int64_t least, most;
    int count, odd;
} span;

static span span_of(const job *j, const char *size, bool (*outcome)(const result *))
{
    span s = {INT64_MAX, 0, 0, 0};
    EACH (r, j->results) {
        int64_t value = size ? values_integer(&r->params, size) : r->elements;
        if (outcome(r))
            s = (span){LESSER(s.least, value), GREATER(s.most, value), s.count + 1, s.odd + (int)(value % 2)};
    }
    return s;
}

/* 1 if the problem passes, -1 if it fails, and 0 if it is skipped. It clears `params`. */
static int outcome_of(const job *j, named_values *params)
{
    check_reply reply;
    ask_check(j, (check_question){.params = params}, &reply);
    int outcome = has_passed(&reply.result) ? 1 : has_failed(&reply.result) ? -1 : 0;
    check_reply_clear(&reply);
    values_clear(params);
    return outcome;
}

/* With the named sizes raised to `times` a multiple, plus `more`. */
static int probe(const job *j, const diagnosis *d, const text_list *sizes, int64_t multiple, int times,
                 int more)
{
    named_values params = values_copy(&d->params);
    EACH (name, *sizes)
        values_set_integer(
            &params, *name,
            ((values_integer(&params, *name) + multiple - 1) / multiple + times - 1) * multiple + more);
    return outcome_of(j, &params);
}

/* Sizes go together in the problems that were tried, so one is blamed only if changing it alone mends the
 * failure. */
static bool is_mended_by(const job *j, const diagnosis *d, const char *size, int64_t value)
{
    named_values params = values_copy(&d->params);
    values_set_integer(&params, size, value);
    return outcome_of(j, &params) > 0;
}

static bool all_multiples(const result *r, const text_list *sizes, int64_t multiple)
{
    EACH (name, *sizes)
        if (values_integer(&r->params, *name) % multiple)
            return false;
    return true;
}

static bool multiples_pass(const job *j, const diagnosis *d, const text_list *sizes, int64_t multiple)
{
    EACH (r, j->results)
        if (has_failed(r) && all_multiples(r, sizes, multiple))
            return false;
    return probe(j, d, sizes, multiple, 1, 0) > 0 && probe(j, d, sizes, multiple, 2, 0) > 0 &&
           probe(j, d, sizes, multiple, 3, 0) > 0;
}

static const char *declarer(const job *j)
{
    return j->target->variant->is_reference ? "lks_reference(c)" : "variant";
}

static text_list without(const text_list *names, int left_out)
{
    text_list rest = {0};
    for (int i = 0; i < names->count; i++)
        if (i != left_out)
            texts_add(&rest, names->at[i]);
    return rest;
}

static bool try_multiples(const job *j, diagnosis *d, const text_list *all_sizes)
{
    text_list sizes = without(all_sizes, -1);
    int64_t multiple = 2, largest = LARGEST_MULTIPLE >> GREATER(2 * (sizes.count - 2), 0);
    while (multiple <= largest && !multiples_pass(j, d, &sizes, multiple))
        multiple = multiple == 2 ? 3 : multiple == 3 ? 4 : 2 * multiple;
    bool found = multiple <= largest;
    for (int i = sizes.count; found && i-- > 0 && sizes.count > 1;) {
        text_list fewer = without(&sizes, i);
        bool enough = multiples_pass(j, d, &fewer, multiple);
        texts_free(enough ? &sizes : &fewer);
        sizes = enough ? fewer : sizes;
    }
    /* Otherwise it was the larger size that helped, not the multiple. */
    found = found && probe(j, d, &sizes, multiple, 2, 1) < 0;
    char *names = NULL, *lines = NULL;
    EACH (name, sizes) {
        text_join(&names, " or ", "%s", *name);
        text_join(&lines, " ", "lks_require_multiple(%s, \"%s\", %d);", declarer(j), *name, (int)multiple);
    }
    if (found) {
        text_replace(&d->finding.sizes, "it fails only where %s is no multiple of %d", names, (int)multiple);
        text_replace(&d->finding.advice, "if it needs such sizes: %s", lines);
    }
    free(names);
    free(lines);
    texts_free(&sizes);
    return found;
}

static bool try_small(const job *j, diagnosis *d, const char *size)
{
    span failed = span_of(j, size, has_failed), passed = span_of(j, size, has_passed);
    bool untried = count_verdicts(j, VERDICT_SKIP) > passed.count;
    int64_t multiple = GREATER(values_integer(&j->target->variant->multiples, size), 1);
    if (untried || passed.odd < 8 || passed.most < 8 * failed.most ||
        !is_mended_by(j, d, size, (8 * failed.most + 1) * multiple))
        return false;
    text_replace(&d->finding.sizes, "it fails only where %s is at most %lld; every larger size passed", size,
                 (long long)failed.most);
    if (!d->finding.advice)
        d->finding.advice = text_of("if such sizes never occur: lks_accept(%s, \"%s\", \"%lld..1e15\");",
                                    declarer(j), size, (long long)failed.most + 1);
    return true;
}

static bool try_large(const job *j, diagnosis *d, const char *size)
{
    span failed = span_of(j, size, has_failed), passed = span_of(j, size, has_passed);
    if (!size && failed.least > INT32_MAX && passed.most < failed.least)
        finding_set_cause(&d->finding, EVIDENCE_PATTERN, CAUSE_INDEX_OVERFLOW,
                          "it fails beyond 2^31 elements: a 32-bit index overflows");
    if (passed.count < 4 || passed.most >= failed.least || (size && !is_mended_by(j, d, size, passed.least)))
        return false;
    text_replace(&d->finding.sizes,
                 "it fails only on large problems: %s passed up to %lld, and failed from %lld",
                 size ? size : "the count of elements", (long long)passed.most, (long long)failed.least);
    if (size && failed.least > 65535 && d->finding.in_launch)
        finding_set_cause(&d->finding, EVIDENCE_PATTERN, CAUSE_GRID_LIMIT,
                          "the launch is refused: a grid has at most 65535 blocks along y and z");
    return true;
}

void find_size_rule(const job *j, diagnosis *d)
{
    text_list sizes = size_names(j);
    int64_t least_failed = span_of(j, NULL, has_failed).least;
    bool found = least_failed > INT32_MAX && (try_large(j, d, NULL), true);
    for (int i = 0; i < sizes.count && !found; i++)
        found = try_small(j, d, sizes.at[i]) || try_large(j, d, sizes.at[i]);
    if (!found && sizes.count && !try_large(j, d, NULL) && least_failed < 1 << 24)
        try_multiples(j, d, &sizes);
    texts_free(&sizes);
}
