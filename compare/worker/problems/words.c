#include "compare/worker/problems/words.h"

#include "common/text.h"

#include <stdlib.h>
#include <string.h>

static void append(assignments *list, const char *name, const char *text)
{
    list->at = must_have(realloc(list->at, (list->count + 1) * sizeof *list->at));
    list->at[list->count++] = (assignment){text_of("%s", name), text_of("%s", text), list->ties};
}

const assignment *assignments_find(const assignments *list, const char *name)
{
    for (int i = 0; i < list->count; i++)
        if (text_is(list->at[i].name, name))
            return &list->at[i];
    return NULL;
}

/* A parameter's values hold no '=', but a file's name may. */
lks_status assignments_add_word(assignments *list, const lks_case *c, const char *word)
{
    text_list parts = split_text(word, "=");
    bool tied = find_parameter(c, parts.at[0]) >= 0;
    const char *text = tied ? strrchr(word, '=') : strchr(word, '=');
    lks_status status =
        text && text[1] && *word != '=' ? success() : bad_input("'%.200s' is not NAME=VALUE", word);
    list->ties++;
    for (int i = 0; !status.code && i < (tied ? parts.count - 1 : 1); i++)
        if (assignments_find(list, parts.at[i]))
            status = bad_input("%.100s is given twice", parts.at[i]);
        else if (tied && find_parameter(c, parts.at[i]) < 0)
            status =
                bad_input("%s has no parameter '%.100s' to tie %s to", c->name, parts.at[i], parts.at[0]);
        else
            append(list, parts.at[i], text + 1);
    texts_free(&parts);
    return status;
}

void assignments_drop(assignments *list, const char *name)
{
    const assignment *found = assignments_find(list, name);
    if (!found)
        return;
    assignment *gone = list->at + (found - list->at);
    free(gone->name);
    free(gone->text);
    memmove(gone, gone + 1, (--list->count - (gone - list->at)) * sizeof *gone);
}

void assignments_set(assignments *list, const char *name, const char *text)
{
    assignments_drop(list, name);
    list->ties++;
    append(list, name, text);
}

void assignments_free(assignments *list)
{
    for (int i = 0; i < list->count; i++) {
        free(list->at[i].name);
        free(list->at[i].text);
    }
    free(list->at);
    *list = (assignments){0};
}
