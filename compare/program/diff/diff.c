#include "compare/program/diff/diff.h"

#include "common/samples.h"
#include "compare/records/review.h"

#include <math.h>
#include <stdlib.h>

enum { BEFORE, AFTER, LEAST_FOR_SCATTER = 4, ERROR_GROWTH = 4 };

/* One variant's results on one problem. */
typedef struct {
    /* On each side, a failure counts before a pass, and a pass before a skip. */
    const result *gravest[2];
    timing_list times[2];
} problem_pair;

typedef struct {
    text_set keys;
    LIST_OF(problem_pair) problems; /* as `keys` numbers them */
} variant_pairs;

typedef struct {
    text_set names;
    LIST_OF(variant_pairs) variants; /* as `names` numbers them */
} pairing;

static bool passes(const result *r)
{
    return r && has_passed(r);
}

static bool fails(const result *r)
{
    return r && has_failed(r);
}

/* "case/parameter" for every parameter that a result has. */
static text_set parameters_in(const run_list *runs)
{
    text_set names = {0};
    char *name = NULL;
    EACH (run, *runs)
        EACH (r, run->results)
            EACH (value, r->params) {
                text_replace(&name, "%s/%s", r->case_name, value->name);
                set_add(&names, name);
            }
    free(name);
    return names;
}

/* A case may gain parameters, whose defaults do what it did without them. So a problem is known without those
 * that the other side has never heard of, while they are at their defaults. */
static char *problem_key(const result *r, const named_values *gained)
{
    named_values idle = {0};
    for (int i = 0; gained->count && i < r->params.count; i++) {
        char *name = text_of("%s/%s", r->case_name, r->params.at[i].name),
             *value = value_text(&r->params.at[i]);
        if (values_hold(gained, &(named_value){.name = name, .text = value}))
            LIST_ADD(idle, r->params.at[i]);
        free(name);
        free(value);
    }
    char *key = values_key(&r->params, &idle);
    free(idle.at);
    return key;
}

static problem_pair *pair_for(pairing *all, const result *r, const named_values *gained)
{
    char *name = text_of("%s/%s", r->case_name, r->variant), *key = problem_key(r, gained);
    if (set_add_new(&all->names, name))
        LIST_ADD(all->variants, (variant_pairs){0});
    variant_pairs *v = &all->variants.at[set_find(&all->names, name)];
    int number = set_add(&v->keys, key);
    if (number == v->problems.count)
        LIST_ADD(v->problems, (problem_pair){0});
    free(name);
    free(key);
    return &v->problems.at[number];
}

static void gather(pairing *all, const run_list *runs, const run_list *others, int side)
{
    text_set known = parameters_in(others);
    EACH (run, *runs) {
        named_values gained = {0};
        EACH (usual, run->start.defaults)
            if (set_find(&known, usual->name) < 0)
                LIST_ADD(gained, *usual);
        EACH (r, run->results) {
            problem_pair *pair = pair_for(all, r, &gained);
            if (!fails(pair->gravest[side]) && (fails(r) || !passes(pair->gravest[side])))
                pair->gravest[side] = r;
            if (has_time(r))
                LIST_ADD(pair->times[side], r->timing);
        }
        free(gained.at);
    }
    set_free(&known);
}

static bool all_are(const problem_pair *pair, bool (*holds)(const timing *))
{
    for (int side = BEFORE; side <= AFTER; side++)
        EACH (t, pair->times[side])
            if (!holds(*t))
                return false;
    return true;
}

static bool is_in_turns(const timing *t)
{
    return t->in_turns;
}

static bool is_fair(const timing *t)
{
    return !was_timed_unfairly(t);
}

static void compare_times(diff_row *row, const problem_pair *pair, double threshold)
{
    row->timed = pair->times[BEFORE].count && pair->times[AFTER].count;
    row->in_turns = row->timed && all_are(pair, is_in_turns);
    row->threshold = threshold_for(row->in_turns ? *pair->times[BEFORE].at : NULL, threshold);
    if (row->in_turns) {
        rounds_verdict v = judge_rounds(pair->times[BEFORE], pair->times[AFTER], threshold);
        row->kind = v.kind;
        row->shift = v.shift;
    } else if (row->timed) {
        const timing *first = pair->times[BEFORE].at[0];
        bool timers_differ = false, have_wall_times = true;
        row->comparable = true;
        for (int side = BEFORE; side <= AFTER; side++)
            EACH (t, pair->times[side]) {
                timers_differ = timers_differ || (*t)->stopwatch != first->stopwatch;
                have_wall_times = have_wall_times && (*t)->wall_seconds > 0;
                row->comparable = row->comparable && (*t)->cache == first->cache;
            }
        bool by_wall = timers_differ && have_wall_times;
        row->shift = shift_between(pair->times[BEFORE], pair->times[AFTER], by_wall);
        row->remark = !row->comparable ? "a warm cache against a cold one"
                      : by_wall        ? "wall times, since the timers differ"
                                       : "";
        if (!all_are(pair, is_fair)) {
            row->comparable = false;
            row->remark = "timed on a busy or rationed machine";
        }
    } else if (pair->times[BEFORE].count) {
        row->kind = CHANGE_UNCHECKED;
        row->remark = "not timed";
    }
}

