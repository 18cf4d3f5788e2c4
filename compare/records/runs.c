#include "compare/records/runs.h"

#include <stdlib.h>

enum { MOST_NAMED = 8 };

static const json_t *shard_of(const json_t *about)
{
    const json_t *shard = json_object_get(about, "shard");
    return *get_text(shard, "group") && get_integer(shard, "count") > 0 ? shard : NULL;
}

static figure index_of(const json_t *shard)
{
    return exact_figure(get_number(shard, "index"));
}

/* The same command gives the same group, so a shard that has already finished there starts another run. */
static bool awaits(const json_t *run, const json_t *shard)
{
    figure index = index_of(shard);
    return shard && field_is(shard_of(json_object_get(run, "about")), "group", get_text(shard, "group")) &&
           !get_flag(json_object_get(run, "shards"), index.text);
}

/* A run also keeps `members`, each run_id's shard index, and `seen`, the text of each record. */
static json_t *run_for(json_t *runs, const json_t *record, const char *path)
{
    const char *id = get_text(record, "run_id");
    const json_t *shard = field_is(record, "type", "run") ? shard_of(record) : NULL;
    size_t i;
    json_t *run;
    json_array_foreach (runs, i, run)
        if (json_object_get(json_object_get(run, "members"), id))
            return run;
    json_array_foreach (runs, i, run)
        if (awaits(run, shard))
            return run;
    run = json_pack("{s{} so s{sn}}", "about", "file", json_text("%s", path), "members", id);
    push(runs, run);
    return run;
}

static void add_record(json_t *run, json_t *record)
{
    const char *id = get_text(record, "run_id"), *type = get_text(record, "type");
    json_t *members = object_at(run, "members");
    if (text_is(type, "run")) {
        if (!json_object_size(json_object_get(run, "about")))
            put(run, "about", json_incref(record));
        put(members, id, shard_of(record) ? json_text("%s", index_of(shard_of(record)).text) : json_null());
    }
    const char *index = get_text(members, id);
    if (*index && !get_flag(object_at(run, "shards"), index))
        put(object_at(run, "shards"), index, json_boolean(text_is(type, "end")));
    char *text = must_have(json_dumps(record, JSON_COMPACT));
    if (!text_is(type, "run") && !json_object_get(object_at(run, "seen"), text))
        push(list_at(object_at(run, "records"), type), json_incref(record));
    put(object_at(run, "seen"), text, json_true());
    free(text);
}

lks_status runs_add_file(json_t *runs, const char *path)
{
    results_file file;
    lks_status status = results_read(path, &file);
    json_t *run = NULL;
    for (size_t i = 0; !status.code && i < json_array_size(file.records); i++) {
        json_t *record = json_array_get(file.records, i);
        run = run_for(runs, record, path);
        add_record(run, record);
    }
    json_decref(file.records);
    if (run && file.cut_line)
        push(list_at(run, "notes"),
             json_text("%s, line %d was cut short, and is left out", path, file.cut_line));
    return status.code || run ? status : bad_input("%.300s holds no results", path);
}

json_t *run_records(const json_t *run, const char *type)
{
    return json_object_get(json_object_get(run, "records"), type);
}

lks_status run_check_shards(const json_t *run)
{
    int64_t count = get_integer(shard_of(json_object_get(run, "about")), "count");
    char *faults = NULL;
    for (int64_t index = 0, named = 0; index < count && named <= MOST_NAMED; index++) {
        figure name = exact_figure((double)index);
        const json_t *finished = json_object_get(json_object_get(run, "shards"), name.text);
        if (json_is_true(finished))
            continue;
        if (named++ < MOST_NAMED)
            text_join(&faults, ", ", "shard %s %s", name.text, finished ? "did not finish" : "is missing");
        else
            text_add(&faults, ", and more");
    }
    lks_status status = faults ? bad_input("%.200s is one of %lld shards, of which %s", get_text(run, "file"),
                                           (long long)count, faults)
                               : success();
    free(faults);
    return status;
}

const json_t *run_ceilings(const json_t *run)
{
    const json_t *probe = json_array_get(run_records(run, "probe"), 0);
    return json_object_get(probe ? probe : json_object_get(run, "about"), "ceilings");
}

void run_print_notes(const json_t *run)
{
    size_t i;
    json_t *note;
    json_array_foreach (json_object_get(run, "notes"), i, note)
        fprintf(stderr, "lockstep: %s\n", json_string_value(note));
}

char *run_machine(const json_t *run)
{
    const json_t *about = json_object_get(run, "about");
    const char *cpu = get_text(json_object_get(about, "cpu"), "name"),
               *gpu = get_text(json_object_get(about, "gpu"), "name");
    if (!*cpu && !*gpu)
        return text_of("an unknown machine");
    return text_of("%s with %s", *cpu ? cpu : "an unnamed CPU", *gpu ? gpu : "no GPU");
}
