/* The program's side of one worker process. */
#ifndef COMPARE_PROGRAM_WORKERS_WORKER_PROCESS_H
#define COMPARE_PROGRAM_WORKERS_WORKER_PROCESS_H

#include "compare/records/channel.h"

#include <sys/types.h>

typedef struct {
    pid_t process; /* 0 when there is none */
    channel channel;
    int printed; /* the pipe that its stdout and stderr go to */
    char line[400], last_line[400];
    int line_length, lines_left; /* what it prints is shown as plain text, up to a limit */
    char *transcript;            /* if not NULL, what it prints is kept here instead */
} worker_process;

/* Its executable's path, as a new string; or NULL. */
char *find_worker(void);
/* `wrapper` is NULL, or the words of a program to run it under, whose output is then kept as its transcript.
 * `defaults` are NAME=VALUE, for variables that the user has not set. */
lks_status worker_start(worker_process *w, const char *const *wrapper, const text_list *defaults);
/* The same for any command, to whose words the number of its socket is added. With no words, it is
 * forked by Python. */
lks_status process_start(worker_process *w, text_list *words, const text_list *defaults);
/* Passes on what it has printed, without waiting. */
void worker_show_printed(worker_process *w);
bool worker_has_ended(const worker_process *w);
/* Lets it finish for up to `patience` seconds, and then kills it. Returns its status as waitpid gives it, or
 * -1 if there was no process. */
int worker_stop(worker_process *w, double patience);

#endif
