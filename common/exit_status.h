/* The exit statuses, which are permanent. */
#ifndef COMMON_EXIT_STATUS_H
#define COMMON_EXIT_STATUS_H

#include "common/status.h"

enum { EXIT_WELL = 0, EXIT_WRONG = 1, EXIT_USAGE = 2, EXIT_UNABLE = 3 };

/* Prints a failure's one line, and returns its exit status. */
int exit_status_of(lks_status status);
/* Of several, 2 comes before 1, and 1 before 3. */
int graver_exit(int a, int b);

#endif
