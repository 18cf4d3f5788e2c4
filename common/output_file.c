#include "common/output_file.h"

#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The temporaries that exist, for a signal handler to remove. */
static char *volatile unfinished[64];

static void replace_unfinished(char *old, char *new)
{
    for (size_t i = 0; i < COUNT_OF(unfinished) && old != new; i++)
        if (__sync_bool_compare_and_swap(&unfinished[i], old, new))
            return;
}

void output_abandon_all(void)
{
    for (size_t i = 0; i < COUNT_OF(unfinished); i++)
        if (unfinished[i])
            unlink(unfinished[i]);
}

static void forget_temporary(output_file *file)
{
    replace_unfinished(file->temporary, NULL);
    free(file->temporary);
    file->temporary = NULL;
}

lks_status file_failure(const char *doing, const char *path)
{
    bool full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == ENOMEM;
    return failure(full ? LKS_ERROR_UNAVAILABLE : LKS_ERROR_ARGUMENT, "can't %s %.400s: %s", doing, path,
                   strerror(errno));
}

static FILE *open_temporary(output_file *file, const struct stat *earlier)
{
    if (earlier && access(file->path, W_OK) != 0)
        return NULL;
    const char *slash = strrchr(file->path, '/');
    char *temporary = text_of("%.*s.lockstep-XXXXXX", slash ? (int)(slash + 1 - file->path) : 0, file->path);
    int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0) {
        free(temporary);
        return NULL;
    }
    file->temporary = temporary;
    replace_unfinished(NULL, temporary);
    mode_t mask = umask(0);
    umask(mask);
    fchmod(descriptor, earlier ? earlier->st_mode & 0777 : 0666 & ~mask);
    return fdopen(descriptor, "w+b");
}

lks_status output_open(output_file *file, const char *path)
{
    *file = (output_file){0};
    if (!*path)
        return bad_input("an output file's name is empty");
    struct stat earlier;
    bool exists = stat(path, &earlier) == 0, regular = exists && S_ISREG(earlier.st_mode);
    char *target = regular ? realpath(path, NULL) : NULL; /* write through a symbolic link, not over it */
    file->path = target ? target : text_of("%s", path);
    file->stream = exists && !regular ? fopen(path, "wbe") : open_temporary(file, regular ? &earlier : NULL);
    return file->stream ? success() : output_close(file, file_failure("write", path));
}

lks_status output_publish(output_file *file)
{
    if (fflush(file->stream) != 0 || ferror(file->stream) ||
        (file->temporary && rename(file->temporary, file->path) != 0))
        return file_failure("write", file->path);
    forget_temporary(file);
    return success();
}

lks_status output_close(output_file *file, lks_status written)
{
    if (!written.code && file->stream)
        written = output_publish(file);
    if (file->stream && fclose(file->stream) != 0 && !written.code)
        written = file_failure("write", file->path);
    if (file->temporary)
        unlink(file->temporary);
    forget_temporary(file);
    free(file->path);
    *file = (output_file){0};
    return written;
}

lks_status output_check(const char *path)
{
    struct stat earlier;
    if (stat(path, &earlier) == 0 && S_ISFIFO(earlier.st_mode))
        return success(); /* opening it would hand its reader an empty file */
    output_file file;
    TRY(output_open(&file, path));
    output_close(&file, bad_input("only a trial"));
    return success();
}

lks_status make_directories(const char *path)
{
    char *partial = text_of("%s/", path);
    for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        bool made = mkdir(partial, 0777) == 0 || errno == EEXIST;
        *slash = '/';
        if (!made)
            break;
    }
    int reason = errno;
    bool usable = *path && access(partial, W_OK) == 0;
    free(partial);
    errno = reason && reason != EEXIST ? reason : errno;
    return usable ? success() : file_failure("make the folder", path);
}
