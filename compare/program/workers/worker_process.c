#include "compare/program/workers/worker_process.h"

#include "common/system.h"
#include "compare/program/workers/progress.h"
#include "compare/program/workers/python.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHOWN_LINES = 40, LONGEST_TRANSCRIPT = 1 << 16 };

/* In a process group of its own: Ctrl-C is then the program's to handle, and whatever it starts can be
 * stopped. */
static int spawn(worker_process *w, const text_list *words, const text_list *defaults, int socket, int output)
{
    text_list variables = {0};
    for (char **own = environ; *own; own++)
        texts_add(&variables, *own);
    EACH (setting, *defaults) {
        char *name = text_of("%.*s", (int)strcspn(*setting, "="), *setting);
        if (!getenv(name))
            texts_add(&variables, *setting);
        free(name);
    }

    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, socket, socket); /* which keeps it open */
    if (isatty(STDIN_FILENO))
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    int error = posix_spawnp(&w->process, words->at[0], &actions, &attributes, words->at, variables.at);
    texts_free(&variables);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

char *find_worker(void)
{
    char *path = find_beside_program("lockstep-worker");
    return path ? path : find_beside_program("libexec/lockstep/lockstep-worker");
}

lks_status process_start(worker_process *w, text_list *words, const text_list *defaults)
{
    int sockets[2], output[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0 || pipe2(output, O_CLOEXEC) != 0)
        return failure(LKS_ERROR_UNAVAILABLE, "can't start a worker: too many files are open");
    fcntl(output[0], F_SETFL, O_NONBLOCK);

    free(w->transcript);
    *w = (worker_process){.channel.socket = sockets[0], .printed = output[0], .lines_left = SHOWN_LINES};
    if (words)
        texts_addf(words, "%d", sockets[1]);
    int error = words ? spawn(w, words, defaults, sockets[1], output[1]) : 0;
    lks_status status =
        error   ? failure(LKS_ERROR_UNAVAILABLE, "can't start %.300s: %s", words->at[0], strerror(error))
        : words ? success()
                : python_fork(sockets[1], output[1], defaults, &w->process);
    close(sockets[1]);
    close(output[1]);
    if (status.code) {
        close(sockets[0]);
        close(output[0]);
        w->process = 0;
    }
    return status;
}

static lks_status add_command(text_list *words)
{
    if (python_is_open()) {
        python_add_command(words);
        return success();
    }
    char *path = find_worker();
    if (!path)
        return failure(LKS_ERROR_UNAVAILABLE, "can't start lockstep-worker: %s", strerror(ENOENT));
    texts_add(words, path);
    free(path);
    return success();
}

lks_status worker_start(worker_process *w, const char *const *wrapper, const text_list *defaults)
{
    if (python_is_open() && !wrapper)
        return process_start(w, NULL, defaults);
    text_list words = {0};
    for (const char *const *word = wrapper; word && *word; word++)
        texts_add(&words, *word);
    lks_status status = add_command(&words);
    status = status.code ? status : process_start(w, &words, defaults);
    texts_free(&words);
    if (wrapper && !status.code)
        w->transcript = text_of("%s", "");
    return status;
}

/* Each new process would repeat a plug-in's greeting, or its failed assertion. */
static bool is_news(const worker_process *w)
{
    static text_set shown;
    static LIST_OF(pid_t) first_by;
    terminal_hold();
    int place = set_add(&shown, w->line);
    if (place == first_by.count)
        LIST_ADD(first_by, w->process);
    bool news = first_by.at[place] == w->process;
    terminal_release();
    return news;
}

static void end_line(worker_process *w)
{
    w->line[w->line_length] = '\0';
    w->line_length = 0;
    memcpy(w->last_line, w->line, sizeof w->line);
    if (w->transcript && strlen(w->transcript) < LONGEST_TRANSCRIPT)
        text_add(&w->transcript, "%s\n", text_make_plain(w->line));
    if (w->transcript || w->lines_left < 0 || !is_news(w))
        return;
    print_aside("  | %s", w->lines_left-- ? w->line : "(and more, which is not shown)");
}

/* A bounded amount, since a worker may print without end. */
void worker_show_printed(worker_process *w)
{
    char part[1 << 16];
    ssize_t count = read(w->printed, part, sizeof part);
    for (ssize_t i = 0; i < count; i++)
        if (part[i] == '\n')
            end_line(w);
        else if (w->line_length < (int)sizeof w->line - 1)
            w->line[w->line_length++] = part[i] == '\t' || !part[i] ? ' ' : part[i];
}

bool worker_has_ended(const worker_process *w)
{
    siginfo_t facts = {0};
    return waitid(P_PID, w->process, &facts, WEXITED | WNOHANG | WNOWAIT) != 0 || facts.si_pid;
}

static void await_end(worker_process *w, double patience)
{
    for (double until = clock_seconds() + patience; !worker_has_ended(w) && clock_seconds() < until;
         usleep(200))
        worker_show_printed(w);
}

int worker_stop(worker_process *w, double patience)
{
    int status = 0;
    if (!w->process)
        return -1;
    shutdown(w->channel.socket, SHUT_RDWR);
    await_end(w, patience);
    kill(-w->process, SIGTERM);
    await_end(w, 1);
    kill(-w->process, SIGKILL);
    waitpid(w->process, &status, 0);
    worker_show_printed(w);
    if (w->line_length)
        end_line(w);
    channel_close(&w->channel);
    close(w->printed);
    w->process = 0;
    return status;
}
