/* One line on a terminal that says how far the work is, and how long it has left. Elsewhere, nothing. */
#ifndef COMPARE_PROGRAM_WORKERS_PROGRESS_H
#define COMPARE_PROGRAM_WORKERS_PROGRESS_H

#include "common/status.h"

/* `share` is the part of the work that is done, or 0 if that is not known. */
PRINTF_LIKE(2) void progress_set(double share, const char *format, ...);
void progress_tick(void);
/* Call it before printing anything else. The line comes back at a later tick. */
void progress_clear(void);
void progress_end(void);

#endif
