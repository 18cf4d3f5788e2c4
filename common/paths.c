#include "common/paths.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 }; /* as in Linux */

static const char shared_output_variable[] = "LOCKSTEP_SHARED_OUTPUT";

static int first_folder = -1;
static int callers_streams[] = {[STDIN_FILENO] = -1, [STDOUT_FILENO] = -1};

void anchor_paths(void)
{
    const char *shared = getenv(shared_output_variable);
    first_folder = open(".", O_PATH | O_CLOEXEC);
    callers_streams[STDIN_FILENO] = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    callers_streams[STDOUT_FILENO] = shared ? (int)strtol(shared, NULL, 10) : -1;
    /* An empty pipe, unlike /dev/null, is a file that only a path to standard input leads to. */
    int empty[2];
    if (pipe(empty) != 0)
        return;
    dup2(empty[0], STDIN_FILENO);
    close(empty[0]);
    close(empty[1]);
}

int enter_first_folder(void)
{
    int from = open(".", O_PATH | O_CLOEXEC);
    if (fchdir(first_folder) == 0)
        return from;
    close(from);
    return -1;
}

void leave_first_folder(int from)
{
    if (from >= 0 && fchdir(from) == 0)
        close(from);
}

static bool leads_to(const char *path, int stream)
{
    struct stat file, open_file;
    return stat(path, &file) == 0 && fstat(stream, &open_file) == 0 && file.st_dev == open_file.st_dev &&
           file.st_ino == open_file.st_ino;
}

void share_standard_output(const char *path)
{
    if (!getenv(shared_output_variable) && leads_to(path, STDOUT_FILENO))
        setenv(shared_output_variable, exact_figure(dup(STDOUT_FILENO)).text, 1);
}

char *anchored(const char *path)
{
    char *full = first_folder < 0 || !*path || *path == '/'
                     ? text_of("%s", path)
                     : text_of("/proc/self/fd/%d/%s", first_folder, path);
    for (int stream = STDIN_FILENO; stream <= STDOUT_FILENO; stream++)
        if (callers_streams[stream] >= 0 && leads_to(full, stream))
            text_replace(&full, "/proc/self/fd/%d", callers_streams[stream]);
    return full;
}

char *link_target(const char *path)
{
    char *at = anchored(path), next[PATH_MAX];
    ssize_t length = 0;
    for (int links = 0; links < MOST_LINKS && (length = readlink(at, next, sizeof next)) > 0; links++)
        text_replace(&at, "%.*s%.*s", *next == '/' ? 0 : (int)(basename(at) - at), at, (int)length, next);
    return at;
}

/* A new string that only paths to this file share; NULL for what is not a regular file, nor could be one. */
static char *identity_of(const char *path)
{
    struct stat facts;
    char *full = anchored(path), *identity = NULL;
    if (stat(full, &facts) != 0) {
        char *target = link_target(path),
             *folder = text_of("%.*s.", (int)(basename(target) - target), target);
        if (stat(folder, &facts) == 0)
            identity =
                text_of("%ju %ju %s", (uintmax_t)facts.st_dev, (uintmax_t)facts.st_ino, basename(target));
        free(folder);
        free(target);
    } else if (S_ISREG(facts.st_mode)) {
        struct statx birth = {0}; /* a deleted file's inode is soon used again */
        statx(AT_FDCWD, full, 0, STATX_BTIME, &birth);
        identity = text_of("%ju %ju %jd.%u", (uintmax_t)facts.st_dev, (uintmax_t)facts.st_ino,
                           (intmax_t)birth.stx_btime.tv_sec, birth.stx_btime.tv_nsec);
    }
    free(full);
    return identity;
}

bool same_file(const char *a, const char *b)
{
    char *first = identity_of(a), *second = identity_of(b);
    bool same = text_is(first, second);
    free(first);
    free(second);
    return same;
}

static struct {
    pthread_mutex_t lock; /* a run reads and writes on threads of their own */
    text_set identities;
    text_list paths; /* as `identities` numbers them */
} inputs = {.lock = PTHREAD_MUTEX_INITIALIZER};

void note_input(const char *path)
{
    char *full = anchored(path), *identity = access(full, F_OK) == 0 ? identity_of(path) : NULL;
    pthread_mutex_lock(&inputs.lock);
    if (identity && set_add_new(&inputs.identities, identity))
        texts_add(&inputs.paths, path);
    pthread_mutex_unlock(&inputs.lock);
    free(identity);
    free(full);
}

int open_input(const char *path, int flags)
{
    note_input(path);
    char *full = anchored(path);
    int descriptor = open(full, O_RDONLY | O_CLOEXEC | flags);
    free(full);
    return descriptor;
}

const char *noted_as_input(const char *path)
{
    char *identity = identity_of(path);
    pthread_mutex_lock(&inputs.lock);
    int number = identity ? set_find(&inputs.identities, identity) : -1;
    const char *noted = number < 0 ? NULL : inputs.paths.at[number];
    pthread_mutex_unlock(&inputs.lock);
    free(identity);
    return noted;
}

text_list noted_inputs(int first)
{
    text_list paths = {0};
    pthread_mutex_lock(&inputs.lock);
    for (int i = first; i < inputs.paths.count; i++)
        texts_add(&paths, inputs.paths.at[i]);
    pthread_mutex_unlock(&inputs.lock);
    return paths;
}

int count_noted_inputs(void)
{
    pthread_mutex_lock(&inputs.lock);
    int count = inputs.paths.count;
    pthread_mutex_unlock(&inputs.lock);
    return count;
}
