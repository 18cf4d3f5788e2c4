/* Finds the command, or prints the help. */
#include "compare/program/cli/command.h"

#include "common/paths.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

extern const command *const first_command[] __asm__("__start_commands") __attribute__((weak));
extern const command *const commands_end[] __asm__("__stop_commands") __attribute__((weak));

enum { LAST_PLACE = 20 };

static void print_commands(FILE *out)
{
    fputs("Lockstep tells you whether a port is right, whether it is really faster, and where the time "
          "goes.\n\n",
          out);
    for (int place = 0; place <= LAST_PLACE; place++)
        for (const command *const *c = first_command; c != commands_end; c++)
            if ((*c)->place == place)
                fprintf(out, "  lockstep %-8s%-30s%s\n", (*c)->name, (*c)->usage, (*c)->summary);
    fputs("\nTARGET is a case, case/variant (globs allowed), or a plug-in: a .py, .c, .cu or .so file.\n"
          "NAME is a parameter, or a buffer whose value is a file.\n"
          "VALUES is a,b,c or lo..hi (doubling) or lo..hi:step; m=n=256..8192 ties sizes together.\n"
          "Exit status: 0 all is well; 1 wrong, crashed, hung or regressed; 2 bad usage or input;\n"
          "3 this machine can't do it. lockstep COMMAND --help lists a command's options.\n",
          out);
}

static int print_help(const command *c)
{
    printf("lockstep %s %s\n  %s\n\n", c->name, c->usage, c->summary);
    for (size_t list = 0; list < COUNT_OF(c->options); list++)
        for (const option *o = c->options[list]; o && o->name; o++) {
            char *shown = text_of("%s %s", o->name, o->value ? o->value : "");
            printf("  %-22s%s\n", shown, o->help);
            free(shown);
        }
    return EXIT_WELL;
}

static bool asks_for_help(const char *word)
{
    return text_is(word, "--help") || text_is(word, "-h");
}

/* Is the name itself that of the file which `>` has opened? /dev/stdout, a link, asks for both there. */
static bool is_overwritten_by_shell(const char *path)
{
    struct stat facts;
    return !(fcntl(STDOUT_FILENO, F_GETFL) & O_APPEND) && lstat(path, &facts) == 0 &&
           S_ISREG(facts.st_mode) && same_file(path, "/dev/stdout");
}

/* Before any work is done. A file that is read, though no word names it, is guarded when an output is opened.
 */
static lks_status check_files_differ(const command *c, const arguments *a)
{
    text_list files = {0};
    lks_status status = success();
    for (int i = 0; i < a->count; i++) {
        const char *equals = strchr(a->words[i], '='), *value = equals ? equals + 1 : a->words[i];
        if (!strpbrk(value, "./")) /* a case, or a parameter's word such as f32 */
            continue;
        texts_add(&files, value);
        if (equals ? is_overwritten_by_shell(value) : same_file(value, "/dev/stdout"))
            status = bad_input("%.300s is also where standard output goes", value);
    }
    for (size_t list = 0; list < COUNT_OF(c->options); list++)
        for (const option *o = c->options[list]; o && o->name; o++) {
            const char *path = text_is(o->value, "FILE") ? option_text(a, o->name) : NULL;
            if (!path)
                continue;
            EACH (other, files)
                if (same_file(path, *other))
                    status = bad_input("%s %.200s would overwrite %.200s, which this command also uses",
                                       o->name, path, *other);
            if (is_overwritten_by_shell(path))
                status = bad_input("%s %.300s is also where standard output goes", o->name, path);
            texts_add(&files, path);
        }
    texts_free(&files);
    return status;
}

static int run_command(const command *c, char **words)
{
    for (char **word = words; *word && !text_is(*word, "--"); word++)
        if (asks_for_help(*word))
            return print_help(c);
    arguments a;
    lks_status status = parse_arguments(c, words, &a);
    status = status.code ? status : check_files_differ(c, &a);
    int code = status.code ? exit_status_of(status) : c->run(&a);
    arguments_free(&a);
    return code;
}

int run_words(int argc, char **argv)
{
    bool help = argc > 1 && (asks_for_help(argv[1]) || text_is(argv[1], "help"));
    if (argc == 1 || (help && argc == 2)) {
        print_commands(help ? stdout : stderr);
        return help ? EXIT_WELL : EXIT_USAGE;
    }
    if (text_is(argv[1], "--version")) {
        puts("lockstep " LKS_VERSION);
        return EXIT_WELL;
    }
    for (const command *const *c = first_command; c != commands_end; c++)
        if (text_is((*c)->name, argv[1 + help]))
            return help ? print_help(*c) : run_command(*c, argv + 2);
    return exit_status_of(bad_input("there is no command '%.100s'; see lockstep --help", argv[1 + help]));
}
