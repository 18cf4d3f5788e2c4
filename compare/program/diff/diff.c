#include "compare/program/diff/diff.h"

#include "common/samples.h"

#include <math.h>
#include <stdlib.h>

enum { BEFORE, AFTER, LEAST_FOR_SCATTER = 4, ERROR_GROWTH = 4 };

static const char *const sides[] = {"before", "after"};

/* Fills variants[name][problem][side] with lists of results. */
static void gather(diff *d, json_t *variants, const json_t *runs, int side)
{
    json_t *run, *result;
    size_t i, j;
    json_array_foreach (runs, i, run)
        json_array_foreach (run_records(run, "result"), j, result) {
            json_t *problems = object_at(variants, kept_text(&d->pool, "%s/%s", get_text(result, "case"),
                                                             get_text(result, "variant")));
            json_t *problem =
                object_at(problems, keep(&d->pool, problem_key(json_object_get(result, "params"), NULL)));
            json_array_append(list_at(problem, sides[side]), result);
        }
}

/* Of one problem's results on one side, a failure counts before a pass, and a pass before a skip. */
static const json_t *gravest(const json_t *problem, int side)
{
    const json_t *found = NULL;
    json_t *result;
    size_t i;
    json_array_foreach (json_object_get(problem, sides[side]), i, result)
        if (!result_is_wrong(found) && (result_is_wrong(result) || !field_is(found, "verdict", "pass")))
            found = result;
    return found;
}

static json_t *timed_results(const json_t *problem, int side)
{
    json_t *timed = json_array(), *result;
    size_t i;
    json_array_foreach (json_object_get(problem, sides[side]), i, result)
        if (result_is_timed(result))
            json_array_append(timed, result);
    return timed;
}

static bool all_agree(const json_t *results, const char *field)
{
    bool agree = true;
    for (size_t i = 1; i < json_array_size(results); i++)
        agree =
            agree && field_is(json_array_get(results, i), field, get_text(json_array_get(results, 0), field));
    return agree;
}

static void compare_times(diff_row *row, const json_t *problem)
{
    json_t *before = timed_results(problem, BEFORE), *after = timed_results(problem, AFTER),
           *both = json_copy(before);
    json_array_extend(both, after);
    row->timed = json_array_size(before) && json_array_size(after);
    if (row->timed) {
        bool by_wall = !all_agree(both, "timing");
        for (size_t i = 0; i < json_array_size(both); i++)
            by_wall = by_wall && get_number(json_array_get(both, i), "wall_seconds") > 0;
        row->shift = shift_between(before, after, by_wall ? "wall_seconds" : "seconds");
        row->comparable = all_agree(both, "cache");
        row->remark = !row->comparable ? "a warm cache against a cold one"
                      : by_wall        ? "wall times, since the timers differ"
                                       : "";
    } else if (json_array_size(before)) {
        row->kind = CHANGE_UNCHECKED;
        row->remark = "not timed";
    }
    json_decref(json_pack("[ooo]", before, after, both));
}

/* Checks with different seeds try different problems, so a failure counts even where there is nothing to set
 * it against, unless the variant was wrong before. */
static void add_problem(diff *d, const char *variant, const json_t *problem, bool was_wrong)
{
    const json_t *before = gravest(problem, BEFORE), *after = gravest(problem, AFTER);
    bool passed = field_is(before, "verdict", "pass"), passes = field_is(after, "verdict", "pass");
    bool judged = passed || result_is_wrong(before);
    diff_row row = {
        .kind = CHANGE_SAME,
        .variant = variant,
        .problem = keep(&d->pool, params_as_text(json_object_get(after ? after : before, "params"), NULL)),
        .before = before ? get_text(before, "verdict") : "-",
        .after = after ? get_text(after, "verdict") : "-",
        .remark = get_text(after, "reason")};
    d->common += judged && (passes || result_is_wrong(after));
    if (result_is_wrong(after))
        row.kind = passed || !was_wrong ? CHANGE_BROKE : CHANGE_STILL_WRONG;
    else if (!judged)
        return;
    else if (!passes)
        row.kind = CHANGE_UNCHECKED;
    else if (!passed)
        row.kind = CHANGE_FIXED;
    else if (!d->options.gpu_only || field_is(after, "backend", "cuda"))
        compare_times(&row, problem);
    APPEND(&d->pool, d->rows, d->row_count, row);
}

