/* lockstep diff: did speed or a verdict regress between two results files? */
#include "compare/program/cli/command.h"

#include "compare/program/diff/diff.h"

#include <pthread.h>

static const option options[] = {
    {"--threshold", "PERCENT", "the least change in time that counts; 3 by default"},
    {"--gpu-only", NULL, "compare no times on the host, as when its CPU is shared"},
    {"--markdown", NULL, "print Markdown, for a pull request"},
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

static lks_status compare_files(const arguments *a, run_list *before, run_list *after, diff *d)
{
    double percent = 3;
    if (a->count != 2)
        return bad_input("diff takes two results files: lockstep diff OLD NEW");
    TRY(option_number(a, "--threshold", 0, 10000, &percent));
    TRY(read_sides((side){a->words[0], .runs = before}, (side){a->words[1], .runs = after}));
    diff_runs(d, before, after, (diff_options){percent / 100, option_text(a, "--gpu-only")});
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
    run_list before = {0}, after = {0};
    diff d = {0};
    int code = exit_status_of(compare_files(a, &before, &after, &d));
    code = graver_exit(code, diff_regressed(&d) ? EXIT_WRONG : EXIT_WELL);
    pool_free(&d.pool);
    runs_free(&before);
    runs_free(&after);
    return code;
}

static const command diff_command = {6,         "diff",  "OLD NEW", "did speed or accuracy regress?",
                                     {options}, run_diff};
COMMAND(diff_command);
