/* Stopping in good order on Ctrl-C and its like. */
#ifndef COMPARE_PROGRAM_WORKERS_INTERRUPTS_H
#define COMPARE_PROGRAM_WORKERS_INTERRUPTS_H

#include "common/status.h"

#include <stdatomic.h>
#include <sys/types.h>

/* The signal that asked the program to stop, once catch_interrupts has been called. */
extern atomic_int interrupted;
/* What work that it cut short returns. */
lks_status interruption(void);
void catch_interrupts(void);
/* The next such signal goes to that worker as SIGUSR1, to end its live input, and only a later one
 * interrupts. 0 undoes this. */
void divert_interrupt(pid_t worker);
/* Dies of that signal, if there was one, so that a calling script stops too. */
void pass_on_interrupt(void);

#endif
