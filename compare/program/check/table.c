#include "compare/program/check/table.h"

#include "compare/program/check/baseline.h"
#include "compare/records/speed_up.h"

#include <math.h>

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

typedef struct {
    int name_width;
    bool has_kernels, has_peers;   /* each is a column */
    const timing *baseline, *peer; /* on the problem at hand */
} layout;

static void print_row(const job *j, const result *r, const layout *l)
{
    const timing *t = r->timing;
    printf("    %-*s", l->name_width, variant_part(j));
    if (!has_passed(r) || !t) {
        printf("%10s\n", verdict_word(r->verdict));
        return;
    }
    const timing *baseline = j->diagnosis || l->baseline == t ? NULL : l->baseline,
                 *peer = j->diagnosis || l->peer == t ? NULL : l->peer;
    printf("%10s", seconds_figure(t->seconds).text);
    if (l->has_kernels)
        printf("%10s", t->kernel_seconds > 0 ? seconds_figure(t->kernel_seconds).text : "-");
    printf("%15s%10s%13s",
           scaled_figure((t->flops > 0 ? t->flops : t->bytes) / t->seconds, t->flops > 0 ? "FLOP/s" : "B/s")
               .text,
           ratio_figure(speed_up_over(baseline, t)).text,
           ratio_figure(speed_up_with_copies(baseline, t)).text);
    if (l->has_peers)
        printf("%11s", ratio_figure(speed_up_over(peer, t)).text);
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
static const job *print_fastest(const job *first, const job *end)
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
        return NULL;
    char *params = values_text(&largest->params, NULL);
    printf("  The fastest that passes is %s: %s at %s\n", best->name, seconds_figure(least).text, params);
    free(params);
    return best;
}

static void print_heading(const job *first, const layout *l, const named_values *common)
{
    char *text = values_text(common, NULL);
    const char *baseline = baseline_of(first->session, first->target->of);
    printf("\n%s%s%s", first->target->of->name, *text ? " " : "", text);
    if (!text_is(baseline, first->target->of->variants.at->name))
        printf(", against %s", baseline);
    printf("\n    %-*s%10s%s%15s%10s%13s%s\n", l->name_width, "", "time", l->has_kernels ? "   kernels" : "",
           "throughput", "speed-up", "with copies", l->has_peers ? "  over peer" : "");
    free(text);
}

void print_timings(const job *first, const job *end)
{
    layout l = {.name_width = 14};
    int timed = 0;
    for (const job *j = first; j < end; j++) {
        l.name_width = GREATER(l.name_width, (int)strlen(variant_part(j)));
        timed += count_verdicts(j, VERDICT_PASS);
        l.has_peers = l.has_peers || (j->target->variant->peer && count_verdicts(j, VERDICT_PASS));
        EACH (r, j->results)
            l.has_kernels = l.has_kernels || (r->timing && r->timing->kernel_seconds > 0);
    }
    if (!timed)
        return;
    l.has_peers = l.has_peers && !first->session->settings.baseline_name;
    named_values common = common_params(first);
    print_heading(first, &l, &common);
    EACH (problem, first->problems) {
        l.baseline = baseline_timing(first, end, problem);
        l.peer = peer_timing(first, end, problem);
        char *text = values_text(&problem->params, &common);
        if (*text && result_for(first, problem, first))
            printf("  %s\n", text);
        free(text);
        for (const job *j = first; j < end; j++) {
            const result *r = result_for(j, problem, first);
            if (r && r->verdict != VERDICT_SKIP)
                print_row(j, r, &l);
        }
    }
    for (const job *j = first; j < end; j++) {
        const job *best = !j->tuning.count                          ? j
                          : j == first || j[-1].target != j->target ? print_fastest(j, end)
                                                                    : NULL;
        if (best)
            print_crossovers(best, first, end, &common);
    }
    for (const job *j = first; j < end; j++)
        for (caution_kind kind = 1; kind < CAUTION_KINDS; kind++)
            print_caution(j, kind, &common);
    putchar('\n');
    values_clear(&common);
}
