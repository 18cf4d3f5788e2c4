/* lockstep plot: results files, or targets to sweep first, become a page of charts. */
#include "compare/program/cli/command.h"

#include "common/output_file.h"
#include "compare/program/report/report.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const option own_options[] = {
    {"-o", "DIR", "the folder for index.html and charts/"},
    {"--all-charts", NULL, "draw every sweep of a case, not only its first 12"},
    {0}};
static const option sweep_options[] = {{"--seed", "N", "for a target's sweep, as in lockstep sweep"},
                                       {"--timeout", "SECONDS", "likewise"},
                                       {"--require-gpu", NULL, "likewise"},
                                       {0}};

/* Any other word is a target or a parameter. */
static bool names_results(const char *word)
{
    struct stat facts;
    if (text_ends_with(word, ".c") || text_ends_with(word, ".cu") || text_ends_with(word, ".so"))
        return false;
    return (stat(word, &facts) == 0 && !S_ISDIR(facts.st_mode)) || text_ends_with(word, ".jsonl") ||
           text_ends_with(word, ".json");
}

static int sweep(const arguments *a, pool *p, const char *path)
{
    const char **words = keep(p, zeroed(a->count + COUNT_OF(sweep_options) + 5, sizeof *words)),
               **next = words;
    *next++ = "lockstep";
    *next++ = "sweep";
    *next++ = "-o";
    *next++ = path;
    for (const option *o = sweep_options; o->name; o++)
        if (option_text(a, o->name))
            *next++ = o->value ? kept_text(p, "%s=%s", o->name, option_text(a, o->name)) : o->name;
    for (int i = 0; i < a->count; i++)
        if (!names_results(a->words[i]))
            *next++ = *a->words[i] == '-' ? kept_text(p, "./%s", a->words[i]) : a->words[i];
    return run_words((int)(next - words), (char **)words);
}

static lks_status read_files(const arguments *a, run_list *runs, bool *has_targets)
{
    for (int i = 0; i < a->count; i++)
        if (names_results(a->words[i]))
            TRY(runs_add_file(runs, a->words[i]));
        else
            *has_targets = true;
    EACH (run, *runs)
        TRY(run_check_shards(run));
    return success();
}

/* A shard that finishes exits 0 whatever it found, so the verdict falls to whoever merges them. */
static lks_status verdict_of_shards(const recorded_run *run)
{
    bool passed = false, unable = false;
    EACH (r, run->results) {
        if (has_failed(r))
            return failure(LKS_ERROR_FAILED, "%.100s/%.100s is wrong: %.250s", r->case_name, r->variant,
                           or_empty(r->reason));
        passed = passed || has_passed(r);
    }
    bool shown = false;
    EACH (end, run->ends) {
        if (end->status == EXIT_WRONG)
            return failure(LKS_ERROR_FAILED, "a shard's reference failed; the page gives the reason");
        unable = unable || end->status == EXIT_UNABLE;
        shown = shown || !end->showed_nothing;
    }
    passed = passed && shown;
    return passed && !unable ? success()
                             : failure(LKS_ERROR_UNAVAILABLE, "%s; the page gives the reasons for the skips",
                                       passed ? "a shard's machine could not do all of its problems"
                                              : "nothing could be checked");
}

static int plot_into(const arguments *a, pool *p, const char *folder, run_list *runs)
{
    const char *swept = kept_text(p, "%s/results.jsonl", folder);
    bool has_targets = false;
    lks_status status = read_files(a, runs, &has_targets);
    status = status.code ? status : make_directories(folder);
    if (status.code)
        return exit_status_of(status);
    int code = has_targets ? sweep(a, p, swept) : EXIT_WELL;
    if (code > EXIT_WRONG)
        return code;
    status = has_targets ? runs_add_file(runs, swept) : status;
    EACH (run, *runs)
        run_print_notes(run);
    status = status.code ? status : write_report(runs, folder, option_text(a, "--all-charts"));
    code = graver_exit(code, exit_status_of(status));
    EACH (run, *runs)
        if (run->shards.texts.count)
            code = graver_exit(code, exit_status_of(verdict_of_shards(run)));
    return code;
}

static int run_plot(const arguments *a)
{
    if (!a->count || !option_text(a, "-o"))
        return exit_status_of(bad_input("plot needs results and a folder: lockstep plot RESULTS... -o DIR"));
    pool p = {0};
    run_list runs = {0};
    int code = plot_into(a, &p, option_text(a, "-o"), &runs);
    runs_free(&runs);
    pool_free(&p);
    return code;
}

static const command plot = {5,
                             "plot",
                             "RESULTS... -o DIR",
                             "gnuplot charts and DIR/index.html; a TARGET is swept first",
                             {own_options, sweep_options},
                             run_plot};
COMMAND(plot);
