#include "compare/records/runs.h"

#include "common/paths.h"
#include "common/random.h"
#include "common/samples.h"
#include "compare/records/reader.h"

#include <inttypes.h>

enum { MOST_NAMED = 8 };

typedef struct {
    run_list *runs;
    const char *path;
    int last_run; /* that of the latest record, or -1 */
} reading;

static const shard_info *shard_of(const run_start *start)
{
    return start->shard && *or_empty(start->shard->group) && start->shard->count > 0 ? start->shard : NULL;
}

static figure shard_name(int64_t index)
{
    return exact_figure((double)index);
}

/* The same command gives the same group, so a shard that has already finished there starts another run. */
static bool awaits(const recorded_run *run, const shard_info *shard)
{
    return shard_of(&run->start) && text_is(run->start.shard->group, shard->group) &&
           set_find(&run->finished_shards, shard_name(shard->index).text) < 0;
}

static char *name_machine(const machine *m)
{
    const char *cpu = or_empty(m->cpu.name), *gpu = m->gpu ? or_empty(m->gpu->name) : "";
    if (!*cpu && !*gpu)
        return text_of("an unknown machine");
    return text_of("%s with %s", *cpu ? cpu : "an unnamed CPU", *gpu ? gpu : "no GPU");
}

/* Gives a new run_id its run, and takes the start over. */
static void add_member(reading *r, run_start start)
{
    run_list *runs = r->runs;
    const shard_info *shard = shard_of(&start);
    run_member member = {shard ? 0 : runs->count, shard ? shard->index : -1};
    for (; shard && member.run < runs->count; member.run++) {
        recorded_run *run = &runs->at[member.run];
        if (!awaits(run, shard))
            continue;
        if (!what_differs(&run->start, &start))
            break;
        text_replace(&run->stranger, "%.150s was made with %s", r->path, what_differs(&run->start, &start));
    }
    if (member.run < runs->count)
        run_start_clear(&start);
    else
        LIST_ADD(*runs, (recorded_run){.start = start,
                                       .file = text_make_plain(text_copy(r->path)),
                                       .machine_name = name_machine(&start.machine)});
    if (member.shard >= 0)
        set_add(&runs->at[member.run].shards, shard_name(member.shard).text);
    LIST_ADD(runs->members, member);
}

