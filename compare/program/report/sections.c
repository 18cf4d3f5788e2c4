#include "compare/program/report/sections.h"

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

enum { LOOSE = INT_MAX - 1, UNTIMED = INT_MAX, MOST_LOOSE_PROBLEMS = 6 };

/* The parameters that vary along the entry's sweep, with their values. */
static named_values swept_by(const entry *e)
{
    named_values swept = {0};
    EACH (name, e->result->axis) {
        const named_value *value = values_find(&e->result->params, *name);
        if (value && !value->text)
            values_set(&swept, value);
    }
    return swept;
}

/* A new string, or NULL. */
static char *axis_of(const entry *e)
{
    named_values swept = swept_by(e);
    char *names = NULL;
    EACH (value, swept)
        text_join(&names, "=", "%s", value->name);
    values_clear(&swept);
    return names;
}

static int sweep_of(entry *e, text_set *sweeps)
{
    char *key = axis_of(e);
    if (!key)
        return LOOSE;
    named_values varying = swept_by(e);
    assert(varying.count && varying.at);
    e->x = varying.at->number;
    values_update(&varying, &e->result->tuning);
    char *rest = values_key(&e->result->params, &varying);
    text_add(&key, " %s", rest);
    int number = set_add(sweeps, key);
    values_clear(&varying);
    free(rest);
    free(key);
    return number;
}

static figure problem_in_run(const entry *e)
{
    figure key;
    snprintf(key.text, sizeof key.text, "%p %d", (const void *)e->run, e->place);
    return key;
}

/* A result belongs with the timed ones if its run timed that problem. A sweep of one size is no sweep. */
static void number_entries(case_results *s, pool *p)
{
    text_set problems = {0}, sweeps = {0}, timed = {0};
    EACH (e, s->all) {
        char *key = values_key(&e->result->params, &e->result->tuning);
        e->place = set_add(&problems, key);
        free(key);
        if (has_time(e->result))
            set_add(&timed, problem_in_run(e).text);
    }
    struct {
        const entry *first;
        bool varies;
    } *seen = keep(p, zeroed(s->all.count, sizeof *seen));
    EACH (e, s->all) {
        e->section = set_find(&timed, problem_in_run(e).text) >= 0 ? sweep_of(e, &sweeps) : UNTIMED;
        if (e->section >= LOOSE)
            continue;
        seen[e->section].first = seen[e->section].first ? seen[e->section].first : e;
        seen[e->section].varies = seen[e->section].varies || e->x != seen[e->section].first->x;
    }
    EACH (e, s->all)
        if (e->section == LOOSE || (e->section < LOOSE && !seen[e->section].varies)) {
            e->section = LOOSE;
            e->x = 0;
        }
    set_free(&problems);
    set_free(&sweeps);
    set_free(&timed);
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
    entries first = {.at = list->at};
    while (first.count < list->count && first.at[first.count].place == first.at->place &&
           first.at[first.count].section == first.at->section)
        first.count++;
    *list = (entries){list->count - first.count, list->at + first.count};
    return first;
}

static void choose_times(entries problem, const char *baseline)
{
    entry *best = NULL;
    EACH (e, problem) {
        if (!has_time(e->result) || e->tuning_fails)
            continue;
        bool rival = best && best->by == e->by;
        if (rival && timing_of(best)->seconds <= timing_of(e)->seconds)
            continue;
        if (rival)
            best->chosen = false;
        best = e;
        best->chosen = true;
    }
    EACH (e, problem)
        sample_spread(timing_of(e), 0.1, &e->fast, &e->slow);
    EACH (other, problem) {
        bool is_baseline = text_is(other->by->variant, baseline);
        if (!other->chosen || (!is_baseline && !other->result->peer))
            continue;
        EACH (e, problem) {
            if (!e->chosen || e->by->wrong || e->by->source != other->by->source)
                continue;
            e->baseline = is_baseline && e != other ? other : e->baseline;
            if (other->result->peer && (!e->peer || timing_of(other)->seconds < timing_of(e->peer)->seconds))
                e->peer = other;
        }
    }
}

static void add_section(case_results *s, pool *p, entries list)
{
    named_values shared = {0};
    EACH (value, list.at->result->params) {
        bool alike = true;
        EACH (e, list)
            alike = alike && values_hold(&e->result->params, value) &&
                    !values_find(&e->result->tuning, value->name);
        if (alike)
            values_set(&shared, value);
    }
    section added = {list, list.at->section == LOOSE ? NULL : keep(p, axis_of(list.at)),
                     keep(p, values_text(&shared, NULL)), shared};
    APPEND(p, s->sections, s->section_count, added);
}

void make_sections(case_results *s, pool *p)
{
    number_entries(s, p);
    if (s->all.count)
        qsort(s->all.at, s->all.count, sizeof(entry), in_report_order);
    entries rest = s->all;
    while (rest.count && rest.at->section != UNTIMED) {
        entries list = {.at = rest.at};
        int most = list.at->section == LOOSE ? MOST_LOOSE_PROBLEMS : INT_MAX;
        for (int n = 0; n < most && rest.count && rest.at->section == list.at->section; n++) {
            entries problem = next_problem(&rest);
            choose_times(problem, s->baseline);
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
    named_values except = values_copy(&s->shared);
    values_update(&except, &e->result->tuning);
    const char *label = keep(p, values_text(&e->result->params, &except));
    values_clear(&except);
    return label;
}
