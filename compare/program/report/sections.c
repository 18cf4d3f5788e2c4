#include "compare/program/report/sections.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

enum { LOOSE = INT_MAX - 1, UNTIMED = INT_MAX, MOST_LOOSE_PROBLEMS = 6 };

/* Numbers keys in the order in which they are met. */
static int number_of(json_t *numbers, const char *key)
{
    if (!json_object_get(numbers, key))
        put(numbers, key, json_integer((json_int_t)json_object_size(numbers)));
    return (int)get_integer(numbers, key);
}

/* The parameters that vary along the entry's sweep, with their values. */
static json_t *swept_by(const entry *e)
{
    json_t *swept = json_object(), *name;
    size_t i;
    json_array_foreach (json_object_get(e->result, "axis"), i, name) {
        json_t *value = json_object_get(json_object_get(e->result, "params"), json_string_value(name));
        if (json_is_number(value))
            json_object_set(swept, json_string_value(name), value);
    }
    return swept;
}

static const char *axis_of(pool *p, const entry *e)
{
    json_t *swept = swept_by(e), *value;
    const char *name;
    char *names = NULL;
    json_object_foreach (swept, name, value)
        text_join(&names, "=", "%s", name);
    json_decref(swept);
    return keep(p, names);
}

static int sweep_of(pool *p, entry *e, json_t *sweeps)
{
    const char *names = axis_of(p, e);
    json_t *varying = swept_by(e);
    e->x = json_number_value(json_object_iter_value(json_object_iter(varying)));
    json_object_update(varying, json_object_get(e->result, "tuning"));
    const char *rest = keep(p, problem_key(json_object_get(e->result, "params"), varying));
    json_decref(varying);
    return names ? number_of(sweeps, kept_text(p, "%s %s", names, rest)) : LOOSE;
}

/* A result belongs with the timed ones if its run timed that problem. A sweep of one size is no sweep. */
static void number_entries(case_results *s, pool *p)
{
    json_t *problems = json_object(), *sweeps = json_object(), *timed = json_object();
    EACH_ENTRY (e, s->all) {
        e->place = number_of(problems, keep(p, problem_key(json_object_get(e->result, "params"),
                                                           json_object_get(e->result, "tuning"))));
        if (result_is_timed(e->result))
            number_of(timed, kept_text(p, "%p %d", (const void *)e->run, e->place));
    }
    struct {
        const entry *first;
        bool varies;
    } *seen = keep(p, zeroed(s->all.count, sizeof *seen));
    EACH_ENTRY (e, s->all) {
        bool shown = json_object_get(timed, kept_text(p, "%p %d", (const void *)e->run, e->place));
        e->section = shown ? sweep_of(p, e, sweeps) : UNTIMED;
        if (e->section >= LOOSE)
            continue;
        seen[e->section].first = seen[e->section].first ? seen[e->section].first : e;
        seen[e->section].varies = seen[e->section].varies || e->x != seen[e->section].first->x;
    }
    EACH_ENTRY (e, s->all)
        if (e->section == LOOSE || (e->section < LOOSE && !seen[e->section].varies)) {
            e->section = LOOSE;
            e->x = 0;
        }
    json_decref(json_pack("[ooo]", problems, sweeps, timed));
}

static int in_report_order(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    const double keys[][2] = {{a->section, b->section},       {a->x, b->x},
                              {a->place, b->place},           {a->by->colour, b->by->colour},
                              {a->by->source, b->by->source}, {a->order, b->order}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

entries next_problem(entries *list)
{
    entries first = {list->at, 0};
    while (first.count < list->count && first.at[first.count].place == first.at->place &&
           first.at[first.count].section == first.at->section)
        first.count++;
    *list = (entries){list->at + first.count, list->count - first.count};
    return first;
}

static void choose_times(entries problem)
{
    entry *best = NULL;
    EACH_ENTRY (e, problem) {
        if (!result_is_timed(e->result) || tuning_fails(e))
            continue;
        bool rival = best && best->by == e->by;
        if (rival && get_number(best->result, "seconds") <= get_number(e->result, "seconds"))
            continue;
        if (rival)
            best->chosen = false;
        best = e;
        best->chosen = true;
    }
    for (const entry *r = problem.at; r < problem.at + problem.count && !r->by->colour; r++)
        EACH_ENTRY (e, problem)
            if (r->chosen && e->chosen && e->by->colour && !e->by->wrong && e->by->source == r->by->source)
                e->reference = r;
}

static void add_section(case_results *s, pool *p, entries list)
{
    json_t *shared = json_copy(json_object_get(list.at->result, "params")), *value;
    EACH_ENTRY (e, list) {
        const char *name;
        void *next;
        json_object_foreach_safe (shared, next, name, value)
            if (json_object_get(json_object_get(e->result, "tuning"), name) ||
                !text_is(keep(p, value_as_text(value)),
                         keep(p, value_as_text(json_object_get(json_object_get(e->result, "params"), name)))))
                json_object_del(shared, name);
    }
    section added = {list, list.at->section == LOOSE ? NULL : axis_of(p, list.at),
                     keep(p, params_as_text(shared, NULL)), shared};
    APPEND(p, s->sections, s->section_count, added);
}

void make_sections(case_results *s, pool *p)
{
    number_entries(s, p);
    qsort(s->all.at, s->all.count, sizeof(entry), in_report_order);
    entries rest = s->all;
    while (rest.count && rest.at->section != UNTIMED) {
        entries list = {rest.at, 0};
        int most = list.at->section == LOOSE ? MOST_LOOSE_PROBLEMS : INT_MAX;
        for (int n = 0; n < most && rest.count && rest.at->section == list.at->section; n++) {
            entries problem = next_problem(&rest);
            choose_times(problem);
            list.count += problem.count;
        }
        add_section(s, p, list);
    }
    s->untimed = rest;
}

const char *problem_label(pool *p, const section *s, const entry *e)
{
    if (s->axis)
        return kept_text(p, "%s=%s", s->axis, exact_figure(e->x).text);
    json_t *except = json_copy(s->shared);
    json_object_update(except, json_object_get(e->result, "tuning"));
    const char *label = keep(p, params_as_text(json_object_get(e->result, "params"), except));
    json_decref(except);
    return label;
}
