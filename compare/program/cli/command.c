/* Reading a command's options. */
#include "compare/program/cli/command.h"

#include <stdlib.h>
#include <string.h>

static const option *find_option(const command *c, const char *word, size_t length)
{
    for (size_t list = 0; list < COUNT_OF(c->options); list++)
        for (const option *o = c->options[list]; o && o->name; o++)
            if (strlen(o->name) == length && strncmp(o->name, word, length) == 0)
                return o;
    return NULL;
}

lks_status parse_arguments(const command *c, char **words, arguments *a)
{
    *a = (arguments){.words = words, .line = text_of("lockstep %s", c->name)};
    for (char **word = words; *word; word++)
        text_add_word(&a->line, *word);
    bool ended = false;
    for (char **word = words; *word; word++) {
        if (ended || **word != '-' || !(*word)[1]) {
            words[a->count++] = *word;
            continue;
        }
        if (text_is(*word, "--")) {
            ended = true;
            continue;
        }
        const char *equals = strchr(*word, '=');
        const option *o = find_option(c, *word, strcspn(*word, "="));
        if (!o)
            return bad_input("%s has no option %.100s; see lockstep %s --help", c->name, *word, c->name);
        if (!o->value && equals)
            return bad_input("%s takes no value", o->name);
        const char *value = !o->value ? "" : equals ? equals + 1 : *++word;
        if (o->value && (!value || !*value))
            return bad_input("%s needs a value: %s %s", o->name, o->name, o->value);
        values_set_text(&a->options, o->name, value);
    }
    return success();
}

void arguments_free(arguments *a)
{
    values_clear(&a->options);
    free(a->line);
}

const char *option_text(const arguments *a, const char *name)
{
    const named_value *given = values_find(&a->options, name);
    return given ? given->text : NULL;
}

lks_status option_number(const arguments *a, const char *name, double lo, double hi, double *value)
{
    const char *text = option_text(a, name);
    if (!text)
        return success();
    char *end = NULL;
    *value = strtod(text, &end);
    if (*end || !(*value >= lo && *value <= hi))
        return bad_input("%s is '%.100s'; it must be a number from %.16g to %.16g", name, text, lo, hi);
    return success();
}
