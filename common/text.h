/* Strings and small allocations, for the programs only: when these fail, the process ends with status 3. */
#ifndef COMMON_TEXT_H
#define COMMON_TEXT_H

#include "common/status.h"

#include <stdbool.h>

void *must_have(void *allocation) __attribute__((returns_nonnull));
void *zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
PRINTF_LIKE(1) char *text_of(const char *format, ...) __attribute__((returns_nonnull));
/* NULL gives NULL. */
char *text_copy(const char *text);
/* Replaces a string from text_of, or NULL. The arguments may point into it. */
PRINTF_LIKE(2) void text_replace(char **text, const char *format, ...);
__attribute__((format(printf, 2, 0))) void text_vreplace(char **text, const char *format, va_list arguments);
/* Appends to a string from text_of, or to NULL. */
PRINTF_LIKE(2) void text_add(char **text, const char *format, ...);
/* Appends `separator` first, unless the text is empty so far. */
PRINTF_LIKE(3) void text_join(char **text, const char *separator, const char *format, ...);
/* Appends one word of a shell command, quoted where it must be. */
void text_add_word(char **command, const char *word);

bool text_is(const char *a, const char *b);
bool text_ends_with(const char *text, const char *suffix); /* in either case */
/* Replaces control characters and invalid UTF-8 with '?', in place. */
char *text_make_plain(char *text);
/* Replaces all but letters, digits, '-' and '_' with '_', in place. */
char *text_make_file_name(char *text);

/* A figure for people to read, by value so that several fit in one printf. */
typedef struct {
    char text[40];
} figure;

figure seconds_figure(double seconds);                /* "21.3 us" */
figure scaled_figure(double value, const char *unit); /* "1.52 TB/s" */
figure exact_figure(double value);                    /* the shortest that reads back the same */
figure date_figure(void);                             /* now: "2026-12-25T13:54:00Z" */

static inline const char *or_empty(const char *text)
{
    return text ? text : "";
}

static inline const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
