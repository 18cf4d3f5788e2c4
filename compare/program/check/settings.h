/* The options of check and sweep. */
#ifndef COMPARE_PROGRAM_CHECK_SETTINGS_H
#define COMPARE_PROGRAM_CHECK_SETTINGS_H

#include "compare/program/workers/session.h"

typedef struct {
    session_settings session;
    bool thorough, strict, warm, sanitize, resume;
    const char *save, *junit, *shard; /* each as it was given, or NULL */
    int jobs;                         /* how many cases may be checked side by side */
    char *work;           /* what decides the work, and so must be alike in every shard and on resuming */
    char *replay_options; /* those that a failure's replay must repeat */
} check_settings;

#endif
