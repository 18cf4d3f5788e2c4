#include "compare/program/check/size_rules.h"

#include "compare/program/check/ask_check.h"

#include <string.h>

enum { LARGEST_MULTIPLE = 1024, PROBES = 7 };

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

/* The declared range, or as far beyond it as a problem has been named or tried. */
static int64_t top_of(const job *j, const char *size)
{
    int64_t most = 0;
    EACH (p, j->target->of->parameters)
        most = strcmp(p->name, size) == 0 ? p->hi : most;
    EACH (problem, j->problems)
        most = problem->control.count ? most : GREATER(most, values_integer(&problem->params, size));
    return most;
}

static bool is_within_range(const job *j, const named_values *params)
{
    EACH (p, j->target->of->parameters)
        if (p->kind == PARAMETER_SIZE && values_integer(params, p->name) > top_of(j, p->name))
            return false;
    return true;
}

/* 1 if the problem passes, -1 if it fails, and 0 if it is skipped or out of range. It clears `params`. */
static int outcome_of(const job *j, named_values *params, check_mode mode)
{
    check_reply reply = {0};
    if (is_within_range(j, params))
        ask_check(j, (check_question){.params = params, .mode = mode}, &reply);
    int outcome = has_passed(&reply.result) ? 1 : has_failed(&reply.result) ? -1 : 0;
    check_reply_clear(&reply);
    values_clear(params);
    return outcome;
}

/* Sizes go together in the problems that were tried, so one is blamed only if changing it alone mends the
 * failure. */
static bool is_mended_by(const job *j, const diagnosis *d, const char *size, int64_t value)
{
    named_values params = values_copy(&d->params);
    values_set_integer(&params, size, value);
    return outcome_of(j, &params, (check_mode){.sampled = true}) > 0;
}

/* A rule gives each size a multiple, which is 1 for those that it leaves free, or POWERS_OF_TWO. */
enum { POWERS_OF_TWO = 0 };

static bool obeys(int64_t value, int64_t multiple)
{
    return multiple == POWERS_OF_TWO ? !(value & (value - 1)) : value % multiple == 0;
}

static bool any_failure_obeys(const job *j, const named_values *rule)
{
    EACH (r, j->results) {
        bool all = has_failed(r);
        EACH (size, *rule)
            all = all && obeys(values_integer(&r->params, size->name), (int64_t)size->number);
        if (all)
            return true;
    }
    return false;
}

/* The diagnosis's problem, with each bound size raised to the `nth` value that obeys the rule, plus `more`.
 * One that would leave its range stops short, so that the others are still tried. A rule hides other sizes
 * from the check, so these meet all of the hard data. */
static int probe(const job *j, const diagnosis *d, const named_values *rule, int nth, int more)
{
    named_values params = values_copy(&d->params);
    EACH (size, *rule) {
        int64_t value = values_integer(&params, size->name), multiple = (int64_t)size->number;
        for (int64_t next = value, found = 0, top = top_of(j, size->name);
             multiple != 1 && found < nth && (!found || next + more <= top); next++)
            if (obeys(next, multiple)) {
                value = next;
                found++;
            }
        values_set_integer(&params, size->name, value + (multiple != 1) * more);
    }
    return outcome_of(j, &params, (check_mode){0});
}

/* Odd multiples matter most, since the even ones also obey a stricter rule. */
static bool rule_holds(const job *j, const diagnosis *d, const named_values *rule)
{
    bool holds = !any_failure_obeys(j, rule) && probe(j, d, rule, 1, 0) > 0;
    for (int nth = 2; holds && nth <= PROBES; nth++)
        holds = probe(j, d, rule, nth, 0) >= 0;
    return holds;
}

/* 1 to 16, and then the powers of two and three halves of them. */
static int64_t next_multiple(int64_t multiple)
{
    return multiple < 16 ? multiple + 1 : multiple % 3 ? multiple / 2 * 3 : multiple / 3 * 4;
}

static bool try_for_all(const job *j, const diagnosis *d, const text_list *sizes, int64_t multiple,
                        named_values *rule)
{
    EACH (name, *sizes)
        values_set_integer(rule, *name, multiple <= top_of(j, *name) ? multiple : 1);
    return rule_holds(j, d, rule);
}