/* Checks with different seeds try different problems, so a failure counts even where there is nothing to set
 * it against, unless the variant was wrong before. */
static void add_problem(diff *d, const char *variant, const problem_pair *pair, bool was_wrong)
{
    const result *before = pair->gravest[BEFORE], *after = pair->gravest[AFTER];
    bool judged = passes(before) || fails(before);
    diff_row row = {.kind = CHANGE_SAME,
                    .variant = variant,
                    .problem = keep(&d->pool, values_text(&(after ? after : before)->params, NULL)),
                    .before = before ? verdict_word(before->verdict) : "-",
                    .after = after ? verdict_word(after->verdict) : "-",
                    .remark = after ? or_empty(after->reason) : ""};
    d->common += judged && (passes(after) || fails(after));
    if (fails(after))
        row.kind = passes(before) || !was_wrong ? CHANGE_BROKE : CHANGE_STILL_WRONG;
    else if (!judged)
        return;
    else if (!passes(after))
        row.kind = CHANGE_UNCHECKED;
    else if (!passes(before))
        row.kind = CHANGE_FIXED;
    else if (!d->options.gpu_only || text_is(after->backend, "cuda"))
        compare_times(&row, pair, d->options.threshold);
    APPEND(&d->pool, d->rows, d->row_count, row);
}

/* Rounding errors vary with the inputs, so only the worst over a variant's problems is compared. */
static void compare_accuracy(diff *d, const char *variant, const variant_pairs *v)
{
    double worst[] = {NAN, NAN};
    const char *precision[] = {"", ""};
    EACH (pair, v->problems) {
        if (!passes(pair->gravest[BEFORE]) || !passes(pair->gravest[AFTER]))
            continue;
        for (int side = BEFORE; side <= AFTER; side++) {
            const result *r = pair->gravest[side];
            worst[side] = fmax(worst[side], r->error ? r->error->relative_l2 : NAN);
            precision[side] = or_empty(r->precision);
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

/* Frees the pairs. */
static void add_variant(diff *d, const char *variant, variant_pairs *v)
{
    bool was_wrong = false;
    EACH (pair, v->problems)
        was_wrong = was_wrong || fails(pair->gravest[BEFORE]);
    compare_accuracy(d, variant, v);
    EACH (pair, v->problems) {
        add_problem(d, variant, pair, was_wrong);
        free(pair->times[BEFORE].at);
        free(pair->times[AFTER].at);
    }
    free(v->problems.at);
    set_free(&v->keys);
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
            if (!row->in_turns)
                row->kind = row->comparable ? shift_kind(&row->shift, reach, row->threshold) : CHANGE_UNCLEAR;
            row->margin = shift_margin(&row->shift, row->in_turns ? noise_reach(1) : reach);
        }
}

static void find_unfinished(diff *d, const run_list *runs)
{
    EACH (run, *runs)
        d->unfinished = run_finished(run) ? d->unfinished : run->file;
}

void diff_runs(diff *d, const run_list *before, const run_list *after, diff_options options)
{
    *d = (diff){.options = options};
    pairing all = {0};
    gather(&all, after, before, AFTER);
    gather(&all, before, after, BEFORE);
    diff_machines(d, before, after);
    find_unfinished(d, before);
    find_unfinished(d, after);
    for (int i = 0; i < all.variants.count; i++)
        add_variant(d, kept_text(&d->pool, "%s", all.names.texts.at[i]), &all.variants.at[i]);
    judge_times(d);
    free(all.variants.at);
    set_free(&all.names);
}

bool diff_regressed(const diff *d)
{
    for (int i = 0; i < d->row_count; i++)
        if (d->rows[i].kind <= CHANGE_SLOWER)
            return true;
    return false;
}