/* Rounding errors vary with the inputs, so only the worst over a variant's problems is compared. */
static void compare_accuracy(diff *d, const char *variant, json_t *problems)
{
    double worst[] = {NAN, NAN};
    const char *key, *precision[] = {"", ""};
    json_t *problem;
    json_object_foreach (problems, key, problem) {
        const json_t *results[] = {gravest(problem, BEFORE), gravest(problem, AFTER)};
        if (!field_is(results[BEFORE], "verdict", "pass") || !field_is(results[AFTER], "verdict", "pass"))
            continue;
        for (int side = BEFORE; side <= AFTER; side++) {
            worst[side] =
                fmax(worst[side], get_number(json_object_get(results[side], "error"), "relative_l2"));
            precision[side] = get_text(results[side], "precision");
        }
    }
    const char *warning = NULL;
    if (*precision[AFTER] && !text_is(precision[BEFORE], precision[AFTER]))
        warning = kept_text(&d->pool, "%s now declares its precision as %s", variant, precision[AFTER]);
    else if (worst[AFTER] > ERROR_GROWTH * worst[BEFORE])
        warning =
            kept_text(&d->pool, "%s is less accurate: its worst relative L2 error went from %.2g to %.2g",
                      variant, worst[BEFORE], worst[AFTER]);
    if (warning)
        APPEND(&d->pool, d->warnings, d->warning_count, warning);
}

static void add_variant(diff *d, const char *variant, json_t *problems)
{
    const char *key;
    json_t *problem;
    bool was_wrong = false;
    json_object_foreach (problems, key, problem)
        was_wrong = was_wrong || result_is_wrong(gravest(problem, BEFORE));
    json_object_foreach (problems, key, problem)
        add_problem(d, variant, problem, was_wrong);
    compare_accuracy(d, variant, problems);
}

static double change_of(const diff_row *row)
{
    return row->timed && row->shift.on_host ? log(row->shift.after / row->shift.before) : NAN;
}

/* A change to the code moves a variant's neighbouring problems alike, and a busy CPU does not. So their
 * disagreement measures noise, up to a limit that keeps a cost that grows with size from hiding itself. */
static void allow_for_scatter(diff *d)
{
    double *steps = keep(&d->pool, zeroed(d->row_count, sizeof *steps));
    int count = 0;
    for (const diff_row *row = d->rows + 1; row < d->rows + d->row_count; row++) {
        steps[count] = fabs(change_of(row) - change_of(row - 1));
        count += row->variant == row[-1].variant && !isnan(steps[count]);
    }
    /* Were neighbours independent, the deviation would be about the median step. It is doubled, since they
     * are timed one after the other and share part of each disturbance. */
    double scatter = count < LEAST_FOR_SCATTER ? 0 : fmin(2 * quantile(steps, count, 0.5), MOST_ALLOWED);
    for (diff_row *row = d->rows; row < d->rows + d->row_count; row++)
        row->shift.allowed += row->shift.on_host && !row->shift.repeats ? scatter * scatter : 0;
}

static void judge_times(diff *d)
{
    int count = 0;
    for (int i = 0; i < d->row_count; i++)
        count += d->rows[i].timed;
    double reach = noise_reach(count);
    if (count)
        allow_for_scatter(d);
    for (diff_row *row = d->rows; row < d->rows + d->row_count; row++)
        if (row->timed) {
            row->kind =
                row->comparable ? shift_kind(&row->shift, reach, d->options.threshold) : CHANGE_UNCLEAR;
            row->margin = shift_margin(&row->shift, reach);
        }
}

void diff_runs(diff *d, const json_t *before, const json_t *after, diff_options options)
{
    *d = (diff){.options = options};
    json_t *variants = json_object(), *problems;
    const char *variant;
    gather(d, variants, after, AFTER);
    gather(d, variants, before, BEFORE);
    diff_machines(d, before, after);
    json_object_foreach (variants, variant, problems)
        add_variant(d, kept_text(&d->pool, "%s", variant), problems);
    judge_times(d);
    json_decref(variants);
}

bool diff_regressed(const diff *d)
{
    for (int i = 0; i < d->row_count; i++)
        if (d->rows[i].kind <= CHANGE_SLOWER)
            return true;
    return false;
}
