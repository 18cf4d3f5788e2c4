#include "compare/program/check/python_advice.h"

#include <assert.h>
#include <regex.h>
#include <stdlib.h>

#define VARIANT "\\((variant|lks_reference\\(c\\)), "
#define NAME "\"([^\"]*)\""
#define BUFFER "\\(lks_([a-z]+)\\(p, " NAME ", \\.\\.\\.\\)"

/* In this order. A digit after a backslash stands for that group of the pattern. */
static const struct {
    const char *pattern, *spelling;
} rules[] = {
    {"lks_inout\\(p, " NAME ", \\.\\.\\.\\)", "\\1=lockstep.inout(\"...\")"},
    {"lks_set_tolerance" BUFFER ", ([^)]*)\\)", "\\2=lockstep.\\1(\"...\", tolerance=(\\3))"},
    {"lks_(allow|set)_([a-z_]+)" BUFFER "\\)", "\\4=lockstep.\\3(\"...\", \\2=True)"},
    {"lks_(allow|set)_([a-z_]+)" BUFFER ", ([^)]*)\\)", "\\4=lockstep.\\3(\"...\", \\2=\\5)"},
    {"lks_set_range\\(buffer, ([^)]*)\\)", "lockstep.input(\"...\", range=(\\1))"},
    {"lks_set_constant\\(buffer\\)", "lockstep.input(\"...\", constant=True)"},
    {"lks_add_flags\\(variant, LKS_UNIT_SCALE\\)", "unit_scale=True"},
    {"LKS_PRECISION_F", "LKS_PRECISION_f"},
    {"LKS_PRECISION_BF", "LKS_PRECISION_bf"},
    {"LKS_PRECISION_TF", "LKS_PRECISION_tf"},
    {"lks_set_precision\\(variant, LKS_PRECISION_([a-z0-9]+)\\)", "precision=\"\\1\""},
    {"lks_([a-z_]+)" VARIANT NAME ", ([^)]*)\\)", "\\1={\"\\3\": \\4}"},
    {"lks_([a-z_]+)" VARIANT NAME "\\)", "\\1=[\"\\3\"]"},
    {"lks_([a-z_]+)" VARIANT "([0-9]+)\\)", "\\1=\\3"},
    {";$", ""},
    {"; (require_|accept=)", ", \\1"},
    {"; or ", " or "},
    {"lks_pitch", "the array's strides"},
    {"lks_stream", "the current stream"},
};

static void replace_all(char **text, const char *pattern, const char *spelling)
{
    regex_t compiled;
    regmatch_t groups[10];
    int error = regcomp(&compiled, pattern, REG_EXTENDED);
    assert(!error);
    (void)error;
    char *made = text_copy("");
    const char *rest = *text;
    for (; regexec(&compiled, rest, COUNT_OF(groups), groups, 0) == 0; rest += groups[0].rm_eo) {
        text_add(&made, "%.*s", groups[0].rm_so, rest);
        for (const char *at = spelling; *at; at++) {
            const regmatch_t *group = *at == '\\' ? &groups[*++at - '0'] : NULL;
            text_add(&made, "%.*s", group ? group->rm_eo - group->rm_so : 1,
                     group ? rest + group->rm_so : at);
        }
    }
    text_add(&made, "%s", rest);
    regfree(&compiled);
    free(*text);
    *text = made;
}

void spell_in_python(finding *f)
{
    char **texts[] = {&f->advice, &f->cause};
    for (size_t t = 0; t < COUNT_OF(texts); t++)
        for (size_t i = 0; *texts[t] && i < COUNT_OF(rules); i++)
            replace_all(texts[t], rules[i].pattern, rules[i].spelling);
}
