/* Sources and contenders. sections.c sorts their entries. */
#include "compare/program/report/case_results.h"

#include "compare/program/report/sections.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A check and a sweep of one problem do not repeat each other, nor do two sweeps that cross. */
static json_t *keys_of(pool *p, const json_t *run, const char *name)
{
    json_t *keys = json_object(), *result;
    size_t i;
    json_array_foreach (run_records(run, "result"), i, result)
        if (field_is(result, "case", name) &&
            (result_is_wrong(result) || field_is(result, "verdict", "pass")))
            put(keys,
                kept_text(p, "%s %s %s %s %d", get_text(result, "type"), get_text(result, "variant"),
                          (char *)keep(p, problem_key(json_object_get(result, "params"), NULL)),
                          (char *)keep(p, value_as_text(json_object_get(result, "axis"))),
                          result_is_timed(result)),
                json_true());
    return keys;
}

static bool can_join(pool *p, const source *from, const json_t *run, json_t *keys)
{
    const char *key;
    json_t *value;
    json_object_foreach (keys, key, value)
        if (json_object_get(from->results, key))
            return false;
    return text_is(keep(p, run_machine(from->run)), keep(p, run_machine(run)));
}

static int source_for(case_results *s, pool *p, const json_t *run)
{
    json_t *keys = keys_of(p, run, s->name);
    int i = s->source_count - 1;
    while (i >= 0 && !can_join(p, &s->sources[i], run, keys))
        i--;
    if (i < 0) {
        source added = {run, "", json_object()};
        i = s->source_count;
        APPEND(p, s->sources, s->source_count, added);
    }
    json_object_update_new(s->sources[i].results, keys);
    return i;
}

enum { BY_FILE_NAME, BY_GPU, BY_PATH, BY_NUMBER };

static const char *source_label(pool *p, const source *from, int by, int number)
{
    const char *path = get_text(from->run, "file"), *slash = strrchr(path, '/'),
               *file = slash ? slash + 1 : path;
    const char *stem =
        kept_text(p, "%.*s", (int)strlen(file) - (text_ends_with(file, ".jsonl") ? 6 : 0), file);
    const char *gpu = get_text(json_object_get(json_object_get(from->run, "about"), "gpu"), "name");
    return by == BY_FILE_NAME ? stem
           : by == BY_GPU     ? (*gpu ? gpu : "no GPU")
           : by == BY_PATH    ? path
                              : kept_text(p, "%s #%d", stem, number);
}

/* By the first means that tells them all apart. */
static void label_sources(case_results *s, pool *p)
{
    bool alike = s->source_count > 1;
    for (int by = BY_FILE_NAME; alike && by <= BY_NUMBER; by++) {
        alike = false;
        for (int i = 0; i < s->source_count; i++) {
            s->sources[i].label = source_label(p, &s->sources[i], by, i + 1);
            for (int earlier = 0; earlier < i; earlier++)
                alike = alike || text_is(s->sources[earlier].label, s->sources[i].label);
        }
    }
}

/* A variant has one colour in every source, and the reference has the first. */
static variant_results *variant_for(case_results *s, int from, const json_t *result)
{
    const char *variant = get_text(result, "variant");
    int colour = text_is(variant, "reference") ? 0 : -1, last_colour = 0;
    for (variant_results *c = s->variants; c < s->variants + s->variant_count; c++) {
        if (text_is(c->variant, variant) && c->source == from)
            return c;
        colour = text_is(c->variant, variant) ? c->colour : colour;
        last_colour = GREATER(last_colour, c->colour);
    }
    s->variants[s->variant_count] = (variant_results){.variant = variant,
                                                      .source = from,
                                                      .colour = colour < 0 ? last_colour + 1 : colour,
                                                      .first = result,
                                                      .wrong_tunings = json_object()};
    return &s->variants[s->variant_count++];
}

static void add_entry(case_results *s, pool *p, const json_t *run, int from, const json_t *result)
{
    variant_results *c = variant_for(s, from, result);
    const json_t *tuning = json_object_get(result, "tuning");
    if (result_is_wrong(result)) {
        c->first_wrong = c->wrong++ ? c->first_wrong : result;
        put(c->wrong_tunings, keep(p, problem_key(tuning, NULL)), json_true());
    } else if (field_is(result, "verdict", "pass")) {
        c->first = c->passed++ ? c->first : result;
    } else {
        c->first_skip = c->skipped++ ? c->first_skip : result;
    }
    s->all.at[s->all.count] =
        (entry){.result = result,
                .run = run,
                .by = c,
                .problem = keep(p, params_as_text(json_object_get(result, "params"), tuning)),
                .order = s->all.count};
    s->all.count++;
}

void study_open(case_results *s, pool *p, const json_t *runs, const char *name)
{
    size_t i, j, count = 0;
    json_t *run, *result;
    json_array_foreach (runs, i, run)
        json_array_foreach (run_records(run, "result"), j, result)
            count += field_is(result, "case", name);
    *s = (case_results){.name = name,
                        .variants = keep(p, zeroed(count, sizeof(variant_results))),
                        .all.at = keep(p, zeroed(count, sizeof(entry)))};
    json_array_foreach (runs, i, run) {
        int from = -1;
        json_array_foreach (run_records(run, "result"), j, result)
            if (field_is(result, "case", name)) {
                from = from < 0 ? source_for(s, p, run) : from;
                add_entry(s, p, run, from, result);
            }
    }
    label_sources(s, p);
    for (variant_results *c = s->variants; c < s->variants + s->variant_count; c++)
        c->label = s->source_count > 1 ? kept_text(p, "%s (%s)", c->variant, s->sources[c->source].label)
                                       : c->variant;
    make_sections(s, p);
}

void study_close(case_results *s)
{
    for (int i = 0; i < s->source_count; i++)
        json_decref(s->sources[i].results);
    for (int i = 0; i < s->variant_count; i++)
        json_decref(s->variants[i].wrong_tunings);
    for (int i = 0; i < s->section_count; i++)
        json_decref(s->sections[i].shared);
}

bool tuning_fails(const entry *e)
{
    char *key = problem_key(json_object_get(e->result, "tuning"), NULL);
    bool fails = json_object_get(e->by->wrong_tunings, key);
    free(key);
    return fails;
}

static double gain_by(const entry *e, const char *field)
{
    double gain =
        e->reference ? get_number(e->reference->result, "wall_seconds") / get_number(e->result, field) : NAN;
    return gain > 0 && isfinite(gain) ? gain : NAN;
}

double speed_up(const entry *e)
{
    return gain_by(e, "wall_seconds");
}

double speed_up_with_transfers(const entry *e)
{
    return gain_by(e, "end_to_end_seconds");
}

double error_share(const entry *e)
{
    return get_number(json_object_get(e->result, "error"), "share");
}

const entry *crossover(const section *s, const variant_results *by, double (*gain)(const entry *))
{
    const entry *first = NULL;
    EACH_ENTRY (e, s->entries)
        if (e->by == by && !isnan(gain(e)))
            first = gain(e) <= 1 ? NULL : first ? first : e;
    return first;
}
