/* A sweep's timings for one case: the variants side by side under each problem. */
#include "compare/program/check/check_run.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const json_t *result_for(const job *j, const json_t *params)
{
    size_t index;
    json_t *result, *value;
    json_array_foreach (j->results, index, result) {
        bool same = true;
        const char *name;
        json_object_foreach ((json_t *)params, name, value)
            same = same && json_equal(value, json_object_get(json_object_get(result, "params"), name));
        if (same)
            return result;
    }
    return NULL;
}

/* The parameters that have one value in every problem. */
static json_t *common_params(const job *j)
{
    json_t *common = json_deep_copy(json_object_get(json_array_get(j->problems, 0), "params")), *value;
    for (size_t i = 1; i < json_array_size(j->problems); i++) {
        const char *name;
        json_object_foreach (json_object_get(json_array_get(j->problems, i), "params"), name, value)
            if (!json_equal(value, json_object_get(common, name)))
                json_object_del(common, name);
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

static void print_row(const job *j, const json_t *result, double baseline, int width)
{
    printf("    %-*s", width, variant_part(j));
    if (!has_passed(result)) {
        printf("%10s\n", get_text(result, "verdict"));
        return;
    }
    double seconds = get_number(result, "seconds"), flops = get_number(result, "flops");
    baseline = j->diagnosis || target_is_reference(j->target) ? NAN : baseline;
    printf("%10s%15s%10s%13s", seconds_figure(seconds).text,
           scaled_figure((flops > 0 ? flops : get_number(result, "bytes")) / seconds,
                         flops > 0 ? "FLOP/s" : "B/s")
               .text,
           ratio_figure(baseline / get_number(result, "wall_seconds")).text,
           ratio_figure(baseline / get_number(result, "end_to_end_seconds")).text);
    const json_t *roofline = json_object_get(result, "roofline");
    if (roofline)
        printf("%5.0f%% of the %s roof", 100 * get_number(roofline, "share"), get_text(roofline, "bound"));
    const char *name;
    json_t *rate;
    json_object_foreach (json_object_get(result, "rates"), name, rate)
        printf("  %s %.3g", name, json_number_value(rate));
    printf("%s%s\n", field_is(result, "timing", "ungated") ? "  ungated" : "",
           j->diagnosis ? "  (fails elsewhere)" : "");
}

/* Each kind once, at the last problem that has it. */
static void print_cautions(const job *j, const json_t *common)
{
    json_t *lines = json_object(), *counts = json_object(), *result, *caution;
    size_t i, k;
    json_array_foreach (j->results, i, result)
        json_array_foreach (json_object_get(result, "cautions"), k, caution) {
            const char *kind = get_text(caution, "kind");
            char *params = params_as_text(json_object_get(result, "params"), common);
            put(lines, kind, json_text("%s%s: %s", *params ? " at " : "", params, get_text(caution, "text")));
            put(counts, kind, json_integer(get_integer(counts, kind) + 1));
            free(params);
        }
    const char *kind;
    json_object_foreach (lines, kind, caution) {
        int others = (int)get_integer(counts, kind) - 1;
        printf("  caution: %s%s", j->name, json_string_value(caution));
        if (others)
            printf(" (and at %d other problem%s)", others, plural(others));
        putchar('\n');
    }
    json_decref(lines);
    json_decref(counts);
}

/* Of one variant's tunings, on its largest problem. */
static void print_fastest(const job *first, const job *end)
{
    const json_t *largest = NULL;
    for (size_t i = 0; i < json_array_size(first->problems); i++) {
        const json_t *problem = json_array_get(first->problems, i);
        largest = get_integer(problem, "elements") >= get_integer(largest, "elements") ? problem : largest;
    }
    const job *best = NULL;
    double least = INFINITY;
    for (const job *j = first; j < end && j->target == first->target; j++) {
        double seconds = get_number(result_for(j, json_object_get(largest, "params")), "seconds");
        best = !j->diagnosis && seconds < least ? j : best;
        least = best == j ? seconds : least;
    }
    char *params = params_as_text(json_object_get(largest, "params"), NULL);
    if (best)
        printf("  The fastest that passes is %s: %s at %s\n", best->name, seconds_figure(least).text, params);
    free(params);
}

void print_timings(const job *first, const job *end)
{
    int width = 14, timed = 0;
    for (const job *j = first; j < end; j++) {
        width = GREATER(width, (int)strlen(variant_part(j)));
        timed += count_verdicts(j, "pass");
    }
    if (!timed)
        return;
    json_t *common = common_params(first);
    char *text = params_as_text(common, NULL);
    printf("\n%s%s%s\n    %-*s%10s%15s%10s%13s\n", get_text(first->target->of, "name"), *text ? " " : "",
           text, width, "", "time", "throughput", "speed-up", "with copies");
    free(text);
    for (size_t i = 0; i < json_array_size(first->problems); i++) {
        const json_t *params = json_object_get(json_array_get(first->problems, i), "params");
        double baseline = first->diagnosis ? NAN : get_number(result_for(first, params), "wall_seconds");
        text = params_as_text(params, common);
        if (*text && result_for(first, params))
            printf("  %s\n", text);
        free(text);
        for (const job *j = first; j < end; j++)
            if (result_for(j, params) && !field_is(result_for(j, params), "verdict", "skip"))
                print_row(j, result_for(j, params), baseline, width);
    }
    for (const job *j = first + 1; j < end; j++)
        if (json_object_size(j->tuning) && j[-1].target != j->target)
            print_fastest(j, end);
    for (const job *j = first; j < end; j++)
        print_cautions(j, common);
    putchar('\n');
    json_decref(common);
}
