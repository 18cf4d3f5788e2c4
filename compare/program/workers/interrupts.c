#include "compare/program/workers/interrupts.h"

#include <signal.h>

atomic_int interrupted;

lks_status interruption(void)
{
    return failure(LKS_ERROR_UNAVAILABLE, "interrupted");
}

static void note_interrupt(int number)
{
    interrupted = number;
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
