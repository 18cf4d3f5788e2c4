#include "compare/program/plugins/recipe.h"

#include "common/output_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

text_list split_words(const char *at)
{
    text_list words = {0};
    char *word = NULL, quote = 0;
    for (;; at++) {
        bool ended = !*at || *at == '\n' || (!quote && strncmp(at, "*/", 2) == 0);
        if (ended || (!quote && isspace((unsigned char)*at))) {
            if (word)
                texts_add(&words, word);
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
        texts_add(built ? &r->objects : &r->sources, path);
    free(joined);
    free(path);
    return status;
}

/* The number of words, from the one at `index`, with which nvcc is asked for relocatable device code. */
static int relocation_words(const text_list *words, int index)
{
    const char *word = words->at[index];
    if (text_is(word, "-rdc") || text_is(word, "--relocatable-device-code"))
        return index + 1 < words->count && text_is(words->at[index + 1], "true") ? 2 : 0;
    return text_is(word, "-rdc=true") || text_is(word, "--relocatable-device-code=true") ||
           text_is(word, "-dc") || text_is(word, "--device-c");
}

static void add_flags(recipe *r, const text_list *words)
{
    text_list *list = &r->own_flags;
    bool is_value = false;
    for (int i = 0; i < words->count; i++) {
        int relocation = relocation_words(words, i);
        if (relocation) {
            r->relocatable = true;
            i += relocation - 1;
            continue;
        }
        const char *word = words->at[i];
        int letter = *word == '-' && word[1] ? word[1] : '?';
        bool links = (strchr("lL", letter) && !text_is(word, "-lineinfo")) || strncmp(word, "-Wl,", 4) == 0;
        if (!is_value)
            list = strchr("DUI", letter) ? &r->shared_flags : links ? &r->link_flags : &r->own_flags;
        is_value = !is_value && strchr("DUIlL", letter) && !word[2];
        texts_add(list, word);
    }
}

/* The words after `label`, if the line is a comment that starts with it. */
static text_list directive(const char *line, const char *label)
{
    line += strspn(line, "\xEF\xBB\xBF \t/*");
    return strncmp(line, label, strlen(label)) == 0 ? split_words(line + strlen(label)) : (text_list){0};
}

lks_status read_recipe(const char *path, recipe *r)
{
    *r = (recipe){.folder = realpath(path, NULL)};
    struct stat facts;
    if (r->folder && stat(path, &facts) == 0 && !S_ISREG(facts.st_mode))
        return bad_input("%.400s is not a regular file", path);
    FILE *file = r->folder ? fopen(path, "re") : NULL;
    if (!file)
        return file_failure("read", path);
    texts_add(&r->sources, r->folder);
    char *slash = strrchr(r->folder, '/'), *line = NULL;
    slash[slash == r->folder] = '\0';
    lks_status status = success();
    for (size_t room = 0; !status.code && getline(&line, &room, file) >= 0;) {
        text_list sources = directive(line, "lockstep-sources:"), flags = directive(line, "lockstep-flags:");
        for (int i = 0; i < sources.count && !status.code; i++)
            status = add_source(r, sources.at[i]);
        add_flags(r, &flags);
        text_list fortran = directive(line, "lockstep-fortran-flags:");
        texts_extend(&r->fortran_flags, &fortran);
        texts_free(&fortran);
        texts_free(&sources);
        texts_free(&flags);
    }
    free(line);
    fclose(file);
    return status;
}

void recipe_free(recipe *r)
{
    texts_free(&r->sources);
    texts_free(&r->objects);
    texts_free(&r->shared_flags);
    texts_free(&r->own_flags);
    texts_free(&r->fortran_flags);
    texts_free(&r->link_flags);
    free(r->folder);
}
