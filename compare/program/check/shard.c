/* Sharing the problems among the ranks of an MPI or Slurm job. Ranks never speak to each other. */
#include "compare/program/check/check_run.h"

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

lks_status read_shard(const arguments *a, shard *s)
{
    const char *text = option_text(a, "--shard"), *path = option_text(a, "-o");
    const launcher *l = find_launcher();
    if (!text) {
        s->path = path ? text_of("%s", path) : NULL;
        return success();
    }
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
    *s = (shard){(int)index, (int)count, numbered(path, (int)index), NULL};
    return success();
}

char *work_signature(const arguments *a)
{
    static const char *const deciding[] = {"--rtol", "--atol", "--thorough", "--warm", "--sanitize"};
    char *text = text_of("%.*s", (int)strcspn(strchr(a->line, ' ') + 1, " "), strchr(a->line, ' ') + 1);
    for (int i = 0; i < a->count; i++)
        text_add_word(&text, a->words[i]);
    for (size_t i = 0; i < COUNT_OF(deciding); i++)
        if (option_text(a, deciding[i]))
            text_add(&text, " %s%s%s", deciding[i], *option_text(a, deciding[i]) ? " " : "",
                     option_text(a, deciding[i]));
    return text_make_plain(text);
}

static void choose_gpu(session *s, int place)
{
    int count = (int)get_integer(json_object_get(s->machine, "gpu"), "count");
    if (count < 2)
        return;
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    for (int skipped = 0; visible && strchr(visible, ',') && skipped < place % count; skipped++)
        visible = strchr(visible, ',') + 1;
    char *own = visible ? text_of("%.*s", (int)strcspn(visible, ","), visible) : text_of("%d", place % count);
    setenv("CUDA_VISIBLE_DEVICES", own, 1);
    free(own);
    json_t *machine = NULL;
    session_retire_worker(s);
    if (!session_query(s, session_request(s, "machine", NULL), 120, &machine).code)
        json_object_update_new(s->machine, machine);
}

void settle_shard(check_run *c)
{
    session *s = &c->session;
    char *signature = work_signature(s->arguments);
    c->shard.record = json_pack("{ss}", "work", signature);
    if (c->shard.count) {
        /* From the command alone, so that a shard that is run again in another job still fits the others. */
        if (!option_text(s->arguments, "--seed"))
            s->seed = (int64_t)(random_mix_text(0, signature) % 1000000000);
        json_t *group = json_text(
            "%016llx", (unsigned long long)random_mix_text(random_bits(s->seed, c->shard.count), signature));
        put(c->shard.record, "shard",
            json_pack("{si si so}", "index", c->shard.index, "count", c->shard.count, "group", group));
        const launcher *l = find_launcher();
        choose_gpu(s, variable(l ? l->local_rank : NULL, c->shard.index));
    }
    free(signature);
}
