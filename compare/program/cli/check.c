#include "compare/program/cli/settings.h"

static const option options[] = {
    {"--thorough", NULL, "more sizes, some beyond the case's range and one above 2^31 elements"},
    {"--jobs", "N", "check that many problems side by side; by default, one for each core"},
    {NULL, NULL, NULL}};

static int run(const arguments *a)
{
    return check_as_typed(a, false);
}

static const command check = {
    2,
    "check",
    "[TARGET...] [NAME=VALUE...]",
    "is it right?",
    {session_options, options, tolerance_options, reference_options, checking_options},
    run};
COMMAND(check);
