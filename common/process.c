#include "common/process.h"

#include "common/output_file.h"
#include "common/system.h"
#include "common/text.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOT_STARTED = 127 };
/* How long a program has to tidy up after a signal, before it is killed. */
static const double grace_seconds = 0.5;
/* One request to stop may come twice, as timeout(1) signals its child and then its whole group. */
static const int64_t echo_nanoseconds = 200000000;

atomic_int interrupted;
static atomic_int catchers, listener;
static _Atomic int64_t echo_until;

lks_status interruption(void)
{
    return failure(LKS_ERROR_UNAVAILABLE, "interrupted");
}

static void die_of(int number)
{
    output_abandon_all();
    signal(number, SIG_DFL);
    raise(number);
}

static void take_signal(int number)
{
    if (!catchers)
        die_of(number);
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

void handle_interrupts(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction before;
        sigaction(signals[i], NULL, &before);
        if (before.sa_handler != SIG_IGN) /* as under nohup */
            sigaction(signals[i], &(struct sigaction){.sa_handler = take_signal}, NULL);
    }
}

void catch_interrupts(void)
{
    catchers++;
    handle_interrupts();
}

void pass_on_interrupt(void)
{
    if (catchers > 1 || !interrupted) {
        catchers -= catchers > 0;
        return;
    }
    fflush(NULL);
    die_of(interrupted);
}

/* In a process group of its own, so that one signal reaches a compiler and its passes. */
_Noreturn static void become(const char *const *words, const char *folder, int output)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGTTOU, SIG_IGN); /* it may still print to the terminal */
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    bool ready = nothing >= 0 && dup2(nothing, STDIN_FILENO) >= 0 && (!folder || chdir(folder) == 0) &&
                 (output < 0 || (dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0));
    if (ready)
        execvp(words[0], (char *const *)words);
    _exit(NOT_STARTED);
}

/* What the child leaves running in the background, as a compiler cache may, is not waited for. */
static int await(pid_t child, int from, FILE *kept)
{
    double deadline = INFINITY;
    int status = 0;
    pid_t ended = 0;
    for (struct pollfd printed = {from, POLLIN, 0}; !ended || printed.revents;) {
        if (interrupted && isinf(deadline)) {
            kill(-child, interrupted);
            deadline = clock_seconds() + grace_seconds;
        }
        if (clock_seconds() > deadline)
            kill(-child, SIGKILL);
        ended = ended ? ended : waitpid(child, &status, WNOHANG);
        char part[1 << 16];
        printed.revents = 0;
        if (poll(&printed, 1, ended ? 0 : printed.fd < 0 ? 1 : 50) > 0) {
            ssize_t got = read(from, part, sizeof part);
            fwrite(part, 1, GREATER(got, 0), kept);
            printed.fd = got ? from : -1;
        }
    }
    if (interrupted)
        kill(-child, SIGKILL);
    return ended < 0 ? NOT_STARTED : WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int run_program(const char *const *words, const char *folder, char **output)
{
    char *text = NULL;
    size_t size = 0;
    FILE *kept = must_have(open_memstream(&text, &size));
    int ends[2], code = NOT_STARTED;
    catch_interrupts();
    if (!interrupted && pipe2(ends, O_CLOEXEC) == 0) {
        fflush(NULL);
        pid_t child = fork();
        if (!child)
            become(words, folder, output ? ends[1] : -1);
        close(ends[1]);
        if (child > 0) {
            setpgid(child, child);
            code = await(child, ends[0], kept);
        }
        close(ends[0]);
    }
    fclose(kept);
    if (output)
        *output = must_have(text);
    else
        free(text);
    pass_on_interrupt();
    return interrupted ? 128 + interrupted : code;
}
