/* Opening a file or a pipe for reading. */
#include "compare/files/codec.h"

#include "common/output_file.h"
#include "common/paths.h"
#include "compare/files/folder.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

lks_status duplicate_file(FILE *file, FILE **copy)
{
    int descriptor = fcntl(fileno(file), F_DUPFD_CLOEXEC, 0);
    if (descriptor < 0)
        return file_failure("keep", "it open");
    *copy = must_have(fdopen(descriptor, "rb"));
    return success();
}

lks_status temporary_file(FILE **file)
{
    const char *folder = getenv("TMPDIR");
    char *path = text_of("%s/lockstep-XXXXXX", folder && *folder ? folder : "/tmp");
    int descriptor = mkostemp(path, O_CLOEXEC);
    lks_status status = descriptor < 0 ? file_failure("make the temporary file", path) : success();
    if (descriptor >= 0) {
        unlink(path);
        *file = must_have(fdopen(descriptor, "w+b"));
    }
    free(path);
    return status;
}

lks_status spool(FILE *pipe, const signature *start, FILE **copy, int64_t *length)
{
    char part[1 << 16];
    TRY(temporary_file(copy));
    fwrite(start->bytes, 1, start->length, *copy);
    while (!feof(pipe) && !ferror(pipe) && !ferror(*copy))
        fwrite(part, 1, fread(part, 1, sizeof part, pipe), *copy);
    *length = ftello(*copy);
    if (!ferror(pipe) && !ferror(*copy) && fseeko(*copy, 0, SEEK_SET) == 0)
        return success();
    lks_status status = file_failure("copy", "it to a temporary file");
    fclose(*copy);
    *copy = NULL;
    return status;
}

static lks_status decode(const codec *reader, FILE *file, int64_t length, const char *columns,
                         array_source *source)
{
    if (reader->open)
        return reader->open(file, length, source);
    array a = {0};
    lks_status status =
        reader->read ? reader->read(file, length, &a) : reader->read_columns(file, length, columns, &a);
    if (!status.code)
        return source_of_array(&a, source);
    array_free(&a);
    return status;
}

static lks_status open_pipe(const char *path, FILE *pipe, const char *columns, array_source *source)
{
    const codec *reader = NULL;
    signature start = {0};
    FILE *copy = NULL;
    int64_t length = 0;
    setvbuf(pipe, NULL, _IONBF, 0);
    start.length = fread(start.bytes, 1, sizeof start.bytes, pipe);
    if (!start.length)
        return bad_input(
            "the pipe is empty, or has been read already: only lockstep run reads an input just once");
    TRY(choose_reader(path, &start, &reader));
    if (reader == &npy_codec)
        return open_npy_pipe(pipe, &start, source);
    TRY(spool(pipe, &start, &copy, &length));
    lks_status status = decode(reader, copy, length, columns, source);
    fclose(copy);
    return status;
}

static lks_status open_any(const char *path, FILE *file, bool pipes, const char *columns,
                           array_source *source)
{
    const codec *reader = NULL;
    signature start = {0};
    struct stat facts = {0};
    fstat(fileno(file), &facts);
    if (pipes && (S_ISFIFO(facts.st_mode) || S_ISSOCK(facts.st_mode)))
        return open_pipe(path, file, columns, source);
    if (!S_ISREG(facts.st_mode))
        return bad_input("it is not a regular file");
    ssize_t got = pread(fileno(file), start.bytes, sizeof start.bytes, 0);
    if (got < 0)
        return file_failure("read", "it");
    start.length = got;
    TRY(choose_reader(path, &start, &reader));
    return decode(reader, file, facts.st_size, columns, source);
}

lks_status open_file(const char *path, bool pipes, const char *columns, array_source *source)
{
    *source = (array_source){0};
    /* A pipe that will be refused must not first be waited for. */
    int descriptor = open_input(path, pipes ? 0 : O_NONBLOCK);
    if (descriptor < 0)
        return file_failure("read", path);
    FILE *file = must_have(fdopen(descriptor, "rb"));
    lks_status status = open_any(path, file, pipes, columns, source);
    fclose(file);
    if (!status.code)
        source_name(source, path);
    return about_file(path, status);
}

static lks_status open_path(const char *path, bool pipes, const char *columns, array_source *source)
{
    return names_several_files(path) ? open_folder(path, source) : open_file(path, pipes, columns, source);
}

lks_status source_open(const char *path, array_source *source)
{
    return open_path(path, true, NULL, source);
}

lks_status source_open_columns(const char *path, const char *columns, array_source *source)
{
    return open_path(path, true, columns, source);
}

lks_status array_open(const char *path, array *a)
{
    array_source source;
    *a = (array){0};
    TRY(open_path(path, false, NULL, &source));
    return source_take(&source, a);
}

lks_status array_load(const char *path, array *a)
{
    array_source source;
    *a = (array){0};
    TRY(open_path(path, false, NULL, &source));
    return source_load(&source, a);
}
