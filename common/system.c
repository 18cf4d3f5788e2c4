#include "common/system.h"

#include "common/text.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

int64_t clock_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

double clock_seconds(void)
{
    return (double)clock_nanoseconds() * 1e-9;
}

int usable_cores(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                               : (int)sysconf(_SC_NPROCESSORS_ONLN);
}

char *system_file_field(const char *path, const char *key)
{
    FILE *file = fopen(path, "re");
    char *line = NULL, *value = NULL;
    size_t capacity = 0, length = strlen(key);
    while (file && !value && getline(&line, &capacity, file) >= 0)
        if (strncmp(line, key, length) == 0) {
            const char *rest = line + length + strspn(line + length, ": \t");
            value = text_of("%.*s", (int)strcspn(rest, "\n"), rest);
        }
    free(line);
    if (file)
        fclose(file);
    return value;
}

static char *if_present(char *path, int access_mode)
{
    char *resolved = access(path, access_mode) == 0 ? realpath(path, NULL) : NULL;
    free(path);
    return resolved;
}

char *find_beside_program(const char *relative)
{
    char *folder = must_have(realpath("/proc/self/exe", NULL));
    *strrchr(folder, '/') = '\0';
    char *found = if_present(text_of("%s/%s", folder, relative), F_OK);
    if (!found)
        found = if_present(text_of("%s/../%s", folder, relative), F_OK);
    free(folder);
    return found;
}

/* Links are kept as they are, since a compiler wrapper goes by the name that it was called by. */
char *find_on_path(const char *command)
{
    if (strchr(command, '/'))
        return access(command, X_OK) == 0 ? text_of("%s", command) : NULL;
    for (const char *at = getenv("PATH"); at && *at; at += *at == ':') {
        int length = (int)strcspn(at, ":");
        char *path = text_of("%.*s/%s", length, at, command);
        if (length && access(path, X_OK) == 0)
            return path;
        free(path);
        at += length;
    }
    return NULL;
}
