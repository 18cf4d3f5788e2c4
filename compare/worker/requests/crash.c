/* A worker's last words. Everything here must be safe in a signal handler. */
#include "compare/worker/requests/worker.h"

#include "common/output_file.h"
#include "compare/worker/device/guards.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static int program;

static void report_address(const void *address)
{
    char place[2 * MAX_NAME + 32];
    if (running_buffers && describe_stray_address(running_buffers, address, place, sizeof place))
        channel_send_stray(program, place);
}

static void on_fatal_signal(int number, siginfo_t *facts, void *context)
{
    (void)context;
    if (number == SIGSEGV || number == SIGBUS)
        report_address(facts->si_addr);
    output_abandon_all();
    signal(number, SIG_DFL);
    raise(number);
}

void watch_for_crashes(int socket)
{
    static char stack[1 << 16];
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTERM};
    program = socket;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        sigaction(fatal[i],
                  &(struct sigaction){.sa_sigaction = on_fatal_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK},
                  NULL);
}
