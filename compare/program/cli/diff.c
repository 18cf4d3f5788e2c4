/* lockstep diff: did speed or a verdict regress between two results files? */
#include "compare/program/cli/command.h"

#include "compare/program/diff/diff.h"

static const option options[] = {
    {"--threshold", "PERCENT", "the least change in time that counts; 3 by default"},
    {"--gpu-only", NULL, "compare no times on the host, as when its CPU is shared"},
    {"--markdown", NULL, "print Markdown, for a pull request"},
    {0}};

static lks_status read_side(const char *path, run_list *runs)
{
    TRY(runs_add_file(runs, path));
    EACH (run, *runs) {
        TRY(run_check_shards(run));
        run_print_notes(run);
    }
    return success();
}

static lks_status compare_files(const arguments *a, run_list *before, run_list *after, diff *d)
{
    double percent = 3;
    if (a->count != 2)
        return bad_input("diff takes two results files: lockstep diff OLD NEW");
    TRY(option_number(a, "--threshold", 0, 10000, &percent));
    TRY(read_side(a->words[0], before));
    TRY(read_side(a->words[1], after));
    diff_runs(d, before, after, (diff_options){percent / 100, option_text(a, "--gpu-only")});
    if (!d->common && !diff_regressed(d))
        return bad_input("%.150s and %.150s have no problem in common that both judged", a->words[0],
                         a->words[1]);
    diff_print(d, option_text(a, "--markdown"), stdout);
    return fflush(stdout) ? failure(LKS_ERROR_UNAVAILABLE, "can't write the table") : success();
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
