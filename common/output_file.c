#include "common/output_file.h"

#include "common/paths.h"
#include "common/random.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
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

static void drop_temporary(output_file *file)
{
    char *temporary = text_copy(file->temporary);
    forget_temporary(file); /* first, since the name may be another writer's once it is free */
    if (temporary)
        unlink(temporary);
    free(temporary);
}

lks_status file_failure(const char *doing, const char *path)
{
    bool machine = errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == ENOMEM || errno == EIO ||
                   errno == EPIPE || errno == EMFILE;
    return failure(machine ? LKS_ERROR_UNAVAILABLE : LKS_ERROR_ARGUMENT, "can't %s %.400s: %s", doing, path,
                   strerror(errno));
}

/* A stream keeps no errno, so an earlier failure is provoked again. */
lks_status flush_stream(FILE *stream, const char *name)
{
    bool failed = ferror(stream);
    if (failed)
        fputc('\n', stream);
    if (fflush(stream) != 0)
        return file_failure("write", name);
    return failed ? failure(LKS_ERROR_UNAVAILABLE, "can't write all of %.400s", name) : success();
}

bool copy_stream(FILE *from, FILE *to)
{
    char part[1 << 16];
    while (!feof(from) && !ferror(from) && !ferror(to))
        fwrite(part, 1, fread(part, 1, sizeof part, from), to);
    return !ferror(from) && !ferror(to) && fflush(to) == 0;
}

/* ---- One writer to a file ---- */

/* These locks end with their process, reach other machines over NFS, and are not the kind that HDF5 takes.
 * False only if another holds it: where a file system has no locks, work goes on without. */
