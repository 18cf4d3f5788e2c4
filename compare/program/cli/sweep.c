#include "compare/program/cli/settings.h"

static const option options[] = {
    {"--warm", NULL, "leave the caches warm between samples"},
    {"--baseline", "VARIANT", "give speed-ups against it, and not the reference"},
    {NULL, NULL, NULL}};

static int run(const arguments *a)
{
    return check_as_typed(a, true);
}

static const command sweep = {
    3,
    "sweep",
    "[TARGET...] [NAME=VALUES...]",
    "check, then time, over problem sizes",
    {session_options, options, tolerance_options, reference_options, checking_options},
    run};
COMMAND(sweep);
