#include "compare/program/workers/interrupts.h"

#include "common/system.h"

#include <signal.h>

/* One request to stop may come twice, as timeout(1) signals its child and then its whole group. */
static const int64_t echo_nanoseconds = 200000000;

atomic_int interrupted;
static atomic_int listener;
static _Atomic int64_t echo_until;

lks_status interruption(void)
{
    return failure(LKS_ERROR_UNAVAILABLE, "interrupted");
}

static void note_interrupt(int number)
{
    pid_t worker = listener;
    listener = 0;
    if (worker && kill(worker, SIGUSR1) == 0)
        echo_until = clock_nanoseconds() + echo_nanoseconds;
    else if (clock_nanoseconds() > echo_until)
        interrupted = number;
}

void divert_interrupt(pid_t worker)
{
    listener = worker;
}

void catch_interrupts(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction before;
        sigaction(signals[i], NULL, &before);
        if (before.sa_handler != SIG_IGN) /* as under nohup */
            sigaction(signals[i], &(struct sigaction){.sa_handler = note_interrupt, .sa_flags = SA_RESTART},
                      NULL);
    }
}

void pass_on_interrupt(void)
{
    if (!interrupted)
        return;
    fflush(NULL);
    signal(interrupted, SIG_DFL);
    raise(interrupted);
}
