#include "compare/program/workers/python.h"

#include "common/process.h"
#include "common/system.h"
#include "compare/program/workers/worker_process.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>

static text_list command;
static worker_process server;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* In the source tree, and in an installed Python package. */
static char *find_script(void)
{
    char *found = find_beside_program("python/lockstep/_serve.py");
    return found ? found : find_beside_program("_serve.py");
}

/* The server sends a process's number: its own once it is ready, and then each worker's. */
static lks_status await_number(pid_t *process)
{
    struct pollfd watched[] = {{server.channel.socket, POLLIN, 0}, {server.printed, POLLIN, 0}};
    while (!watched[0].revents && !interrupted) {
        poll(watched, COUNT_OF(watched), 100);
        worker_show_printed(&server);
    }
    if (interrupted)
        return interruption();
    if (recv(server.channel.socket, process, sizeof *process, MSG_WAITALL) == sizeof *process)
        return success();
    worker_stop(&server, 1);
    return failure(LKS_ERROR_UNAVAILABLE,
                   "%.300s can't run Lockstep's workers; LOCKSTEP_PYTHON names another interpreter",
                   command.at[0]);
}

lks_status python_open(const text_list *plugins, bool has_gpu, bool timed)
{
    const char *named = getenv("LOCKSTEP_PYTHON");
    char *script = find_script(), *program = must_have(realpath("/proc/self/exe", NULL));
    texts_add(&command, named && *named ? named : "python3");
    texts_add(&command, or_empty(script));
    texts_add(&command, program);
    texts_add(&command, has_gpu ? "gpu" : "no-gpu");
    texts_extend(&command, plugins);
    free(script);
    free(program);
    if (!*command.at[1])
        return failure(LKS_ERROR_UNAVAILABLE, "a .py file needs Lockstep's Python package: pip install it");

    text_list words = {0}, defaults = {0};
    texts_extend(&words, &command);
    texts_add(&words, "fork");
    if (!timed) /* a library that brings OpenMP reads this before the fork */
        texts_add(&defaults, "OMP_WAIT_POLICY=passive");
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* the server makes orphans of the workers */
    lks_status status = process_start(&server, &words, &defaults);
    texts_free(&words);
    texts_free(&defaults);
    pid_t ready = 0;
    return status.code ? status : await_number(&ready);
}

bool python_is_open(void)
{
    return command.count;
}

void python_add_command(text_list *words)
{
    texts_extend(words, &command);
    texts_add(words, "serve");
}

static void send_descriptor(int descriptor, const char *text)
{
    channel_send(&server.channel,
                 (outgoing){.kind = MESSAGE_REQUEST, .request = text, .descriptor = &descriptor});
}

lks_status python_fork(int socket, int output, const text_list *defaults, pid_t *worker)
{
    char *settings = NULL;
    EACH (setting, *defaults)
        text_join(&settings, " ", "%s", *setting);
    pthread_mutex_lock(&lock);
    lks_status status = failure(LKS_ERROR_UNAVAILABLE, "Python has gone");
    if (server.process) {
        send_descriptor(socket, settings);
        send_descriptor(output, NULL);
        status = await_number(worker);
    }
    pthread_mutex_unlock(&lock);
    free(settings);
    return status;
}

void python_close(void)
{
    worker_stop(&server, 0);
    texts_free(&command);
}
