#include "compare/program/check/check_run.h"

static const option options[] = {{"--warm", NULL, "leave the caches warm between samples"},
                                 {NULL, NULL, NULL}};

static int run(const arguments *a)
{
    return run_campaign(a, true);
}

static const command sweep = {3,
                              "sweep",
                              "[TARGET...] [NAME=VALUES...]",
                              "check, then time, over problem sizes",
                              {session_options, options, tolerance_options, campaign_options},
                              run};
COMMAND(sweep);
