#include "common/lists.h"

#include <stdlib.h>
#include <string.h>

static void take(text_list *list, char *text)
{
    list->at = must_have(realloc(list->at, (list->count + 2) * sizeof *list->at));
    list->at[list->count++] = must_have(text);
    list->at[list->count] = NULL;
}

void texts_add(text_list *list, const char *text)
{
    take(list, strdup(text));
}

void texts_addf(text_list *list, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    take(list, length < 0 ? NULL : text);
}

void texts_extend(text_list *list, const text_list *more)
{
    for (int i = 0, count = more->count; i < count; i++)
        texts_add(list, more->at[i]);
}

bool texts_have(const text_list *list, const char *text)
{
    for (int i = 0; i < list->count; i++)
        if (text_is(list->at[i], text))
            return true;
    return false;
}

void texts_free(text_list *list)
{
    for (int i = 0; i < list->count; i++)
        free(list->at[i]);
    free(list->at);
    *list = (text_list){0};
}

text_list split_text(const char *text, const char *separators)
{
    text_list list = {0};
    char *copy = text_of("%s", text), *rest = copy;
    while (rest)
        texts_add(&list, strsep(&rest, separators));
    free(copy);
    return list;
}
