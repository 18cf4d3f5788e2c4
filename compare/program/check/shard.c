#include "compare/program/check/shard.h"

#include "common/random.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *rank, *count, *local_rank, *first;
} launcher;

/* The innermost comes first: mpirun may run inside a Slurm job, and srun inside a job array. */
static const launcher launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK", NULL},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", NULL},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", NULL},
    {"SLURM_ARRAY_TASK_ID", "SLURM_ARRAY_TASK_COUNT", NULL, "SLURM_ARRAY_TASK_MIN"},
    {"SLURM_PROCID", "SLURM_NTASKS", "SLURM_LOCALID", NULL},
};

static int variable(const char *name, int otherwise)
{
    const char *text = name ? getenv(name) : NULL;
    return text && *text ? (int)strtol(text, NULL, 10) : otherwise;
}

static const launcher *find_launcher(void)
{
    const launcher *found = NULL;
    for (const launcher *l = launchers; l < launchers + COUNT_OF(launchers); l++)
        if (getenv(l->rank) && getenv(l->count) &&
            (!found || (variable(found->count, 1) == 1 && variable(l->count, 1) > 1)))
            found = l;
    return found;
}

/* "r.jsonl" becomes "r.3.jsonl". */
static char *numbered(const char *path, int index)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path, *dot = strrchr(name, '.');
    dot = dot && dot != name ? dot : name + strlen(name);
    return text_of("%.*s.%d%s", (int)(dot - path), path, index, dot);
}

lks_status read_shard(const check_settings *settings, shard *s)
{
    const char *text = settings->shard, *path = settings->session.results_path;
    const launcher *l = find_launcher();
    if (!text)
        return success();
    if (text_is(text, "auto") && !l)
        return bad_input(
            "--shard auto found no rank: run it under mpirun, srun or a Slurm job array, or give I/N");
    char *slash = NULL, *end = NULL;
    long index = strtol(text, &slash, 10),
         count = slash != text && *slash == '/' ? strtol(slash + 1, &end, 10) : 0;
    if (l && text_is(text, "auto")) {
        index = (variable(l->rank, 0) - variable(l->first, 0)) /
                GREATER(l->first ? variable("SLURM_ARRAY_TASK_STEP", 1) : 1, 1);
        count = variable(l->count, 0);
    }
    if ((end && *end) || index < 0 || index >= count || count > 1000000)
        return bad_input("--shard %.50s: it must be auto, or I/N with I from 0 to N-1", text);
    if (!path)
        return bad_input("--shard needs -o, since the verdict comes from merging the shards' files");
    *s = (shard){{index, count, NULL}, numbered(path, (int)index)};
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
    s->settings.results_path = own->path;
    own->info.group = text_of(
        "%016llx", (unsigned long long)random_mix_text(random_bits(s->settings.seed, own->info.count), work));
    const launcher *l = find_launcher();
    return choose_gpu(s, variable(l ? l->local_rank : NULL, (int)own->info.index));
}

void shard_free(shard *s)
{
    free(s->info.group);
    free(s->path);
}