/* First one rule for all of the sizes, and then the least that each needs. */
static bool find_rule(const job *j, const diagnosis *d, const text_list *sizes, named_values *rule)
{
    int64_t common = 2, largest = LARGEST_MULTIPLE >> GREATER(2 * (sizes->count - 2), 0), top = 0;
    EACH (name, *sizes)
        top = GREATER(top, top_of(j, *name));
    while (common <= largest && !try_for_all(j, d, sizes, common, rule))
        common = next_multiple(common);
    bool unproven = common > largest || 3 * common > top;          /* by a multiple that is no power of two */
    bool lone = 2 * common > top && !obeys(common, POWERS_OF_TWO); /* one size that passes makes no rule */
    if (unproven && try_for_all(j, d, sizes, POWERS_OF_TWO, rule))
        common = POWERS_OF_TWO;
    else if (unproven && (common > largest || lone || !try_for_all(j, d, sizes, common, rule)))
        return false;
    EACH (size, *rule) {
        if (size->number == 1)
            continue;
        for (size->number = 1; size->number < GREATER(common, 2) &&
                               (common % (int64_t)size->number || !rule_holds(j, d, rule));)
            size->number++;
        size->number = size->number < GREATER(common, 2) ? size->number : (double)common;
    }
    /* Otherwise it was the larger size that helped, not the rule. */
    return probe(j, d, rule, 2, 1) < 0 || probe(j, d, rule, 1, 1) < 0;
}

static bool try_multiples(const job *j, diagnosis *d, const text_list *sizes)
{
    const char *declarer = j->target->variant->is_reference ? "lks_reference(c)" : "variant";
    named_values rule = {0};
    bool found = find_rule(j, d, sizes, &rule);
    char *breaches = NULL, *lines = NULL;
    EACH (size, rule)
        if (size->number == POWERS_OF_TWO) {
            text_join(&breaches, ", or ", "%s is no power of two", size->name);
            text_join(&lines, " ", "lks_require_power_of_two(%s, \"%s\");", declarer, size->name);
        } else if (size->number > 1) {
            text_join(&breaches, ", or ", "%s is no multiple of %.0f", size->name, size->number);
            text_join(&lines, " ", "lks_require_multiple(%s, \"%s\", %.0f);", declarer, size->name,
                      size->number);
        }
    if (found && lines) {
        text_replace(&d->finding.sizes, "it fails only where %s", breaches);
        text_replace(
            &d->finding.advice,
            "if it needs such sizes: %s all others then go unchecked, and callers must never pass them",
            lines);
    }
    free(breaches);
    free(lines);
    values_clear(&rule);
    return found;
}

static bool try_small(const job *j, diagnosis *d, const char *size)
{
    span failed = span_of(j, size, has_failed), passed = span_of(j, size, has_passed);
    bool untried = count_verdicts(j, VERDICT_SKIP) > passed.count;
    int64_t multiple = GREATER(values_integer(&j->target->variant->multiples, size), 1);
    if (untried || passed.odd < 8 || passed.most < 8 * failed.most ||
        !is_mended_by(j, d, size, (2 * failed.most + 1) * multiple))
        return false;
    text_replace(&d->finding.sizes, "it fails only where %s is at most %lld; every larger size passed", size,
                 (long long)failed.most);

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

/* With no rule to give, the nearest problems that passed are still worth knowing. */
static void name_passes(const job *j, diagnosis *d)
{
    const result *smallest = NULL, *largest = NULL;
    EACH (r, j->results)
        if (has_passed(r)) {
            smallest = !smallest || r->elements < smallest->elements ? r : smallest;
            largest = !largest || r->elements > largest->elements ? r : largest;
        }
    if (!smallest)
        return;
    char *first = values_text(&smallest->params, NULL), *last = values_text(&largest->params, NULL);
    text_replace(&d->finding.sizes, "no rule was found; it passed at %s%s%s", first,
                 smallest == largest ? "" : " and at ", smallest == largest ? "" : last);
    free(first);
    free(last);
}

void find_size_rule(const job *j, diagnosis *d)
{
    if (d->finding.on_hard_data) /* each problem met only some of that data */
        return;
    text_list sizes = size_names(j);
    int64_t least_failed = span_of(j, NULL, has_failed).least;
    bool found = least_failed > INT32_MAX && (try_large(j, d, NULL), true);
    for (int i = 0; i < sizes.count && !found; i++)
        found = try_small(j, d, sizes.at[i]) || try_large(j, d, sizes.at[i]);
    if (!found && sizes.count && !try_large(j, d, NULL) && least_failed < 1 << 24)
        try_multiples(j, d, &sizes);
    if (!d->finding.sizes)
        name_passes(j, d);
    texts_free(&sizes);
}