/* Tools that rewrite JSON reorder keys and turn 1.0 into 1, which leaves this as it was. */
static uint64_t digest_of(json_t *value)
{
    uint64_t digest = json_typeof(value);
    if (json_is_string(value))
        return random_mix_bytes(digest, json_string_value(value), json_string_length(value));
    if (json_is_number(value)) {
        memcpy(&digest, &(double){json_number_value(value)}, sizeof digest);
        return digest;
    }
    const char *key;
    json_t *part;
    size_t i;
    json_object_foreach (value, key, part)
        digest += random_bits(random_mix_bytes(0, key, strlen(key)), digest_of(part));
    json_array_foreach (value, i, part)
        digest = random_bits(digest, digest_of(part));
    return random_bits(digest, 0);
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define ADD_FROM_JSON(list, type, record)                                                                    \
    (LIST_ADD(list, (type){0}), record_from_json(&type##_schema, record, &(list).at[(list).count - 1]))
/* NOLINTEND(bugprone-macro-parentheses) */

static void add_to_run(recorded_run *run, const char *type, json_t *record, real_list times)
{
    const json_t *measured = json_object_get(record, "ceilings");
    bool of_a_case = *get_text(record, "case");
    if (text_is(type, "result")) {
        ADD_FROM_JSON(run->results, result, record);
        timing *t = run->results.at[run->results.count - 1].timing;
        if (t && times.count)
            t->samples = (real_list){times.count, memcpy(zeroed(times.count, sizeof *times.at), times.at,
                                                         times.count * sizeof *times.at)};
    } else if (text_is(type, "diagnosis") && of_a_case) {
        ADD_FROM_JSON(run->diagnoses, diagnosis, record);
    } else if (text_is(type, "stream") && of_a_case && *get_text(record, "variant")) {
        ADD_FROM_JSON(run->streams, stream_result, record);
    } else if (text_is(type, "picture") && of_a_case) {
        ADD_FROM_JSON(run->pictures, picture, record);
    } else if (text_is(type, "trace") && of_a_case) {
        LIST_ADD(run->traces, (recorded_trace){text_copy(get_text(record, "case")), json_incref(record)});
    } else if (text_is(type, "end")) {
        ADD_FROM_JSON(run->ends, run_end, record);
    } else if (text_is(type, "probe") && json_is_object(measured) && !run->probed) {
        run->probed = zeroed(1, sizeof *run->probed);
        record_from_json(&ceilings_schema, measured, run->probed);
    }
}

static void take_record(void *context, json_t *record, real_list times)
{
    reading *r = context;
    run_list *runs = r->runs;
    const char *type = get_text(record, "type");
    int number = set_add(&runs->ids, get_text(record, "run_id"));
    if (number == runs->members.count) {
        run_start start = {0};
        if (text_is(type, "run"))
            record_from_json(&run_start_schema, record, &start);
        add_member(r, start);
    }
    run_member member = runs->members.at[number];
    recorded_run *run = &runs->at[r->last_run = member.run];
    if (member.shard >= 0 && text_is(type, "end"))
        set_add(&run->finished_shards, shard_name(member.shard).text);
    uint64_t digest = digest_of(record);
    if (times.count)
        digest = random_mix_bytes(digest, times.at, times.count * sizeof *times.at);
    char name[17];
    snprintf(name, sizeof name, "%016" PRIx64, digest);
    if (set_add_new(&runs->seen, name))
        add_to_run(run, type, record, times);
}

lks_status runs_add_file(run_list *runs, const char *path)
{
    reading r = {runs, path, -1};
    results_extent extent;
    note_input(path);
    TRY(results_scan(path, take_record, &r, &extent));
    if (r.last_run < 0)
        return bad_input("%.300s holds no results", path);
    if (extent.cut_line)
        texts_addf(&runs->at[r.last_run].notes, "%s, line %d was cut short, and is left out", path,
                   extent.cut_line);
    return success();
}

#define FREE_RECORDS(list, clear)                                                                            \
    do {                                                                                                     \
        EACH (item, list)                                                                                    \
            clear(item);                                                                                     \
        free((list).at);                                                                                     \
    } while (0)

static void trace_clear(recorded_trace *trace)
{
    free(trace->case_name);
    json_decref(trace->fields);
}

static void run_clear(recorded_run *run)
{
    run_start_clear(&run->start);
    free(run->file);
    free(run->stranger);
    free(run->machine_name);
    FREE_RECORDS(run->results, result_clear);
    FREE_RECORDS(run->diagnoses, diagnosis_clear);
    FREE_RECORDS(run->streams, stream_result_clear);
    FREE_RECORDS(run->pictures, picture_clear);
    FREE_RECORDS(run->traces, trace_clear);
    FREE_RECORDS(run->ends, run_end_clear);
    ceilings_free(run->probed);
    set_free(&run->shards);
    set_free(&run->finished_shards);
    texts_free(&run->notes);
}

void runs_free(run_list *runs)
{
    FREE_RECORDS(*runs, run_clear);
    set_free(&runs->ids);
    set_free(&runs->seen);
    free(runs->members.at);
    *runs = (run_list){0};
}

lks_status run_check_shards(const recorded_run *run)
{
    int64_t count = shard_of(&run->start) ? run->start.shard->count : 0;
    char *faults = NULL;
    for (int64_t index = 0, named = 0; index < count && named <= MOST_NAMED; index++) {
        figure name = shard_name(index);
        if (set_find(&run->finished_shards, name.text) >= 0)
            continue;
        if (named++ < MOST_NAMED)
            text_join(&faults, ", ", "shard %s %s", name.text,
                      set_find(&run->shards, name.text) >= 0 ? "did not finish" : "is missing");
        else
            text_add(&faults, ", and more");
    }
    if (faults && run->stranger)
        text_add(&faults, "; %s, so run the older shards again", run->stranger);
    lks_status status =
        faults ? bad_input("%.200s is one of %" PRId64 " shards, of which %s", run->file, count, faults)
               : success();
    free(faults);
    return status;
}

bool run_finished(const recorded_run *run)
{
    return run->ends.count || !*or_empty(run->start.work);
}

const ceilings *run_ceilings(const recorded_run *run)
{
    return run->probed ? run->probed : run->start.machine.ceilings;
}

void run_print_notes(const recorded_run *run)
{
    EACH (note, run->notes)
        fprintf(stderr, "lockstep: %s\n", *note);
}

int sample_spread(const timing *t, double tail, double *fast, double *slow)
{
    double *times = zeroed(t->samples.count, sizeof *times);
    int count = 0;
    EACH (sample, t->samples)
        if (*sample > 0)
            times[count++] = *sample;
    sort_values(times, count);
    *fast = sorted_quantile(times, count, tail);
    *slow = sorted_quantile(times, count, 1 - tail);
    free(times);
    return count;
}
