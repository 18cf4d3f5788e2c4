/* Cases, their sources and their variants. sections.c sorts their entries. */
#include "compare/program/report/case_results.h"

#include "compare/program/report/sections.h"
#include "compare/records/speed_up.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A check and a sweep of one problem do not repeat each other, nor do two sweeps that cross. */
static text_list keys_of(entries of_one_run)
{
    text_list keys = {0};
    EACH (e, of_one_run) {
        const result *r = e->result;
        if (!has_failed(r) && !has_passed(r))
            continue;
        char *key = values_key(&r->params, NULL);
        EACH (name, r->axis)
            text_add(&key, " %s", *name);
        texts_addf(&keys, "%d %d %s %s", e->streamed, has_time(r), r->variant, key);
        free(key);
    }
    return keys;
}

static bool can_join(const source *from, const recorded_run *run, const text_list *keys)
{
    EACH (key, *keys)
        if (set_find(&from->results, *key) >= 0)
            return false;
    return text_is(from->run->machine_name, run->machine_name);
}

static int source_for(case_results *s, pool *p, entries of_one_run)
{
    text_list keys = keys_of(of_one_run);
    int i = s->source_count - 1;
    while (i >= 0 && !can_join(&s->sources[i], of_one_run.at->run, &keys))
        i--;
    if (i < 0) {
        source added = {.run = of_one_run.at->run, .label = ""};
        i = s->source_count;
        APPEND(p, s->sources, s->source_count, added);
    }
    EACH (key, keys)
        set_add(&s->sources[i].results, *key);
    texts_free(&keys);
    return i;
}

enum { BY_FILE_NAME, BY_GPU, BY_PATH, BY_NUMBER };

static const char *source_label(pool *p, const source *from, int by, int number)
{
    const char *path = from->run->file, *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path;
    const char *stem =
        kept_text(p, "%.*s", (int)strlen(file) - (text_ends_with(file, ".jsonl") ? 6 : 0), file);
    const gpu_info *gpu = from->run->start.machine.gpu;
    return by == BY_FILE_NAME ? stem
           : by == BY_GPU     ? (gpu && *or_empty(gpu->name) ? gpu->name : "no GPU")
           : by == BY_PATH    ? path
                              : kept_text(p, "%s #%d", stem, number);
}

/* By the first means that tells them all apart. */
static void label_sources(case_results *s, pool *p)
{
    bool alike = s->source_count > 1;
    for (int by = BY_FILE_NAME; alike && by <= BY_NUMBER; by++) {
        text_set labels = {0};
        for (int i = 0; i < s->source_count; i++) {
            s->sources[i].label = source_label(p, &s->sources[i], by, i + 1);
            set_add(&labels, s->sources[i].label);
        }
        alike = labels.texts.count < s->source_count;
        set_free(&labels);
    }
}

static void count_verdict(variant_results *c, const entry *e)
{
    const result *r = e->result;
    if (has_failed(r)) {
        c->wrong_in = c->wrong ? c->wrong_in : e->run;
        c->first_wrong = c->wrong++ ? c->first_wrong : r;
        char *tuning = values_key(&r->tuning, NULL);
        set_add(&c->wrong_tunings, tuning);
        free(tuning);
    } else if (has_passed(r)) {
        c->first = c->passed++ ? c->first : r;
    } else {
        c->first_skip = c->skipped++ ? c->first_skip : r;
    }
}

/* A variant has one colour in every source, and the reference has the first. */
static void find_variants(case_results *s, pool *p)
{
    text_set colours = {0}, variants = {0};
    set_add(&colours, "reference");
    s->variants = keep(p, zeroed(s->all.count, sizeof *s->variants));
    for (entry *e = s->all.at, *end = e + s->all.count; e < end;) {
        entries of_one_run = {.at = e};
        for (; e < end && e->run == of_one_run.at->run; e++)
            of_one_run.count++;
        int from = source_for(s, p, of_one_run);
        EACH (own, of_one_run) {
            int colour = set_add(&colours, own->result->variant);
            char key[32];
            snprintf(key, sizeof key, "%d %d", from, colour);
            variant_results *c = &s->variants[set_add(&variants, key)];
            if (!c->variant)
                *c = (variant_results){
                    .variant = own->result->variant, .source = from, .colour = colour, .first = own->result};
            own->by = c;
            count_verdict(c, own);
        }
    }
    s->variant_count = variants.texts.count;
    set_free(&colours);
    set_free(&variants);
}

