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

static void remember(void *context, json_t *record, real_list times)
{
    (void)times; /* they stay in the file, and would be half of the memory */
    earlier_run *earlier = context;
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

static bool is_same_shard(const shard_info *a, const shard_info *b)
{
    return a && b ? a->index == b->index && a->count == b->count : a == b;
}

static lks_status check_same_work(const session *s, const run_start *own, const run_start *run)
{
    const char *path = s->settings.results_path;
    const machine *then = &run->machine, *now = &s->machine;
    if (run->format != RESULTS_FORMAT)
        return bad_input("%.300s holds no run that this Lockstep can resume", path);
    if (!text_is(run->work, own->work) || !is_same_shard(run->shard, own->shard))
        return bad_input("%.150s holds another run: %.300s", path, or_empty(run->command));
    if (s->settings.seed_given && run->seed != s->settings.seed)
        return bad_input("%.300s was begun with --seed %lld", path, (long long)run->seed);
    const char *other = !text_is(then->cpu.name, now->cpu.name) ? "CPU"
                        : !text_is(then->gpu ? then->gpu->name : "", now->gpu ? now->gpu->name : "") ? "GPU"
                        : !text_is(then->openblas.kernel, now->openblas.kernel) ? "OpenBLAS kernel"
                                                                                : NULL;
    if (other && s->settings.timed)
        return bad_input("%.300s was begun with another %s, so its timings can't be mixed with these", path,
                         other);
    if (!then->gpu && now->gpu)
        return bad_input("%.300s was begun with no GPU, so its CUDA variants would stay skipped", path);
    const char *changed = what_differs(run, own);
    return changed ? bad_input("%.300s was begun with %s, so its verdicts may no longer hold; leave out "
                               "--resume to start again",
                               path, changed)
                   : success();
}

lks_status resume_results(session *s, const run_start *own, earlier_run *earlier)
{
    const char *path = s->settings.results_path;
    TRY(results_open(&s->results, path)); /* first, so that nobody adds to it while it is read */
    if (!s->results.file.target || access(path, F_OK) != 0)
        return success();
    results_extent extent;
    TRY(results_scan(path, remember, earlier, &extent));
    if (!earlier->found)
        return success();
    TRY(check_same_work(s, own, &earlier->start));
    s->settings.seed = earlier->start.seed;
    return results_continue(&s->results, earlier->run_id, extent.whole_bytes);
}
