/* Running another program, with no shell in between, and stopping when a signal says so. */
#ifndef COMMON_PROCESS_H
#define COMMON_PROCESS_H

#include "common/status.h"

#include <signal.h>
#include <stdatomic.h>

/* Runs a NULL-ended list of words in `folder` (NULL: here), and waits. With `output`, what it prints is
 * returned there as a new string. Returns its exit status; 128 and the signal if one ended it; 127 if it
 * can't be started. An interrupt goes at once to it and to all that it has started. */
int run_program(const char *const *words, const char *folder, char **output);

/* From now on, a signal that asks the program to stop first removes its temporary files. */
void handle_interrupts(void);
/* Until the matching pass_on_interrupt, such a signal only sets `interrupted`, and breaks off any wait. */
void catch_interrupts(void);
extern atomic_int interrupted;
/* What work that it cut short returns. */
lks_status interruption(void);
/* The next such signal goes to that worker as SIGUSR1, to end its live input, and only a later one
 * interrupts. 0 undoes this. */
void divert_interrupt(pid_t worker);
/* The outermost dies of that signal, if there was one, so that a calling script stops too. */
void pass_on_interrupt(void);

#endif
