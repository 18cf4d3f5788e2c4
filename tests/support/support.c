#include "tests/support/support.h"

#include "common/device.h"
#include "common/system.h"

#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static json_t *kept_records;
static void **kept;
static size_t kept_count;
static char *folder;

void assert_has(const char *text, const char *words)
{
    cr_assert(strstr(text, words), "'%s' is not in:\n%.6000s", words, text);
}

void assert_lacks(const char *text, const char *words)
{
    cr_assert(!strstr(text, words), "'%s' is in:\n%.6000s", words, text);
}

void need_gpu(void)
{
    gpu_facts facts;
    lks_status status = describe_gpu(&facts);
    cr_assert(!status.code || !getenv("LOCKSTEP_REQUIRE_GPU"), "%s", status.message);
    if (status.code)
        cr_skip_test("%s", status.message);
}

void need_command(const char *command)
{
    if (!until_the_end(find_on_path(command)))
        cr_skip_test("%s is not installed", command);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

__attribute__((destructor)) static void clean_up(void)
{
    if (folder)
        nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    while (kept_count)
        free(kept[--kept_count]);
    free(kept);
    json_decref(kept_records);
}

void *until_the_end(void *allocation)
{
    kept = must_have(realloc(kept, (kept_count + 1) * sizeof *kept));
    return kept[kept_count++] = allocation;
}

const char *scratch_path(const char *name)
{
    if (!folder) {
        const char *temporary = getenv("TMPDIR");
        folder = mkdtemp(until_the_end(text_of("%s/lockstep-test-XXXXXX", temporary ? temporary : "/tmp")));
    }
    cr_assert(folder);
    return until_the_end(text_of("%s/%s", folder, name));
}

const char *write_scratch(const char *name, const char *text)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "we");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0, "can't write %s", path);
    return path;
}

static const char *read_stream(FILE *stream)
{
    char *text = text_of("%s", ""), part[1 << 16];
    for (size_t got; (got = fread(part, 1, sizeof part, stream)) > 0;)
        text_add(&text, "%.*s", (int)got, part);
    return until_the_end(text);
}

const char *read_whole(const char *path)
{
    FILE *file = fopen(path, "re");
    cr_assert(file, "can't read %s", path);
    const char *text = read_stream(file);
    fclose(file);
    return text;
}

json_t *read_records(const char *path, const char *type)
{
    json_t *records = json_array();
    kept_records = kept_records ? kept_records : json_array();
    json_array_append_new(kept_records, records);
    for (const char *line = read_whole(path); *line; line += *line == '\n') {
        size_t length = strcspn(line, "\n");
        json_t *record = json_loadb(line, length, 0, NULL);
        cr_assert(record, "not JSON: %.*s", (int)length, line);
        if (text_is(json_string_value(json_object_get(record, "type")), type))
            json_array_append(records, record);
        json_decref(record);
        line += length;
    }
    return records;
}

/* Compiled plug-ins are kept beside the program, so that the tests share them and leave the user's cache
 * alone. */
__attribute__((format(printf, 1, 0))) static outcome run_shell(const char *format, va_list arguments)
{
    char *command = NULL;
    cr_assert(vasprintf(&command, format, arguments) >= 0);
    until_the_end(command);
    setenv("SCRATCH", scratch_path("."), 1);
    setenv("BUILD", until_the_end(find_beside_program(".")), 1);
    const char *script = until_the_end(
        text_of("exec 2>&1 </dev/null; export PATH=\"$BUILD:$PATH\" LOCKSTEP_CACHE=\"$BUILD/test-cache\"\n%s",
                command));
    FILE *stream = popen(script, "re"); /* NOLINT(cert-env33-c): the tests type commands as a user does */
    cr_assert(stream);
    const char *output = read_stream(stream);
    int status = pclose(stream);
    return (outcome){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), output};
}

outcome shell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    outcome result = run_shell(format, arguments);
    va_end(arguments);
    return result;
}

const char *shell_exits(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    outcome result = run_shell(format, arguments);
    va_end(arguments);
    cr_assert(result.status == status, "'%s' exited with %d, not %d:\n%.6000s", format, result.status, status,
              result.output);
    return result.output;
}
