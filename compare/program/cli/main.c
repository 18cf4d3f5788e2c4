/* Finds the command, or prints the help. */
#include "compare/program/cli/command.h"

#include <signal.h>
#include <stdlib.h>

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
    fputs("\nTARGET is a case, case/variant (globs allowed), or a plug-in: a .c, .cu or .so file.\n"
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

static int run_command(const command *c, char **words)
{
    for (char **word = words; *word && !text_is(*word, "--"); word++)
        if (asks_for_help(*word))
            return print_help(c);
    arguments a;
    lks_status status = parse_arguments(c, words, &a);
    int code = status.code ? exit_status_of(status) : c->run(&a);
    arguments_free(&a);
    return code;
}

int main(int argc, char **argv)
{
    signal(SIGXFSZ, SIG_IGN); /* a file that grows too large is an error to report */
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
