#include "compare/worker/judge/canonical.h"

#include <math.h>

/* An array as [groups][steps][scalars]. */
typedef struct {
    int64_t groups, steps, scalars;
} split_shape;

static split_shape split_at(const array *a, int axis)
{
    split_shape s = {1, a->shape.extent[axis], 0};
    for (int before = 0; before < axis; before++)
        s.groups *= a->shape.extent[before];
    s.scalars = array_scalars(a) / s.groups / s.steps;
    return s;
}

static size_t scalar_bytes(const array *a)
{
    return dtype_of(a->type)->size / dtype_of(a->type)->lanes;
}

/* The counted steps lie along the first axis after the rows. */
static split_shape split_by_count(const array *a, const array *count)
{
    int axis = 0;
    while (axis < a->shape.rank - 1 && split_at(a, axis).groups < array_scalars(count))
        axis++;
    return split_at(a, axis);
}

static int64_t valid_steps(const array *count, split_shape s, int64_t group)
{
    return (int64_t)fmin(fmax((double)array_at(count, group * array_scalars(count) / s.groups), 0),
                         (double)s.steps);
}

static void clear_tails(array *a, const array *count)
{
    split_shape s = split_by_count(a, count);
    size_t step = s.scalars * scalar_bytes(a);
    for (int64_t group = 0; group < s.groups; group++) {
        int64_t valid = valid_steps(count, s, group);
        memset((char *)a->data + (group * s.steps + valid) * step, 0, (s.steps - valid) * step);
    }
}

/* The steps of one group, in one or more arrays that move together. */
typedef struct {
    const array *arrays[MAX_BUFFERS];
    int count, axis;
    int64_t first;
} step_table;

/* NaN comes last. */
static int compare_values(long double a, long double b)
{
    return isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : (a > b) - (a < b);
}

static int compare_steps(const step_table *t, int64_t a, int64_t b)
{
    int order = 0;
    for (int k = 0; k < t->count && !order; k++)
        for (int64_t i = 0, scalars = split_at(t->arrays[k], t->axis).scalars; i < scalars && !order; i++)
            order = compare_values(array_at(t->arrays[k], (t->first + a) * scalars + i),
                                   array_at(t->arrays[k], (t->first + b) * scalars + i));
    return order;
}

static int by_step_then_place(const void *a, const void *b, void *table)
{
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    int order = compare_steps(table, x, y);
    return order ? order : (x > y) - (x < y);
}

static void sort_places(step_table *t, int64_t count, int64_t *places)
{
    for (int64_t i = 0; i < count; i++)
        places[i] = i;
    qsort_r(places, count, sizeof *places, by_step_then_place, t);
}

static void permute(array *a, const step_table *t, const int64_t *places, int64_t count)
{
    size_t step = split_at(a, t->axis).scalars * scalar_bytes(a);
    char *group = (char *)a->data + t->first * step,
         *before = memcpy(zeroed(count, step), group, count * step);
    for (int64_t i = 0; i < count; i++)
        memcpy(group + i * step, before + places[i] * step, step);
    free(before);
}

static void sort_steps(const lks_problem *p, int leader, array_set *outputs)
{
    const freedom *f = &p->buffers[leader].free;
    step_table t = {{&outputs->at[leader]}, 1, f->order_axis, 0};
    EACH_BUFFER (i, p)
        if (i != leader && i + p->buffers[i].free.ordered_with == leader)
            t.arrays[t.count++] = &outputs->at[i];
    split_shape s = split_at(t.arrays[0], t.axis);
    const array *count = f->counted_by ? &outputs->at[leader + f->counted_by] : NULL;
    bool counted = count && count->data && split_by_count(t.arrays[0], count).groups == s.groups;
    int64_t *places = zeroed(s.steps, sizeof *places);
    for (int64_t group = 0; group < s.groups; group++, t.first += s.steps) {
        int64_t valid = counted ? valid_steps(count, s, group) : s.steps;
        sort_places(&t, valid, places);
        for (int k = 0; k < t.count; k++)
            permute((array *)t.arrays[k], &t, places, valid);
    }
    free(places);
}

/* Each index becomes the first one, not yet used, of the same value. One that is given twice becomes the
 * type's greatest, which differs from the reference's. */
static void settle_ties(array *indices, const array *values)
{
    int axis = values->shape.rank - 1;
    split_shape s = split_at(values, axis);
    step_table t = {{values}, 1, axis, 0};
    int64_t each = array_scalars(indices) / s.groups, *places = zeroed(s.steps, 3 * sizeof *places);
    int64_t *run_of = places + s.steps,
            *used = run_of + s.steps; /* where its equals start in `places`, or -1 once given */
    for (int64_t group = 0; group < s.groups; group++, t.first += s.steps) {
        sort_places(&t, s.steps, places);
        for (int64_t i = 0; i < s.steps; i++) {
            run_of[places[i]] = i && !compare_steps(&t, places[i - 1], places[i]) ? run_of[places[i - 1]] : i;
            used[i] = 0;
        }
        for (int64_t at = group * each; at < (group + 1) * each; at++) {
            long double given = array_at(indices, at);
            if (given < 0 || given >= s.steps)
                continue;
            int64_t run = run_of[(int64_t)given];
            array_write(
                indices, at, 1,
                &(double){run < 0 ? dtype_of(indices->type)->highest : (double)places[run + used[run]++]});
            run_of[(int64_t)given] = -1;
        }
    }
    free(places);
}

bool is_repeated_index(const array *settled, int64_t position)
{
    return array_at(settled, position) == dtype_of(settled->type)->highest;
}

static void settle_signs(array *a, const array *like, int axis)
{
    split_shape s = split_at(a, axis);
    int64_t lanes = dtype_of(a->type)->lanes, across = s.scalars / lanes;
    for (int64_t vector = 0; vector < s.groups * across; vector++) {
        int64_t start = vector / across * s.steps * s.scalars + vector % across * lanes;
        long double agreement = 0;
        for (int64_t i = 0; i < s.steps * lanes; i++)
            agreement += array_at(a, start + i / lanes * s.scalars + i % lanes) *
                         array_at(like, start + i / lanes * s.scalars + i % lanes);
        for (int64_t i = 0; agreement < 0 && i < s.steps * lanes; i++) {
            int64_t at = start + i / lanes * s.scalars + i % lanes;
            array_write(a, at, 1, &(double){-(double)array_at(a, at)});
        }
    }
}

void make_canonical(const lks_problem *p, const array_set *inputs, const array_set *like, array_set *outputs)
{
    EACH_BUFFER (i, p) {
        const freedom *f = &p->buffers[i].free;
        if (f->counted_by && outputs->at[i + f->counted_by].data)
            clear_tails(&outputs->at[i], &outputs->at[i + f->counted_by]);
        if (f->ties_in && inputs->at[i + f->ties_in].data)
            settle_ties(&outputs->at[i], &inputs->at[i + f->ties_in]);
    }
    EACH_BUFFER (i, p)
        if (p->buffers[i].free.any_order)
            sort_steps(p, i, outputs);
    EACH_BUFFER (i, p)
        if (p->buffers[i].free.any_sign && like)
            settle_signs(&outputs->at[i], &like->at[i], p->buffers[i].free.sign_axis);
}
