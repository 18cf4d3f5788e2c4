/* Workers for Python plug-ins, which run under the user's interpreter. Importing an array library takes
 * seconds, so one process does that, and each worker is forked from it. */
#ifndef COMPARE_PROGRAM_WORKERS_PYTHON_H
#define COMPARE_PROGRAM_WORKERS_PYTHON_H

#include "common/lists.h"

#include <sys/types.h>

/* Every worker that starts after this can load these plug-ins, of which some are scripts. */
lks_status python_open(const text_list *plugins, bool has_gpu, bool timed);
bool python_is_open(void);
/* Adds the command of a worker that is not forked, less its socket's number. */
void python_add_command(text_list *words);
/* The worker is this process's child, and leads a process group. Any thread may call it. */
lks_status python_fork(int socket, int output, const text_list *defaults, pid_t *worker);
void python_close(void);

#endif
