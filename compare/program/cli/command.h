/* What a command is. Each has a file of its own in this folder. */
#ifndef COMPARE_PROGRAM_CLI_COMMAND_H
#define COMPARE_PROGRAM_CLI_COMMAND_H

#include "common/exit_status.h"
#include "compare/records/named_values.h"

typedef struct {
    const char *name;  /* "--seed", or "-o"; NULL ends a list */
    const char *value; /* what it takes, such as "N"; NULL for a flag */
    const char *help;
} option;

typedef struct {
    int count;
    char **words; /* all but the command's name and the options */
    named_values options;
    char *line; /* the whole command, as it can be typed again */
} arguments;

typedef struct {
    int place; /* in the help */
    const char *name, *usage, *summary;
    const option *options[6];
    int (*run)(const arguments *a);
} command;

/* Puts the command in the program's list. */
#define COMMAND(name) static const command *const listed __attribute__((used, section("commands"))) = &(name)

/* A whole command line, as main is given it. Returns the exit status. */
int run_words(int argc, char **argv);

/* `words` ends with NULL, and is rearranged. On failure too, the caller frees the arguments. */
lks_status parse_arguments(const command *c, char **words, arguments *a);
void arguments_free(arguments *a);
/* NULL if it was not given, and "" for a flag that was. */
const char *option_text(const arguments *a, const char *name);
/* Leaves *value alone if it was not given. */
lks_status option_number(const arguments *a, const char *name, double lo, double hi, double *value);

#endif
