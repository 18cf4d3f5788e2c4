/* One line on a terminal that says how far the work is, and how long it has left. Elsewhere, nothing. */
#ifndef COMPARE_PROGRAM_WORKERS_PROGRESS_H
#define COMPARE_PROGRAM_WORKERS_PROGRESS_H

#include "common/status.h"

/* `share` is the part of the work that is done, or 0 if that is not known. */
PRINTF_LIKE(2) void progress_set(double share, const char *format, ...);
void progress_tick(void);
/* Any thread may call all of these. To print anything else, hold the terminal; the line comes back at a later
 * tick. A thread may hold it more than once. */
void terminal_hold(void);
void terminal_release(void);
/* A line of plain text on stderr. */
PRINTF_LIKE(1) void print_aside(const char *format, ...);
/* Each distinct note is printed once. */
void print_note(const char *text);
void progress_end(void);

#endif