static void sort_out(case_results *s, pool *p)
{
    find_variants(s, p);
    label_sources(s, p);
    for (variant_results *c = s->variants; c < s->variants + s->variant_count; c++)
        c->label = s->source_count > 1 ? kept_text(p, "%s (%s)", c->variant, s->sources[c->source].label)
                                       : c->variant;
    EACH (e, s->all) {
        char *tuning = values_key(&e->result->tuning, NULL);
        e->tuning_fails = set_find(&e->by->wrong_tunings, tuning) >= 0;
        free(tuning);
        e->problem = keep(p, values_text(&e->result->params, &e->result->tuning));
        e->order = (int)(e - s->all.at);
    }
    EACH (e, s->all)
        s->baseline = s->baseline ? s->baseline : e->result->baseline;
    s->baseline = s->baseline ? s->baseline : "reference";
    make_sections(s, p);
}

/* Every output of a stream is checked, so a stream has a verdict too: that of its first mode to fail. */
static result *verdict_of_stream(const stream_result *stream)
{
    result r = {.case_name = text_copy(stream->case_name),
                .variant = text_copy(stream->variant),
                .params = values_copy(&stream->params),
                .verdict = VERDICT_SKIP};
    for (stream_mode mode = 0; mode < MODES && !has_failed(&r); mode++) {
        const mode_result *own = &stream->modes.at[mode];
        if (verdict_is_wrong(own->verdict) || own->verdict == VERDICT_PASS) {
            r.verdict = own->verdict;
            text_replace(&r.reason, "streamed (%s): %s", mode_word(mode), or_empty(own->reason));
        }
    }
    return BOXED(r);
}

static case_results *case_named(case_list *cases, text_set *names, const char *name)
{
    int number = set_add(names, name);
    if (number == cases->count)
        LIST_ADD(*cases, (case_results){.name = name});
    return &cases->at[number];
}

case_list cases_open(pool *p, const run_list *runs)
{
    case_list cases = {0};
    text_set names = {0};
    EACH (run, *runs) {
        EACH (r, run->results) {
            case_results *s = case_named(&cases, &names, r->case_name);
            LIST_ADD(s->all, (entry){.result = r, .run = run});
        }
        EACH (stream, run->streams) {
            case_results *s = case_named(&cases, &names, stream->case_name);
            result *r = verdict_of_stream(stream);
            LIST_ADD(s->stream_verdicts, r);
            LIST_ADD(s->all, (entry){.result = r, .run = run, .streamed = true});
        }
    }
    EACH (run, *runs)
        EACH (trace, run->traces)
            case_named(&cases, &names, trace->case_name);
    set_free(&names);
    EACH (s, cases)
        sort_out(s, p);
    return cases;
}

void cases_close(case_list *cases)
{
    EACH (s, *cases) {
        for (int i = 0; i < s->source_count; i++)
            set_free(&s->sources[i].results);
        for (int i = 0; i < s->variant_count; i++)
            set_free(&s->variants[i].wrong_tunings);
        for (int i = 0; i < s->section_count; i++)
            values_clear(&s->sections[i].shared);
        EACH (r, s->stream_verdicts)
            result_free(*r);
        free(s->stream_verdicts.at);
        free(s->all.at);
    }
    free(cases->at);
}

const timing *timing_of(const entry *e)
{
    static const timing none;
    return e->result->timing ? e->result->timing : &none;
}

double if_taken(double seconds)
{
    return seconds > 0 ? seconds : NAN;
}

const char *baseline_label(const case_results *s)
{
    return text_is(s->baseline, "reference") ? "the reference" : s->baseline;
}

double speed_up(const entry *e)
{
    return e->baseline ? speed_up_over(timing_of(e->baseline), timing_of(e)) : NAN;
}

double speed_up_with_transfers(const entry *e)
{
    return e->baseline ? speed_up_with_copies(timing_of(e->baseline), timing_of(e)) : NAN;
}

double speed_up_over_peer(const entry *e)
{
    return e->peer ? speed_up_over(timing_of(e->peer), timing_of(e)) : NAN;
}

double error_share(const entry *e)
{
    return e->result->error ? e->result->error->share : NAN;
}

crossover *find_crossovers(const case_results *s, const section *sweep, double (*gain)(const entry *))
{
    crossover *found = zeroed(s->variant_count, sizeof *found);
    EACH (e, sweep->entries) {
        crossover *c = &found[e->by - s->variants];
        if (isnan(gain(e)))
            continue;
        c->first = c->first ? c->first : e;
        c->last = e;
        c->wins_from = gain(e) <= 1 ? NULL : c->wins_from ? c->wins_from : e;
        c->ever_wins = c->ever_wins || gain(e) > 1;
    }
    return found;
}
