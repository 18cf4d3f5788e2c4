/* Reading the `lockstep-sources:` and `lockstep-flags:` comments of a plug-in. No shell sees them. */
#include "compare/program/plugins/compile.h"

#include "common/output_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Words part at spaces outside quotes, and end with the line or the comment. */
static json_t *split_words(const char *at)
{
    json_t *words = json_array();
    char *word = NULL, quote = 0;
    for (;; at++) {
        bool ended = !*at || *at == '\n' || (!quote && strncmp(at, "*/", 2) == 0);
        if (ended || (!quote && isspace((unsigned char)*at))) {
            if (word)
                push(words, json_string_nocheck(word));
            free(word);
            word = NULL;
        } else if (quote ? *at == quote : *at == '"' || *at == '\'') {
            quote = quote ? 0 : *at;
        } else {
            text_add(&word, "%c", *at);
        }
        if (ended)
            return words;
    }
}

static lks_status add_source(recipe *r, const char *name)
{
    char *joined = *name == '/' ? text_of("%s", name) : text_of("%s/%s", r->folder, name),
         *path = realpath(joined, NULL);
    lks_status status = path ? success() : file_failure("read", joined);
    bool built = text_ends_with(name, ".o") || text_ends_with(name, ".a") || text_ends_with(name, ".so");
    if (path)
        push(built ? r->objects : r->sources, json_string_nocheck(path));
    free(joined);
    free(path);
    return status;
}

static void add_flags(recipe *r, json_t *words)
{
    json_t *list = r->own_flags;
    bool is_value = false;
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *word = json_string_value(json_array_get(words, i));
        int letter = *word == '-' && word[1] ? word[1] : '?';
        bool links = (strchr("lL", letter) && !text_is(word, "-lineinfo")) || strncmp(word, "-Wl,", 4) == 0;
        if (!is_value)
            list = strchr("DUI", letter) ? r->shared_flags : links ? r->link_flags : r->own_flags;
        is_value = !is_value && strchr("DUIlL", letter) && !word[2];
        json_array_append(list, json_array_get(words, i));
    }
}

/* The words after `label`, if the line is a comment that starts with it. */
static json_t *directive(const char *line, const char *label)
{
    line += strspn(line, "\xEF\xBB\xBF \t/*");
    return strncmp(line, label, strlen(label)) == 0 ? split_words(line + strlen(label)) : NULL;
}

lks_status read_recipe(const char *path, recipe *r)
{
    *r = (recipe){json_array(), json_array(), json_array(), json_array(), json_array(), realpath(path, NULL)};
    struct stat facts;
    if (r->folder && stat(path, &facts) == 0 && !S_ISREG(facts.st_mode))
        return bad_input("%.400s is not a regular file", path);
    FILE *file = r->folder ? fopen(path, "re") : NULL;
    if (!file)
        return file_failure("read", path);
    push(r->sources, json_string_nocheck(r->folder));
    char *slash = strrchr(r->folder, '/'), *line = NULL;
    slash[slash == r->folder] = '\0';
    lks_status status = success();
    for (size_t room = 0; !status.code && getline(&line, &room, file) >= 0;) {
        json_t *sources = directive(line, "lockstep-sources:"), *flags = directive(line, "lockstep-flags:");
        for (size_t i = 0; i < json_array_size(sources) && !status.code; i++)
            status = add_source(r, json_string_value(json_array_get(sources, i)));
        add_flags(r, flags);
        json_decref(sources);
        json_decref(flags);
    }
    free(line);
    fclose(file);
    return status;
}

void recipe_free(recipe *r)
{
    json_decref(r->sources);
    json_decref(r->objects);
    json_decref(r->shared_flags);
    json_decref(r->own_flags);
    json_decref(r->link_flags);
    free(r->folder);
}
