/* The check runs in the program, so that a port which crashes can't take the caller's tests with it. */
#include "common/status.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <lockstep/check.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_WORDS = 256 };

static const char *find_program(char *path)
{
    static const char *const places[] = {"../bin/lockstep", "../../bin/lockstep", "../lockstep"};
    static const int anchor;
    const char *named = getenv("LOCKSTEP");
    Dl_info library;
    if (named && *named)
        return named;
    const char *slash = dladdr(&anchor, &library) ? strrchr(library.dli_fname, '/') : NULL;
    for (size_t i = 0; slash && i < COUNT_OF(places); i++)
        if (snprintf(path, PATH_MAX, "%.*s/%s", (int)(slash - library.dli_fname), library.dli_fname,
                     places[i]) < PATH_MAX &&
            access(path, X_OK) == 0)
            return path;
    return "lockstep";
}

static bool starts_with(const char *line, const char *start)
{
    return strncmp(line, start, strlen(start)) == 0;
}

/* Keeps the first failure's verdict and cause, or the program's own complaint. */
static void read_output(FILE *output, FILE *log, lks_status *status)
{
    char line[1024];
    int failures = 0;
    while (fgets(line, sizeof line, output)) {
        if (log)
            fputs(line, log);
        bool verdict =
            starts_with(line, "FAIL") || starts_with(line, "CRASH") || starts_with(line, "TIMEOUT");
        failures += verdict;
        bool detail = starts_with(line, "    problem") || starts_with(line, "    found") ||
                      starts_with(line, "    cause");
        if ((failures != 1 || (!verdict && !detail)) && (failures || !starts_with(line, "lockstep: ")))
            continue;
        size_t used = strlen(status->message);
        const char *text = detail ? line + strlen("    problem  ") : line;
        snprintf(status->message + used, sizeof status->message - used, "%s%.*s", used ? "; " : "",
                 (int)strcspn(text, "\n"), text);
    }
}

static int start(const char *const *words, int output, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    int error = posix_spawnp(child, words[0], &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

lks_status lks_check(const char *target, const char *const *words, FILE *log)
{
    char path[PATH_MAX];
    const char *all[MOST_WORDS + 4] = {find_program(path), "check", target};
    int count = 0, ends[2], ended = -1;
    for (; words && words[count] && count < MOST_WORDS; count++)
        all[3 + count] = words[count];
    if (!target || (words && words[count]))
        return bad_input("lks_check takes a target, and at most %d words", MOST_WORDS);
    if (pipe2(ends, O_CLOEXEC) != 0)
        return failure(LKS_ERROR_UNAVAILABLE, "can't make a pipe: %s", strerror(errno));
    pid_t child = 0;
    int error = start(all, ends[1], &child);
    close(ends[1]);
    lks_status status = success();
    FILE *output = fdopen(ends[0], "r");
    if (output)
        read_output(output, log, &status);
    if (output ? fclose(output) : close(ends[0]))
        error = error ? error : errno;
    while (child && waitpid(child, &ended, 0) < 0 && errno == EINTR)
        continue;
    if (error || !WIFEXITED(ended) || WEXITSTATUS(ended) > 3)
        return failure(LKS_ERROR_UNAVAILABLE, "%.300s did not run to its end%s%s", all[0], error ? ": " : "",
                       error ? strerror(error) : "");
    static const lks_code codes[] = {LKS_OK, LKS_ERROR_FAILED, LKS_ERROR_ARGUMENT, LKS_ERROR_UNAVAILABLE};
    return WEXITSTATUS(ended) ? with_code(codes[WEXITSTATUS(ended)], status) : success();
}