static bool take_lock(int descriptor)
{
    return fcntl(descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0 ||
           (errno != EAGAIN && errno != EACCES);
}

static bool is_locked(const char *path)
{
    struct flock lock = {.l_type = F_WRLCK};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool locked = fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type == F_WRLCK;
    close(descriptor);
    return locked;
}

static lks_status in_use(const output_file *file)
{
    return bad_input("%.400s is already being written, by another command or as another output", file->path);
}

static bool are_one(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Makes the stream one on that file, locked. */
static lks_status switch_to(output_file *file, const char *path, int flags)
{
    int descriptor = open(path, O_RDWR | O_CLOEXEC | flags, 0600);
    if (descriptor < 0)
        return file_failure("write", file->path);
    if (!take_lock(descriptor)) {
        close(descriptor);
        return in_use(file);
    }
    file->stream = must_have(fdopen(descriptor, "r+b"));
    return success();
}

/* Its name follows from the target's, so two writers meet there, and one that was killed leaves a file that
 * the next removes. */
static lks_status open_temporary(output_file *file, const char *temporary)
{
    for (;;) {
        struct stat held, named;
        bool left_over = lstat(temporary, &named) == 0;
        lks_status status = switch_to(file, temporary, left_over ? O_NOFOLLOW : O_CREAT | O_EXCL);
        if (status.code && errno == (left_over ? ENOENT : EEXIST))
            continue; /* another writer has just come or gone */
        TRY(status);
        bool own = fstat(fileno(file->stream), &held) == 0 && lstat(temporary, &named) == 0 &&
                   are_one(&held, &named);
        if (own && !left_over)
            return success();
        status = own && unlink(temporary) != 0 ? file_failure("remove", temporary) : success();
        fclose(file->stream);
        file->stream = NULL;
        TRY(status);
    }
}

/* ---- Opening ---- */

static lks_status open_beside_target(output_file *file, const struct stat *earlier)
{
    file->target = link_target(file->path);
    if (earlier && access(file->target, W_OK) != 0)
        return file_failure("write", file->path);
    const char *name = basename(file->target);
    char *temporary = text_of("%.*s.lockstep-%016" PRIx64, (int)(name - file->target), file->target,
                              random_mix_text(getuid(), name));
    lks_status status = open_temporary(file, temporary);
    if (status.code) {
        free(temporary);
        return status;
    }
    file->temporary = temporary;
    replace_unfinished(NULL, temporary);
    mode_t mask = umask(0);
    umask(mask);
    fchmod(fileno(file->stream), earlier ? earlier->st_mode & 0777 : 0666 & ~mask);
    return is_locked(file->target) ? in_use(file) : success();
}

/* A stream on that file that the caller gave this process to write to, as `>>` does; or NULL. */
static FILE *inherited_stream(const struct stat *file)
{
    DIR *descriptors = opendir("/proc/self/fd");
    int copy = -1;
    for (struct dirent *entry; descriptors && copy < 0 && (entry = readdir(descriptors));) {
        int descriptor = *entry->d_name == '.' ? -1 : (int)strtol(entry->d_name, NULL, 10);
        struct stat facts;
        if (descriptor >= 0 && fstat(descriptor, &facts) == 0 && are_one(&facts, file) &&
            !(fcntl(descriptor, F_GETFD) & FD_CLOEXEC) &&
            (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY)
            copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    }
    if (descriptors)
        closedir(descriptors);
    return copy < 0 ? NULL : fdopen(copy, "wb");
}

static lks_status open_stream(output_file *file, const char *full)
{
    struct stat earlier;
    if (stat(full, &earlier) != 0)
        return errno == ENOENT ? open_beside_target(file, NULL) : file_failure("write", file->path);
    FILE *inherited = inherited_stream(&earlier);
    if (S_ISREG(earlier.st_mode) && !inherited)
        return open_beside_target(file, &earlier);
    file->inherited = S_ISREG(earlier.st_mode) ? inherited : NULL;
    /* Some formats go back to their header, which a stream that appends can't. */
    file->stream = file->inherited ? tmpfile() : inherited ? inherited : fopen(full, "wbe");
    return file->stream ? success() : file_failure("write", file->path);
}

lks_status check_not_input(const char *path)
{
    const char *input = noted_as_input(path);
    return !input ? success()
           : text_is(input, path)
               ? bad_input("%.400s is one of this command's inputs, and would be overwritten", path)
               : bad_input("%.200s is the input %.200s, which would be overwritten", path, input);
}

lks_status output_open(output_file *file, const char *path)
{
    *file = (output_file){0};
    if (!*path)
        return bad_input("an output file's name is empty");
    TRY(check_not_input(path));
    file->path = text_copy(path);
    char *full = anchored(path);
    lks_status status = open_stream(file, full);
    free(full);
    return status.code ? output_close(file, status) : status;
}

lks_status output_reclaim(output_file *file)
{
    FILE *unlinked = file->stream;
    TRY(switch_to(file, file->temporary, O_NOFOLLOW));
    fclose(unlinked);
    return success();
}

/* ---- Publishing ---- */

static lks_status cut_at(output_file *file, int64_t length)
{
    return ftruncate(fileno(file->stream), length) == 0 && fseeko(file->stream, length, SEEK_SET) == 0
               ? success()
               : file_failure("write", file->path);
}

lks_status output_continue(output_file *file, int64_t kept)
{
    FILE *temporary = file->stream;
    TRY(switch_to(file, file->target, 0));
    drop_temporary(file);
    fclose(temporary);
    return cut_at(file, kept);
}

/* Closes what it copies. */
static lks_status copy_in(output_file *file, FILE *written)
{
    bool copied = fseeko(written, 0, SEEK_SET) == 0 && copy_stream(written, file->stream);
    lks_status status = copied ? success() : file_failure("write", file->path);
    drop_temporary(file);
    fclose(written);
    return status;
}

/* The room is taken first, so that a full disk leaves the earlier contents whole. */
static lks_status overwrite_in_place(output_file *file)
{
    FILE *written = file->stream;
    struct stat facts = {0};
    fstat(fileno(written), &facts);
    TRY(switch_to(file, file->target, 0));
    if (fallocate(fileno(file->stream), FALLOC_FL_KEEP_SIZE, 0, facts.st_size) != 0 &&
        (errno == ENOSPC || errno == EDQUOT)) {
        lks_status full = file_failure("write", file->path);
        drop_temporary(file);
        fclose(written);
        return full;
    }
    TRY(copy_in(file, written));
    return cut_at(file, facts.st_size);
}

lks_status output_publish(output_file *file)
{
    TRY(flush_stream(file->stream, file->path));
    if (file->temporary || file->inherited)
        TRY(check_not_input(file->path)); /* it may have been read since it was opened */
    if (file->inherited) {
        FILE *written = file->stream;
        file->stream = file->inherited;
        file->inherited = NULL;
        fflush(stdout);
        return copy_in(file, written);
    }
    if (!file->temporary)
        return success();
    /* Renaming would part a file from its other names, and can't replace one that a container has mounted. */
    struct stat earlier;
    if (stat(file->target, &earlier) == 0 && earlier.st_nlink > 1)
        return overwrite_in_place(file);
    if (rename(file->temporary, file->target) != 0)
        return errno == EBUSY ? overwrite_in_place(file) : file_failure("write", file->path);
    forget_temporary(file);
    return success();
}

lks_status output_close(output_file *file, lks_status written)
{
    if (!written.code && file->stream)
        written = output_publish(file);
    drop_temporary(file);
    if (file->stream && fclose(file->stream) != 0 && !written.code)
        written = file_failure("write", file->path);
    if (file->inherited)
        fclose(file->inherited);
    free(file->path);
    free(file->target);
    *file = (output_file){0};
    return written;
}

lks_status output_check(const char *path)
{
    struct stat earlier;
    char *full = anchored(path);
    bool is_pipe = stat(full, &earlier) == 0 && S_ISFIFO(earlier.st_mode);
    free(full);
    if (is_pipe)
        return success(); /* opening it would hand its reader an empty file */
    output_file file;
    TRY(output_open(&file, path));
    output_close(&file, bad_input("only a trial"));
    return success();
}

/* ---- Folders ---- */

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    remove(path);
    return 0;
}

void remove_folder(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

lks_status make_directories(const char *path)
{
    char *partial = anchored(path);
    text_add(&partial, "/");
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
