/* Carrying on in the results file of a run that was cut short. */
#include "compare/program/check/check_run.h"

#include <stdlib.h>
#include <unistd.h>

static void remember(check_run *c, json_t *record)
{
    char *key = NULL;
    if (field_is(record, "type", "result")) {
        key = result_key(record);
    } else if (field_is(record, "type", "diagnosis")) {
        char *tuning = params_as_text(json_object_get(record, "tuning"), NULL);
        key = text_of("diagnosis %s/%s%s%s", get_text(record, "case"), get_text(record, "variant"),
                      *tuning ? " " : "", tuning);
        free(tuning);
    } else {
        key = text_of("%s%s", get_text(record, "type"), get_text(record, "case"));
    }
    if (text_is(key, "run"))
        json_object_clear(c->earlier);
    json_object_set(c->earlier, key, record);
    free(key);
}

static lks_status check_same_work(check_run *c, const json_t *run)
{
    const char *path = c->shard.path;
    const json_t *own = c->shard.record, *machine = c->session.machine;
    if (get_integer(run, "format") != RESULTS_FORMAT)
        return bad_input("%.300s holds no run that this Lockstep can resume", path);
    if (!field_is(run, "work", get_text(own, "work")) ||
        get_integer(json_object_get(run, "shard"), "count") != c->shard.count)
        return bad_input("%.150s holds another run: %.300s", path, get_text(run, "command"));
    if (option_text(c->session.arguments, "--seed") && get_integer(run, "seed") != c->session.seed)
        return bad_input("%.300s was begun with --seed %lld", path, (long long)get_integer(run, "seed"));
    static const char *const parts[][3] = {
        {"cpu", "name", "CPU"}, {"gpu", "name", "GPU"}, {"openblas", "kernel", "OpenBLAS kernel"}};
    for (size_t i = 0; i < COUNT_OF(parts) && c->timed; i++)
        if (!field_is(json_object_get(run, parts[i][0]), parts[i][1],
                      get_text(json_object_get(machine, parts[i][0]), parts[i][1])))
            return bad_input("%.300s was begun with another %s, so its timings can't be mixed with these",
                             path, parts[i][2]);
    return success();
}

/* What follows the last whole record is cut off, and that record gets its line end if it lacks one. */
static lks_status reopen(check_run *c, size_t whole_bytes)
{
    const json_t *run = json_object_get(c->earlier, "run");
    TRY(check_same_work(c, run));
    FILE *file = fopen(c->shard.path, "r+e");
    if (!file)
        return file_failure("write", c->shard.path);
    results_writer *w = &c->session.results;
    *w = (results_writer){.file = {.stream = file, .path = text_of("%s", c->shard.path)}, .written = 2};
    snprintf(w->run_id, sizeof w->run_id, "%s", get_text(run, "run_id"));
    c->session.seed = get_integer(run, "seed");
    if (ftruncate(fileno(file), (off_t)whole_bytes) != 0 || fseeko(file, -1, SEEK_END) != 0)
        return file_failure("write", c->shard.path);
    bool ended = fgetc(file) == '\n';
    fseeko(file, 0, SEEK_END);
    fputs(ended ? "" : "\n", file);
    return success();
}

lks_status resume_results(check_run *c, bool *resumed)
{
    if (access(c->shard.path, F_OK) != 0)
        return success();
    results_file file;
    lks_status status = results_read(c->shard.path, &file);
    *resumed = json_array_size(file.records) > 0;
    for (size_t i = 0; i < json_array_size(file.records); i++)
        remember(c, json_array_get(file.records, i));
    json_decref(file.records);
    return status.code || !*resumed ? status : reopen(c, file.whole_bytes);
}
