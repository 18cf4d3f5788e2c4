#include "compare/program/cli/settings.h"

#include "common/system.h"
#include "compare/program/check/check_run.h"

#include <math.h>
#include <sys/random.h>
#include <time.h>

const option session_options[] = {{"-o", "FILE", "write the results there, as JSON Lines"},
                                  {"--seed", "N", "use the data of an earlier run"},
                                  {"--timeout", "SECONDS", "the longest that one problem may take"},
                                  {"--require-gpu", NULL, "exit with 3 unless CUDA variants really run"},
                                  {NULL, NULL, NULL}};

const option tolerance_options[] = {
    {"--rtol", "X", "allow X times the expected value, in place of Lockstep's own allowance"},
    {"--atol", "X", "allow X, likewise; the two add up"},
    {NULL, NULL, NULL}};

const option reference_options[] = {
    {"--reference", "VARIANT", "let it stand in for the reference, once it has passed at small sizes"},
    {NULL, NULL, NULL}};

const option checking_options[] = {
    {"--save", "DIR", "save a failure's inputs and outputs as .npy, with an error map"},
    {"--strict", NULL, "fail a port that is fragile on hard data"},
    {"--sanitize", NULL, "also run CUDA variants under compute-sanitizer"},
    {"--junit", "FILE", "write the verdicts as JUnit XML"},
    {"--shard", "I/N|auto", "do one share of the problems; auto asks MPI or Slurm"},
    {"--resume", NULL, "finish the run that -o's file holds"},
    {NULL, NULL, NULL}};

/* Leaves *value alone if the option was not given. */
static lks_status option_whole(const arguments *a, const char *name, double lo, double hi, double *value)
{
    TRY(option_number(a, name, lo, hi, value));
    return *value == floor(*value) ? success() : bad_input("%s must be a whole number", name);
}

lks_status read_session_settings(const arguments *a, double default_timeout, session_settings *settings)
{
    *settings = (session_settings){.command = a->line,
                                   .words = a->words,
                                   .word_count = a->count,
                                   .results_path = option_text(a, "-o"),
                                   .seed_given = option_text(a, "--seed"),
                                   .timeout = default_timeout,
                                   .baseline_name = option_text(a, "--baseline"),
                                   .stand_in = option_text(a, "--reference"),
                                   .require_gpu = option_text(a, "--require-gpu"),
                                   .has_tolerance = option_text(a, "--atol") || option_text(a, "--rtol")};
    uint32_t fresh = 0;
    double seed =
        getrandom(&fresh, sizeof fresh, 0) == sizeof fresh ? fresh % 1000000000 : (double)time(NULL);
    TRY(option_whole(a, "--seed", 0, 0x1p53 - 1, &seed));
    settings->seed = (int64_t)seed;
    TRY(option_number(a, "--atol", 0, 1e300, &settings->tolerance.absolute));
    TRY(option_number(a, "--rtol", 0, 1e300, &settings->tolerance.relative));
    return option_number(a, "--timeout", 1e-3, 1e9, &settings->timeout);
}

lks_status open_session(session *s, const arguments *a, double default_timeout, bool timed)
{
    session_settings settings;
    *s = (session){0};
    TRY(read_session_settings(a, default_timeout, &settings));
    settings.timed = timed;
    return session_open(s, &settings);
}

/* Those of the options that were given, each after a space. */
static void add_options(char **text, const arguments *a, const char *const *names)
{
    for (; *names; names++) {
        const char *value = option_text(a, *names);
        if (value)
            text_add(text, " %s%s%s", *names, *value ? " " : "", value);
    }
}

static lks_status read_check_settings(const arguments *a, bool timed, check_settings *settings)
{
    *settings = (check_settings){.thorough = option_text(a, "--thorough"),
                                 .strict = option_text(a, "--strict"),
                                 .warm = option_text(a, "--warm"),
                                 .sanitize = option_text(a, "--sanitize"),
                                 .resume = option_text(a, "--resume"),
                                 .save = option_text(a, "--save"),
                                 .junit = option_text(a, "--junit"),
                                 .shard = option_text(a, "--shard"),
                                 .work = text_of(timed ? "sweep" : "check")};
    for (int i = 0; i < a->count; i++)
        text_add_word(&settings->work, a->words[i]);
    add_options(&settings->work, a,
                (const char *[]){"--rtol", "--atol", "--thorough", "--warm", "--sanitize", "--strict",
                                 "--baseline", "--reference", NULL});
    text_make_plain(settings->work);
    add_options(
        &settings->replay_options, a,
        (const char *[]){"--rtol", "--atol", "--timeout", "--sanitize", "--strict", "--reference", NULL});

    TRY(read_session_settings(a, timed || settings->thorough ? 300 : 30, &settings->session));
    settings->session.timed = settings->session.baseline = timed;
    double jobs = timed ? 1 : usable_cores();
    TRY(option_whole(a, "--jobs", 1, 4096, &jobs));
    settings->jobs = (int)jobs;
    return settings->resume && !settings->session.results_path
               ? bad_input("--resume needs -o, to name the results that it finishes")
               : success();
}

int check_as_typed(const arguments *a, bool timed)
{
    check_settings settings;
    lks_status status = read_check_settings(a, timed, &settings);
    int code = status.code ? exit_status_of(status) : run_checks(&settings);
    free(settings.work);
    free(settings.replay_options);
    return code;
}
