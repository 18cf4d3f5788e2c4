#include "compare/records/writer.h"

#include "compare/records/json.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/random.h>

lks_status results_open(results_writer *w, const char *path)
{
    uint64_t id = 0;
    if (getrandom(&id, sizeof id, 0) != sizeof id)
        return failure(LKS_ERROR_UNAVAILABLE, "the system gave no random number to name this run by");
    *w = (results_writer){0};
    snprintf(w->run_id, sizeof w->run_id, "%016" PRIx64, id);
    return output_open(&w->file, path);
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
