#include "compare/records/writer.h"

#include "compare/records/reader.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

lks_status results_open(results_writer *w, const char *path)
{
    uint64_t id = 0;
    if (getrandom(&id, sizeof id, 0) != sizeof id)
        return failure(LKS_ERROR_UNAVAILABLE, "the system gave no random number to name this run by");
    *w = (results_writer){0};
    snprintf(w->run_id, sizeof w->run_id, "%016" PRIx64, id);
    return output_open(&w->file, path);
}

lks_status results_continue(results_writer *w, const char *run_id, size_t whole_bytes)
{
    char last = 0;
    TRY(output_continue(&w->file, (int64_t)whole_bytes));
    w->written = 2;
    snprintf(w->run_id, sizeof w->run_id, "%s", run_id);
    if (pread(fileno(w->file.stream), &last, 1, (off_t)whole_bytes - 1) != 1 || last != '\n')
        fputc('\n', w->file.stream);
    return success();
}

/* The run_ids of the checks and sweeps that a file holds, and of those that came to their end. */
typedef struct {
    text_set begun, ended;
} run_census;

static void count_runs(void *context, json_t *record, real_list times)
{
    (void)times;
    run_census *runs = context;
    const char *id = get_text(record, "run_id");
    if (field_is(record, "type", "run") && *get_text(record, "work"))
        set_add(&runs->begun, id);
    else if (field_is(record, "type", "end") && set_find(&runs->begun, id) >= 0)
        set_add(&runs->ended, id);
}

static bool holds_unfinished_run(const char *path)
{
    run_census runs = {0};
    results_scan(path, count_runs, &runs, &(results_extent){0}); /* what comes before any damage counts */
    bool unfinished = runs.begun.texts.count > runs.ended.texts.count;
    set_free(&runs.begun);
    set_free(&runs.ended);
    return unfinished;
}

static lks_status copy_file(const char *from, const char *to)
{
    output_file copy;
    TRY(output_open(&copy, to));
    FILE *original = fopen(from, "rbe");
    lks_status status =
        original && copy_stream(original, copy.stream) ? success() : file_failure("write", to);
    if (original)
        fclose(original);
    return output_close(&copy, status);
}

/* The name has another ending, so that a pattern for shards, such as r.*.jsonl, passes it by. */
static lks_status keep_if_unfinished(const output_file *file)
{
    if (!file->target || !holds_unfinished_run(file->target))
        return success();
    char *kept = text_of("%s.unfinished", file->path);
    for (int number = 2; access(kept, F_OK) == 0; number++)
        text_replace(&kept, "%s.unfinished-%d", file->path, number);
    lks_status status = copy_file(file->target, kept);
    if (!status.code)
        fprintf(stderr,
                "note: the unfinished run that was there is kept as %s; --resume would have finished it\n",
                text_make_plain(kept));
    free(kept);
    return status;
}

/* 15 digits print 0.1 as it was typed, but a parameter must read back exactly. */
static int digits_for(const json_t *fields)
{
    const json_t *params = json_object_get(fields, "params");
    char *text = json_dumps(params, JSON_REAL_PRECISION(15));
    json_t *again = text ? json_loads(text, 0, NULL) : NULL;
    int digits = !params || json_equal(params, again) ? 15 : 17;
    json_decref(again);
    free(text);
    return digits;
}

lks_status results_write_open(results_writer *w, const char *type, json_t *fields)
{
    if (!w->file.stream)
        return success();
    if (w->written == 1)
        TRY(keep_if_unfinished(&w->file));
    json_t *record = json_pack("{ss ss}", "type", type, "run_id", w->run_id);
    json_object_update_missing(record, fields);
    json_dumpf(record, w->file.stream, JSON_COMPACT | JSON_REAL_PRECISION(digits_for(fields)));
    json_decref(record);
    fputc('\n', w->file.stream);
    return ++w->written > 1 ? output_publish(&w->file) : success();
}

lks_status results_write(results_writer *w, const char *type, const schema *s, const void *record)
{
    json_t *fields = record_to_json(s, record);
    lks_status status = results_write_open(w, type, fields);
    json_decref(fields);
    return status;
}

lks_status results_close(results_writer *w)
{
    if (!w->file.stream)
        return success();
    bool empty = w->written < 2;
    lks_status status = output_close(&w->file, empty ? failure(LKS_ERROR_FAILED, "no results") : success());
    w->file.stream = NULL;
    return empty ? success() : status;
}
