#include "compare/program/workers/worker_process.h"

#include "common/system.h"
#include "compare/program/workers/progress.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHOWN_LINES = 40, LONGEST_TRANSCRIPT = 1 << 16, MOST_WORDS = 16 };

volatile sig_atomic_t interrupted;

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

/* In a process group of its own: Ctrl-C is then the program's to handle, and whatever it starts can be
 * stopped. */
static int spawn(worker_process *w, const char *const *words, int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    if (isatty(STDIN_FILENO))
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    int error = posix_spawnp(&w->process, words[0], &actions, &attributes, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

lks_status worker_start(worker_process *w, const char *const *wrapper)
{
    int sockets[2], output[2], count = 0;
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) != 0 || pipe2(output, O_CLOEXEC) != 0)
        return failure(LKS_ERROR_UNAVAILABLE, "can't start a worker: too many files are open");
    fcntl(sockets[0], F_SETFD, FD_CLOEXEC);
    fcntl(output[0], F_SETFL, O_NONBLOCK);
    char *path = find_beside_program("lockstep-worker"), *number = text_of("%d", sockets[1]);
    path = path ? path : find_beside_program("libexec/lockstep/lockstep-worker");
    const char *words[MOST_WORDS] = {0};
    for (; wrapper && wrapper[count]; count++)
        words[count] = wrapper[count];
    words[count] = path;
    words[count + 1] = number;
    *w = (worker_process){.channel.socket = sockets[0], .printed = output[0], .lines_left = SHOWN_LINES};
    int error = path ? spawn(w, words, output[1]) : 2;
    close(sockets[1]);
    close(output[1]);
    free(path);
    free(number);
    if (!error)
        return success();
    close(sockets[0]);
    close(output[0]);
    w->process = 0;
    return failure(LKS_ERROR_UNAVAILABLE, "can't start lockstep-worker: %s", strerror(error));
}

static void end_line(worker_process *w)
{
    w->line[w->line_length] = '\0';
    w->line_length = 0;
    if (w->transcript && strlen(w->transcript) < LONGEST_TRANSCRIPT)
        text_add(&w->transcript, "%s\n", text_make_plain(w->line));
    if (w->transcript || w->lines_left < 0)
        return;
    progress_clear();
    fprintf(stderr, "  | %s\n",
            w->lines_left-- ? text_make_plain(w->line) : "(and more, which is not shown)");
}

/* A bounded amount, since a worker may print without end. */
static void show_printed(worker_process *w)
{
    char part[1 << 16];
    ssize_t count = read(w->printed, part, sizeof part);
    for (ssize_t i = 0; i < count; i++)
        if (part[i] == '\n')
            end_line(w);
        else if (w->line_length < (int)sizeof w->line - 1)
            w->line[w->line_length++] = part[i] == '\t' || !part[i] ? ' ' : part[i];
}

static bool has_ended(const worker_process *w)
{
    siginfo_t facts = {0};
    return waitid(P_PID, w->process, &facts, WEXITED | WNOHANG | WNOWAIT) != 0 || facts.si_pid;
}

static void await_end(worker_process *w, double patience)
{
    for (double until = clock_seconds() + patience; !has_ended(w) && clock_seconds() < until; usleep(1000))
        show_printed(w);
}

static int reap(worker_process *w, double patience)
{
    int status = 0;
    shutdown(w->channel.socket, SHUT_RDWR);
    await_end(w, patience);
    kill(-w->process, SIGTERM);
    await_end(w, 1);
    kill(-w->process, SIGKILL);
    waitpid(w->process, &status, 0);
    show_printed(w);
    if (w->line_length)
        end_line(w);
    channel_close(&w->channel);
    close(w->printed);
    w->process = 0;
    return status;
}

int worker_stop(worker_process *w, double patience)
{
    if (!w->process)
        return -1;
    int status = reap(w, patience);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static void explain_death(worker_process *w, answer *a)
{
    int status = reap(w, 2);
    a->kind = DIED;
    a->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (a->signal == SIGKILL)
        a->status = failure(LKS_ERROR_MEMORY, "was killed, most likely for want of memory");
    else if (a->signal)
        a->status = failure(LKS_ERROR_FAILED, "crashed with SIG%s (%s)", sigabbrev_np(a->signal),
                            strsignal(a->signal));
    else
        a->status = failure(LKS_ERROR_FAILED, "ended the process with exit(%d)", WEXITSTATUS(status));
}

/* True at the last message of an answer. */
static bool take_messages(worker_process *w, answer *a, event_fn *listen)
{
    bool done = false;
    for (json_t *message; !done && (message = channel_take(&w->channel)); json_decref(message)) {
        const char *event = get_text(message, "event");
        json_t *body = json_object_get(message, "body");
        done = text_is(event, "reply") || text_is(event, "failure");
        if (text_is(event, "reply")) {
            a->reply = json_incref(body);
        } else if (text_is(event, "failure")) {
            a->kind = REFUSED;
            a->status = failure((lks_code)get_integer(body, "code"), "%s", get_text(body, "message"));
        } else {
            a->heard = clock_seconds();
            json_object_set(a->events, event, body);
            if (text_is(event, "note"))
                json_array_append(list_at(a->events, "notes"), body);
            if (listen)
                listen(event, body);
        }
    }
    return done;
}

answer worker_ask(worker_process *w, const json_t *request, double timeout, event_fn *listen)
{
    answer a = {.kind = ANSWERED, .events = json_object()};
    double deadline = clock_seconds() + timeout;
    bool alive = channel_send(&w->channel, request), done = false;
    while (alive && !done && !interrupted && clock_seconds() < deadline) {
        struct pollfd watched[] = {{w->channel.socket, POLLIN, 0}, {w->printed, POLLIN, 0}};
        int ready = poll(watched, COUNT_OF(watched), 100);
        show_printed(w);
        progress_tick();
        alive = ready > 0 && watched[0].revents ? channel_fill(&w->channel)
                                                : !has_ended(w) || poll(watched, 1, 0) > 0;
        done = take_messages(w, &a, listen);
    }
    if (done)
        return a;
    if (!alive && !interrupted) {
        explain_death(w, &a);
        return a;
    }
    a.kind = interrupted ? INTERRUPTED : TIMED_OUT;
    a.status = interrupted ? interruption() : failure(LKS_ERROR_FAILED, "did not finish in %g s", timeout);
    reap(w, 0);
    return a;
}

void answer_free(answer *a)
{
    json_decref(a->reply);
    json_decref(a->events);
}
