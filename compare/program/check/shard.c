#include "compare/program/check/shard.h"

#include "common/random.h"
#include "compare/program/workers/progress.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *rank, *count, *local_rank;
} launcher;

static const char task_id[] = "SLURM_ARRAY_TASK_ID";

/* The innermost comes first: mpirun may run inside a Slurm job, and srun inside a job array. */
static const launcher launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"},
    {task_id, "SLURM_ARRAY_TASK_COUNT", NULL},
    {"SLURM_PROCID", "SLURM_NTASKS", "SLURM_LOCALID"},
};

static int variable(const char *name, int otherwise)
{
    const char *text = name ? getenv(name) : NULL;
    return text && *text ? (int)strtol(text, NULL, 10) : otherwise;
}

/* The innermost that has several ranks, or may have had: one task of an array can be submitted again. */
static const launcher *find_launcher(void)
{
    const launcher *found = NULL;
    for (const launcher *l = launchers; l < launchers + COUNT_OF(launchers); l++) {
        if (!getenv(l->rank) || !getenv(l->count))
            continue;
        if (variable(l->count, 1) > 1 || l->rank == task_id)
            return l;
        found = found ? found : l;
    }
    return found;
}

/* Where a shard's number goes: "r.jsonl" becomes "r.3.jsonl". */
static const char *ending_of(const char *path)
{
    const char *name = basename(path), *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

static char *numbered(const char *path, int64_t index)
{
    return path ? text_of("%.*s.%d%s", (int)(ending_of(path) - path), path, (int)index, ending_of(path))
                : NULL;
}

/* The index of that task, or -1 if the array has none such. */
static int64_t place_of(int64_t task, const shard_info *array)
{
    int64_t step = GREATER(array->task_step, 1), from_first = task - array->first_task;
    return from_first >= 0 && from_first % step == 0 && from_first / step < array->count ? from_first / step
                                                                                         : -1;
}

/* The shard in the file's first record, if that is of this work; otherwise 0 of 0. */
static shard_info shard_in(const char *path, const char *work)
{
    run_start start;
    shard_info found = {0};
    if (!record_load(path, &run_start_schema, &start))
        return found;
    if (start.shard && text_is(start.work, work))
        found = (shard_info){.count = start.shard->count,
                             .first_task = start.shard->first_task,
                             .task_step = start.shard->task_step};
    run_start_clear(&start);
    return found;
}

/* How the same work was shared before, by the first of its files that is there. */
static shard_info earlier_array(const char *path, const char *work)
{
    const char *name = basename(path);
    char *folder = text_of("%.*s.", (int)(name - path), path);
    size_t stem = ending_of(path) - name;
    shard_info found = {0};
    DIR *entries = opendir(folder);
    for (struct dirent *entry; entries && !found.count && (entry = readdir(entries));) {
        bool near = strncmp(entry->d_name, name, stem) == 0 && entry->d_name[stem] == '.';
        char *own = near ? numbered(path, strtol(entry->d_name + stem + 1, NULL, 10)) : NULL;
        if (own && text_is(basename(own), entry->d_name))
            found = shard_in(own, work);
        free(own);
    }
    if (entries)
        closedir(entries);
    free(folder);
    return found;
}

/* Slurm describes only the tasks that were submitted this time. If they are some of an earlier array's, they
 * redo their shards of that. */
static shard_info array_shard(const char *path, const char *work)
{
    shard_info array = {.count = variable("SLURM_ARRAY_TASK_COUNT", 0),
                        .first_task = variable("SLURM_ARRAY_TASK_MIN", 0),
                        .task_step = variable("SLURM_ARRAY_TASK_STEP", 1)};
    shard_info earlier = earlier_array(path, work);
    int task = variable(task_id, 0);
    if (earlier.count > array.count && place_of(array.first_task, &earlier) >= 0 &&
        place_of(variable("SLURM_ARRAY_TASK_MAX", task), &earlier) >= 0) {
        array = earlier;
        print_aside("note: task %d redoes its share of the %d shards whose files are here; remove them to "
                    "share the work anew",
                    task, (int)array.count);
    }
    array.index = place_of(task, &array);
    return array;
}

static lks_status find_shard(const check_settings *settings, shard_info *info)
{
    const char *text = settings->shard;
    const launcher *l = find_launcher();
    char *slash = NULL, *end = NULL;
    if (!text_is(text, "auto")) {
        info->index = strtol(text, &slash, 10);
        info->count = slash != text && *slash == '/' ? strtol(slash + 1, &end, 10) : 0;
    } else if (!l) {
        return bad_input(
            "--shard auto found no rank: run it under mpirun, srun or a Slurm job array, or give I/N");
    } else if (l->rank != task_id) {
        *info = (shard_info){.index = variable(l->rank, 0), .count = variable(l->count, 0)};
    } else if ((*info = array_shard(or_empty(settings->session.results_path), settings->work)).index < 0) {
        return bad_input("--shard auto needs a job array that is evenly spaced; give --shard I/N instead");
    }
    return (end && *end) || info->index < 0 || info->index >= info->count || info->count > 1000000
               ? bad_input("--shard %.50s: it must be auto, or I/N with I from 0 to N-1", text)
               : success();
}

lks_status read_shard(check_settings *settings, shard *s)
{
    if (!settings->shard)
        return success();
    TRY(find_shard(settings, &s->info));
    if (!settings->session.results_path)
        return bad_input("--shard needs -o, since the verdict comes from merging the shards' files");
    settings->session.results_path = s->path = numbered(settings->session.results_path, s->info.index);
    settings->junit = s->junit = numbered(settings->junit, s->info.index);
    settings->save = s->save = settings->save ? text_of("%s/%d", settings->save, (int)s->info.index) : NULL;
    return success();
}

static lks_status choose_gpu(session *s, int place)
{
    int count = s->machine.gpu ? (int)s->machine.gpu->count : 0;
    if (count < 2)
        return success();
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    for (int skipped = 0; visible && strchr(visible, ',') && skipped < place % count; skipped++)
        visible = strchr(visible, ',') + 1;
    char *own = visible ? text_of("%.*s", (int)strcspn(visible, ","), visible) : text_of("%d", place % count);
    setenv("CUDA_VISIBLE_DEVICES", own, 1);
    free(own);
    return session_describe_machine(s);
}

lks_status settle_shard(session *s, const char *work, shard *own)
{
    if (!own->info.count)
        return success();
    /* From the command alone, so that a shard that is run again in another job still fits the others. */
    if (!s->settings.seed_given)
        s->settings.seed = (int64_t)(random_mix_text(0, work) % 1000000000);
    own->info.group = text_of(
        "%016llx", (unsigned long long)random_mix_text(random_bits(s->settings.seed, own->info.count), work));
    const launcher *l = find_launcher();
    return choose_gpu(s, variable(l ? l->local_rank : NULL, (int)own->info.index));
}

void shard_free(shard *s)
{
    free(s->info.group);
    free(s->path);
    free(s->junit);
    free(s->save);
}
