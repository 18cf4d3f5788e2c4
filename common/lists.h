/* Growing lists and sets, for the programs only: like common/text.h, they end the process when memory runs
 * out. */
#ifndef COMMON_LISTS_H
#define COMMON_LISTS_H

#include "common/text.h"

/* Empty when zeroed. */
#define LIST_OF(type)                                                                                        \
    struct {                                                                                                 \
        int count;                                                                                           \
        type *at; /* NOLINT(bugprone-macro-parentheses) */                                                   \
    }
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define EACH(item, list)                                                                                     \
    for (__typeof__(*(list).at) *item = (list).at; (item) && (item) < (list).at + (list).count; (item)++)
/* NOLINTEND(bugprone-macro-parentheses) */
/* Appends a value. It may move the list. */
#define LIST_ADD(list, ...)                                                                                  \
    ((list).at = list_with_room((list).at, (list).count, sizeof(__typeof__(*(list).at))),                    \
     (list).at[(list).count] = (__VA_ARGS__), (list).count++)
void *list_with_room(void *items, int count, size_t size) __attribute__((returns_nonnull));

/* Empty when zeroed. It owns its strings, and at[count] is NULL once there are any, so that they can be a
 * program's arguments. */
typedef struct {
    int count;
    char **at;
} text_list;

/* Adds a copy. */
void texts_add(text_list *list, const char *text);
PRINTF_LIKE(2) void texts_addf(text_list *list, const char *format, ...);
void texts_extend(text_list *list, const text_list *more);
bool texts_have(const text_list *list, const char *text);
/* Leaves it empty. */
void texts_free(text_list *list);
/* Every separator parts two items, which may be empty. */
text_list split_text(const char *text, const char *separators);

/* Numbers each distinct string, from 0 in the order of first adding, in constant time. Empty when zeroed. */
typedef struct {
    text_list texts;
    int *slots; /* a hash table of places in `texts`, plus one */
    size_t slot_count;
} text_set;

/* Its number, whether or not it is new. */
int set_add(text_set *set, const char *text);
/* Its number, or -1. */
int set_find(const text_set *set, const char *text);
/* Adds it, and says whether it was missing. */
bool set_add_new(text_set *set, const char *text);
void set_free(text_set *set);

#endif
