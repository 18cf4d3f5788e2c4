/* Lists of strings, for the programs only: like common/text.h, they end the process when memory runs out. */
#ifndef COMMON_LISTS_H
#define COMMON_LISTS_H

#include "common/text.h"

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

#endif
