/* lockstep diff: did speed or a verdict regress between two results files, or two plug-ins? */
#include "compare/program/cli/settings.h"

#include "compare/program/check/rivals.h"
#include "compare/program/plugins/compile.h"

#include <math.h>
#include <pthread.h>

static const option options[] = {
    {"--threshold", "PERCENT", "the least change in time that counts; 3, or 0.5 for two GPU plug-ins"},
    {"--gpu-only", NULL, "compare no times on the host, as when its CPU is shared"},
    {"--markdown", NULL, "print Markdown, for a pull request"},
    {0}};

static const option plugin_options[] = {
    {"--warm", NULL, "for plug-ins: leave the caches warm between samples"},
    {"--seed", "N", "for plug-ins: use the data of an earlier run"},
    {"--timeout", "SECONDS", "for plug-ins: the longest that one problem may take"},
    {"--require-gpu", NULL, "for plug-ins: exit with 3 unless a CUDA variant ran"},
    {0}};

typedef struct {
    const char *path;
    run_list *runs;
    lks_status status;
} side;

static void *read_side(void *context)
{
    side *s = context;
    s->status = runs_add_file(s->runs, s->path);
    return NULL;
}

/* Both at once, since parsing is most of the work. */
static lks_status read_sides(side old, side new)
{
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, read_side, &old) == 0;
    read_side(&new);
    if (started)
        pthread_join(thread, NULL);
    else
        read_side(&old);
    const side both[] = {old, new};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        TRY(both[i].status);
        EACH (run, *both[i].runs) {
            TRY(run_check_shards(run));
            run_print_notes(run);
        }
    }
    return success();
}

static bool ran_on_gpu(const run_list *runs)
{
    EACH (run, *runs)
        EACH (r, run->results)
            if (text_is(r->backend, "cuda") && r->verdict != VERDICT_SKIP)
                return true;
    return false;
}

/* Each side gets the words without the other's plug-in. */
static lks_status run_plugins(const arguments *a, diff_options chosen, run_list *runs)
{
    check_settings settings[2] = {0};
    char **old_words =
        memcpy(zeroed(a->count, sizeof *old_words), a->words + 1, (a->count - 1) * sizeof *old_words);
    *old_words = *a->words;
    lks_status status = read_session_settings(a, 300, &settings->session);
    settings->warm = option_text(a, "--warm");
    settings->session.timed = true;
    settings->session.word_count--;
    settings[1] = settings[0];
    settings[0].session.words = old_words;
    settings[0].session.rival = a->words[1];
    settings[1].session.words = a->words + 1;
    settings[1].session.rival = a->words[0];
    if (!status.code)
        status = run_rivals(settings, chosen, runs);
    free(old_words);
    if (!status.code && settings->session.require_gpu && !ran_on_gpu(runs + 1))
        return failure(LKS_ERROR_UNAVAILABLE,
                       "--require-gpu was given, and no CUDA variant of %.300s could run", a->words[1]);
    return status;
}

static lks_status read_files(const arguments *a, run_list *runs)
{
    EACH (given, a->options) {
        const option *o = options;
        while (o->name && !text_is(o->name, given->name))
            o++;
        if (!o->name)
            return bad_input("%s applies to two plug-ins, and not to results files", given->name);
    }
    return read_sides((side){a->words[0], .runs = runs}, (side){a->words[1], .runs = runs + 1});
}

static lks_status compare(const arguments *a, run_list *runs, diff *d)
{
    double percent = NAN;
    int plugins = a->count < 2 ? 0 : is_plugin_name(a->words[0]) + is_plugin_name(a->words[1]);
    if (plugins == 1 || (!plugins && a->count != 2))
        return bad_input("diff takes two results files, or two plug-ins: lockstep diff OLD NEW");
    TRY(option_number(a, "--threshold", 0, 10000, &percent));
    diff_options chosen = {percent / 100, option_text(a, "--gpu-only")};
    TRY(plugins ? run_plugins(a, chosen, runs) : read_files(a, runs));
    diff_runs(d, runs, runs + 1, chosen);
    if (!d->common && !diff_regressed(d) && !d->unfinished)
        return bad_input("%.150s and %.150s have no problem in common that both judged", a->words[0],
                         a->words[1]);
    diff_print(d, option_text(a, "--markdown"), stdout);
    return d->unfinished && !diff_regressed(d)
               ? bad_input(
                     "a run in %.300s did not finish, so a regression may be missing; --resume finishes it",
                     d->unfinished)
               : success();
}

static int run_diff(const arguments *a)
{
    run_list runs[2] = {0};
    diff d = {0};
    int code = exit_status_of(compare(a, runs, &d));
    code = graver_exit(code, diff_regressed(&d) ? EXIT_WRONG : EXIT_WELL);
    pool_free(&d.pool);
    runs_free(runs);
    runs_free(runs + 1);
    return code;
}

static const command diff_command = {6,
                                     "diff",
                                     "OLD NEW [NAME=VALUES...]",
                                     "did speed or accuracy regress?",
                                     {options, plugin_options, tolerance_options, reference_options},
                                     run_diff};
COMMAND(diff_command);
