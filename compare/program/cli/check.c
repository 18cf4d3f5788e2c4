#include "compare/program/check/check_run.h"

static const option options[] = {
    {"--thorough", NULL, "more sizes, some beyond the case's range and one above 2^31 elements"},
    {NULL, NULL, NULL}};

static int run(const arguments *a)
{
    return run_campaign(a, false);
}

static const command check = {2,
                              "check",
                              "[TARGET...] [NAME=VALUE...]",
                              "is it right?",
                              {session_options, options, tolerance_options, campaign_options},
                              run};
COMMAND(check);
