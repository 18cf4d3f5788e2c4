/* The program's side of one worker process. */
#ifndef COMPARE_PROGRAM_WORKERS_WORKER_PROCESS_H
#define COMPARE_PROGRAM_WORKERS_WORKER_PROCESS_H

#include "compare/records/channel.h"

#include <signal.h>
#include <sys/types.h>

typedef struct {
    pid_t process; /* 0 when there is none */
    channel channel;
    int printed; /* the pipe that its stdout and stderr go to */
    char line[400];
    int line_length, lines_left; /* what it prints is shown as plain text, up to a limit */
    char *transcript;            /* if not NULL, what it prints is kept here instead */
} worker_process;

typedef enum { ANSWERED, REFUSED, DIED, TIMED_OUT, INTERRUPTED } answer_kind;

typedef struct {
    answer_kind kind;
    json_t *reply;     /* when it answered */
    lks_status status; /* otherwise, what happened, in words */
    int signal;        /* that it died of, or 0 */
    double heard;      /* when the last event came */
    json_t *events;    /* the last body of each kind of event, and `notes`, a list of all those */
} answer;

typedef void event_fn(const char *event, const json_t *body);

/* The signal that asked the program to stop, once catch_interrupts has been called. */
extern volatile sig_atomic_t interrupted;
/* What work that it cut short returns. */
lks_status interruption(void);
void catch_interrupts(void);
/* Dies of that signal, if there was one, so that a calling script stops too. */
void pass_on_interrupt(void);

/* `wrapper` is NULL, or the words of a program to run the worker under. */
lks_status worker_start(worker_process *w, const char *const *wrapper);
/* `listen` may be NULL. Unless it answered or refused, the worker has been stopped. */
answer worker_ask(worker_process *w, const json_t *request, double timeout, event_fn *listen);
/* Lets it finish for up to `patience` seconds. Returns its exit status, or -1. */
int worker_stop(worker_process *w, double patience);
void answer_free(answer *a);

#endif
