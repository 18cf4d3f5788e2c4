/* The options that several commands share, and the settings that they become. */
#ifndef COMPARE_PROGRAM_CLI_SETTINGS_H
#define COMPARE_PROGRAM_CLI_SETTINGS_H

#include "compare/program/check/settings.h"
#include "compare/program/cli/command.h"

/* --seed, --timeout, --require-gpu and -o; --rtol and --atol; and those of both check and sweep. */
extern const option session_options[], tolerance_options[], reference_options[], checking_options[];

/* Leaves `timed` and `baseline` false. The settings point into the arguments. */
lks_status read_session_settings(const arguments *a, double default_timeout, session_settings *settings);
/* Reads those, and opens the session. On failure too, the caller closes it. */
lks_status open_session(session *s, const arguments *a, double default_timeout, bool timed);
/* The whole of a check, or with `timed` a sweep. Returns the exit status. */
int check_as_typed(const arguments *a, bool timed);

#endif
