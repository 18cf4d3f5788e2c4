#include "compare/program/check/table.h"

#include <math.h>

/* A job's results are in the order of its problems, so the search starts at the problem's own place. */
static const result *result_for(const job *j, const planned_problem *problem, const job *owner)
{
    for (int i = 0, place = (int)(problem - owner->problems.at); i < j->results.count; i++) {
        const result *r = &j->results.at[(place + i) % j->results.count];
        if (values_hold_all(&r->params, &problem->params))
            return r;
    }
    return NULL;
}

static const timing *timing_for(const job *j, const planned_problem *problem, const job *owner)
{
    const result *r = result_for(j, problem, owner);
    return r && has_passed(r) && !j->diagnosis ? r->timing : NULL;
}

/* The parameters that have one value in every problem. */
static named_values common_params(const job *j)
{
    named_values common = {0};
    for (int i = 0; j->problems.count && i < j->problems.at->params.count; i++) {
        const named_value *value = &j->problems.at->params.at[i];
        bool shared = true;
        EACH (problem, j->problems)
            shared = shared &&
                     (!values_find(&problem->params, value->name) || values_hold(&problem->params, value));
        if (shared)
            values_set(&common, value);
    }
    return common;
}

static figure ratio_figure(double ratio)
{
    figure text = {"-"};
    if (isfinite(ratio))
        snprintf(text.text, sizeof text.text, "%.*fx", ratio >= 100 ? 0 : ratio >= 10 ? 1 : 2, ratio);
    return text;
}

static const char *variant_part(const job *j)
{
    return strchr(j->name, '/') + 1;
}

static void print_row(const job *j, const result *r, double baseline, int width)
{
    const timing *t = r->timing;
    printf("    %-*s", width, variant_part(j));
    if (!has_passed(r) || !t) {
        printf("%10s\n", verdict_word(r->verdict));
        return;
    }
    baseline = j->diagnosis || j->target->variant->is_reference ? NAN : baseline;
    printf("%10s%15s%10s%13s", seconds_figure(t->seconds).text,
           scaled_figure((t->flops > 0 ? t->flops : t->bytes) / t->seconds, t->flops > 0 ? "FLOP/s" : "B/s")
               .text,
           ratio_figure(baseline / t->wall_seconds).text,
           ratio_figure(baseline / t->pinned.end_to_end_seconds).text);
    if (t->roofline)
        printf("%5.0f%% of the %s roof", 100 * t->roofline->share, bound_word(t->roofline->bound));
    EACH (rate, t->rates)
        printf("  %s %.3g", rate->name, rate->number);
    printf("%s%s\n", t->stopwatch == TIMED_UNGATED ? "  ungated" : "",
           j->diagnosis ? "  (fails elsewhere)" : "");
}

/* Each kind once, at the last problem that has it. */
static void print_caution(const job *j, caution_kind kind, const named_values *common)
{
    const result *last = NULL;
    const char *text = NULL;
    int others = -1;
    EACH (r, j->results)
        for (int i = 0; r->timing && i < r->timing->cautions.count; i++)
            if (r->timing->cautions.at[i].kind == kind) {
                last = r;
                text = r->timing->cautions.at[i].text;
                others++;
            }
    if (!last)
        return;
    char *params = values_text(&last->params, common);
    printf("  caution: %s%s%s: %s", j->name, *params ? " at " : "", params, or_empty(text));
    if (others)
        printf(" (and at %d other problem%s)", others, plural(others));
    putchar('\n');
    free(params);
}

/* Of one variant's tunings, on its largest problem. */
static void print_fastest(const job *first, const job *end)
{
    const planned_problem *largest = NULL;
    EACH (problem, first->problems)
        largest = !largest || problem->elements >= largest->elements ? problem : largest;
    const job *best = NULL;
    double least = INFINITY;
    for (const job *j = first; largest && j < end && j->target == first->target; j++) {
        const timing *t = timing_for(j, largest, first);
        if (t && t->seconds < least) {
            best = j;
            least = t->seconds;
        }
    }
    if (!best)
        return;
    char *params = values_text(&largest->params, NULL);
    printf("  The fastest that passes is %s: %s at %s\n", best->name, seconds_figure(least).text, params);
    free(params);
}

void print_timings(const job *first, const job *end)
{
    int width = 14, timed = 0;
    for (const job *j = first; j < end; j++) {
        width = GREATER(width, (int)strlen(variant_part(j)));
        timed += count_verdicts(j, VERDICT_PASS);
    }
    if (!timed)
        return;
    named_values common = common_params(first);
    char *text = values_text(&common, NULL);
    printf("\n%s%s%s\n    %-*s%10s%15s%10s%13s\n", first->target->of->name, *text ? " " : "", text, width, "",
           "time", "throughput", "speed-up", "with copies");
    free(text);
    EACH (problem, first->problems) {
        const timing *baseline = timing_for(first, problem, first);
        text = values_text(&problem->params, &common);
        if (*text && result_for(first, problem, first))
            printf("  %s\n", text);
        free(text);
        for (const job *j = first; j < end; j++) {
            const result *r = result_for(j, problem, first);
            if (r && r->verdict != VERDICT_SKIP)
                print_row(j, r, baseline ? baseline->wall_seconds : NAN, width);
        }
    }
    for (const job *j = first + 1; j < end; j++)
        if (j->tuning.count && j[-1].target != j->target)
            print_fastest(j, end);
    for (const job *j = first; j < end; j++)
        for (caution_kind kind = 1; kind < CAUTION_KINDS; kind++)
            print_caution(j, kind, &common);
    putchar('\n');
    values_clear(&common);
}
