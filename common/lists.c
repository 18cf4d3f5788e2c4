#include "common/lists.h"

#include "common/random.h"

#include <stdlib.h>
#include <string.h>

void *list_with_room(void *items, int count, size_t size)
{
    size_t room = 1; /* asking for the same power of two again moves nothing */
    while (room <= (size_t)count)
        room *= 2;
    return must_have(realloc(items, room * size));
}

static void take(text_list *list, char *text)
{
    list->at = list_with_room(list->at, list->count + 1, sizeof *list->at);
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

/* The slot that holds the text, or the empty one where it belongs. */
static int *slot_for(const text_set *set, const char *text)
{
    size_t at = random_mix_text(0, text) % set->slot_count;
    while (set->slots[at] && !text_is(set->texts.at[set->slots[at] - 1], text))
        at = (at + 1) % set->slot_count;
    return &set->slots[at];
}

int set_find(const text_set *set, const char *text)
{
    return set->slots ? *slot_for(set, text) - 1 : -1;
}

int set_add(text_set *set, const char *text)
{
    if (!set->slots || 2 * (size_t)set->texts.count >= set->slot_count) {
        free(set->slots);
        set->slot_count = 16 + 4 * (size_t)set->texts.count;
        set->slots = zeroed(set->slot_count, sizeof *set->slots);
        for (int i = 0; i < set->texts.count; i++)
            *slot_for(set, set->texts.at[i]) = i + 1;
    }
    int *slot = slot_for(set, text);
    if (!*slot) {
        texts_add(&set->texts, text);
        *slot = set->texts.count;
    }
    return *slot - 1;
}

bool set_add_new(text_set *set, const char *text)
{
    int before = set->texts.count;
    return set_add(set, text) == before;
}

void set_free(text_set *set)
{
    texts_free(&set->texts);
    free(set->slots);
    *set = (text_set){0};
}
