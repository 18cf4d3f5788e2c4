#include "compare/program/plugins/dependencies.h"

#include <stdlib.h>

text_list read_dependencies(const char *path, const char *folder)
{
    text_list inputs = {0};
    FILE *file = fopen(path, "re");
    char *word = NULL;
    bool past_targets = false, ended = !file;
    while (!ended) {
        int c = fgetc(file), next = ungetc(fgetc(file), file);
        bool escaped =
            (c == '\\' && (next == ' ' || next == '#' || next == '\n')) || (c == '$' && next == '$');
        c = escaped ? fgetc(file) : c;
        ended = c == EOF || (c == '\n' && !escaped);
        if (!ended && c != '\n' && (escaped || c != ' ')) {
            text_add(&word, "%c", c);
        } else if (word) {
            if (past_targets)
                texts_addf(&inputs, "%s%s%s", *word == '/' ? "" : folder, *word == '/' ? "" : "/", word);
            past_targets = past_targets || text_ends_with(word, ":");
            free(word);
            word = NULL;
        }
    }
    if (file)
        fclose(file);
    return inputs;
}
