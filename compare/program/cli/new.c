#include "common/embed.h"
#include "common/output_file.h"
#include "compare/program/cli/settings.h"
#include "compare/program/workers/progress.h"

#include <stdlib.h>
#include <string.h>

EMBED(starting_plugin, "compare/program/cli/templates/start.txt");

static bool skip_over(const char **at, const char *mark)
{
    bool there = strncmp(*at, mark, strlen(mark)) == 0;
    *at += there ? strlen(mark) : 0;
    return there;
}

/* A line that starts with @CUDA@ or @HOST@ belongs to that kind of plug-in alone. */
static void fill_template(FILE *out, const char *name, bool cuda)
{
    for (const char *at = starting_plugin; *at;)
        if (skip_over(&at, cuda ? "@HOST@" : "@CUDA@"))
            at = strchr(at, '\n') + 1;
        else if (skip_over(&at, "@NAME@"))
            fputs(name, out);
        else if (skip_over(&at, "@FILE@"))
            fprintf(out, "%s.%s", name, cuda ? "cu" : "c");
        else if (!skip_over(&at, cuda ? "@CUDA@" : "@HOST@"))
            fputc(*at++, out);
}

static lks_status write_plugin(const char *path)
{
    const char *base = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    int length = (int)(strrchr(base, '.') - base);
    if (!length)
        return bad_input("'%.300s' is no name for a plug-in", path);
    FILE *file = fopen(path, "wxe"); /* never over an earlier file */
    if (!file)
        return file_failure("write", path);
    char *name = text_make_file_name(text_of("%.*s", LESSER(length, 80), base)),
         *next = text_of("lockstep check");
    fill_template(file, name, text_ends_with(path, ".cu"));
    lks_status status = fclose(file) == 0 ? success() : file_failure("write", path);
    text_add_word(&next, path);
    if (status.code)
        remove(path);
    else
        printf("wrote %s; now: %s\n", path, next);
    free(name);
    free(next);
    return status;
}

/* With no ending given, the start is one that works here: CUDA where there is a GPU, and C elsewhere. */
static int run(const arguments *a)
{
    if (a->count != 1)
        return exit_status_of(bad_input("new takes one name: lockstep new NAME, NAME.c or NAME.cu"));
    const char *name = a->words[0];
    if (text_ends_with(name, ".c") || text_ends_with(name, ".cu"))
        return exit_status_of(write_plugin(name));
    session s = {0};
    lks_status status = session_describe_machine(&s);
    char *path = text_of("%s.%s", name, s.machine.no_gpu ? "c" : "cu");
    if (!status.code && s.machine.no_gpu)
        print_note(
            "there is no GPU here, so this is a host plug-in; a name that ends in .cu gives a CUDA one");
    status = status.code ? status : write_plugin(path);
    free(path);
    return session_close(&s, status);
}

static const command new_command = {11, "new", "NAME[.c|.cu]", "write a plug-in to start from", {NULL}, run};
COMMAND(new_command);
