#include "compare/program/check/resume.h"

#include "compare/records/json.h"
#include "compare/records/reader.h"

#include <stdlib.h>
#include <unistd.h>

const result *earlier_result(const earlier_run *earlier, const char *name)
{
    int place = set_find(&earlier->names, name);
    return place < 0 ? NULL : &earlier->results.at[place];
}

void earlier_run_free(earlier_run *earlier)
{
    run_start_clear(&earlier->start);
    free(earlier->run_id);
    set_free(&earlier->names);
    EACH (r, earlier->results)
        result_clear(r);
    free(earlier->results.at);
    set_free(&earlier->diagnosed);
    set_free(&earlier->pictured);
    *earlier = (earlier_run){0};
}

static void remember(earlier_run *earlier, const json_t *record)
{
    if (field_is(record, "type", "run")) {
        earlier_run_free(earlier);
        record_from_json(&run_start_schema, record, &earlier->start);
        earlier->run_id = text_copy(get_text(record, "run_id"));
    } else if (field_is(record, "type", "result")) {
        result r;
        record_from_json(&result_schema, record, &r);
        char *name = result_name(&r);
        if (set_add_new(&earlier->names, name))
            LIST_ADD(earlier->results, r);
        else
            result_clear(&r);
        free(name);
    } else if (field_is(record, "type", "diagnosis")) {
        char *tuning = params_as_text(json_object_get(record, "tuning"), NULL);
        char *name = text_of("%s/%s%s%s", get_text(record, "case"), get_text(record, "variant"),
                             *tuning ? " " : "", tuning);
        set_add(&earlier->diagnosed, name);
        free(tuning);
        free(name);
    } else if (field_is(record, "type", "picture")) {
        set_add(&earlier->pictured, get_text(record, "case"));
    }
    earlier->ended = earlier->ended || field_is(record, "type", "end");
    earlier->found = true;
}

static lks_status check_same_work(const session *s, const char *work, const shard *own, const run_start *run)
{
    const char *path = s->settings.results_path;
    const machine *then = &run->machine, *now = &s->machine;
    if (run->format != RESULTS_FORMAT)
        return bad_input("%.300s holds no run that this Lockstep can resume", path);
    if (!text_is(run->work, work) || (run->shard ? run->shard->count : 0) != own->info.count)
        return bad_input("%.150s holds another run: %.300s", path, or_empty(run->command));
    if (s->settings.seed_given && run->seed != s->settings.seed)
        return bad_input("%.300s was begun with --seed %lld", path, (long long)run->seed);
    const char *other = !text_is(then->cpu.name, now->cpu.name) ? "CPU"
                        : !text_is(then->gpu ? then->gpu->name : "", now->gpu ? now->gpu->name : "") ? "GPU"
                        : !text_is(then->openblas.kernel, now->openblas.kernel) ? "OpenBLAS kernel"
                                                                                : NULL;
    return other && s->settings.timed
               ? bad_input("%.300s was begun with another %s, so its timings can't be mixed with these", path,
                           other)
               : success();
}

/* What follows the last whole record is cut off, and that record gets its line end if it lacks one. */
static lks_status reopen(session *s, const earlier_run *earlier, size_t whole_bytes)
{
    FILE *file = fopen(s->settings.results_path, "r+e");
    if (!file)
        return file_failure("write", s->settings.results_path);
    results_writer *w = &s->results;
    *w = (results_writer){.file = {.stream = file, .path = text_of("%s", s->settings.results_path)},
                          .written = 2};
    snprintf(w->run_id, sizeof w->run_id, "%s", earlier->run_id);
    s->settings.seed = earlier->start.seed;
    if (ftruncate(fileno(file), (off_t)whole_bytes) != 0 || fseeko(file, -1, SEEK_END) != 0)
        return file_failure("write", s->settings.results_path);
    bool ended = fgetc(file) == '\n';
    fseeko(file, 0, SEEK_END);
    fputs(ended ? "" : "\n", file);
    return success();
}

lks_status resume_results(session *s, const char *work, const shard *own, earlier_run *earlier)
{
    if (access(s->settings.results_path, F_OK) != 0)
        return success();
    results_file file;
    lks_status status = results_read(s->settings.results_path, &file);

    for (size_t i = 0; i < json_array_size(file.records); i++)
        remember(earlier, json_array_get(file.records, i));
    json_decref(file.records);
    if (status.code || !earlier->found)
        return status;
    TRY(check_same_work(s, work, own, &earlier->start));
    return reopen(s, earlier, file.whole_bytes);
}
