#include "common/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

void *must_have(void *allocation)
{
    if (!allocation) {
        fputs("lockstep: out of memory\n", stderr);
        _exit(3);
    }
    return allocation;
}

void *zeroed(size_t count, size_t size)
{
    return must_have(calloc(count ? count : 1, size));
}

static void append(char **text, const char *separator, const char *format, va_list arguments)
{
    char *tail = NULL, *whole = NULL;
    if (vasprintf(&tail, format, arguments) < 0)
        must_have(NULL);
    if (!*text) {
        *text = tail;
        return;
    }
    if (asprintf(&whole, "%s%s%s", *text, **text ? separator : "", tail) < 0)
        whole = NULL;
    free(*text);
    *text = must_have(whole);
    free(tail);
}

char *text_of(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    append(&text, "", format, arguments);
    va_end(arguments);
    return text;
}

char *text_copy(const char *text)
{
    return text ? must_have(strdup(text)) : NULL;
}

void text_vreplace(char **text, const char *format, va_list arguments)
{
    char *made = NULL;
    append(&made, "", format, arguments);
    free(*text);
    *text = made;
}

void text_replace(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vreplace(text, format, arguments);
    va_end(arguments);
}

void text_add(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(text, "", format, arguments);
    va_end(arguments);
}

void text_join(char **text, const char *separator, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(text, separator, format, arguments);
    va_end(arguments);
}

void text_add_word(char **command, const char *word)
{
    bool safe = *word;
    for (const char *c = word; *c; c++)
        safe = safe && (isalnum((unsigned char)*c) || strchr("_-+=.,/:@%", *c));
    text_join(command, " ", "%s", safe ? word : "'");
    for (const char *c = word; !safe && *c; c++)
        text_add(command, *c == '\'' ? "'\\%c'" : "%c", *c);
    text_add(command, "%s", safe ? "" : "'");
}

bool text_is(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && strcasecmp(text + length - tail, suffix) == 0;
}

/* The length of the printable UTF-8 character at `at`, or 0. */
static int character_length(const unsigned char *at)
{
    static const unsigned least[] = {0, 0x20, 0xA0, 0x800, 0x10000};
    int length = *at < 0x80 ? 1 : *at < 0xC0 ? 0 : *at < 0xE0 ? 2 : *at < 0xF0 ? 3 : *at < 0xF8 ? 4 : 0;
    unsigned code = length == 1 ? *at : *at & (0x7FU >> length);
    for (int i = 1; i < length; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3FU);
    }
    bool forbidden = code == 0x7F || (code >= 0xD800 && code < 0xE000) || code == 0xFFFE || code == 0xFFFF;
    return code >= least[length] && code <= 0x10FFFF && !forbidden ? length : 0;
}

char *text_make_plain(char *text)
{
    for (char *at = text; *at;) {
        int length = character_length((const unsigned char *)at);
        if (!length)
            *at++ = '?';
        at += length;
    }
    return text;
}

char *text_make_file_name(char *text)
{
    for (char *at = text; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '-')
            *at = '_';
    return text;
}

static figure with_prefix(double value, const char *const *prefixes, int count, const char *unit)
{
    figure result = {"-"};
    int step = 0;
    for (; step < count - 1 && fabs(value) >= 999.5; step++)
        value /= 1000;
    int decimals = fabs(value) >= 99.95 || (step == 0 && value == floor(value)) ? 0
                   : fabs(value) >= 9.995                                       ? 1
                                                                                : 2;
    if (isfinite(value))
        snprintf(result.text, sizeof result.text, "%.*f %s%s", decimals, value, prefixes[step], unit);
    return result;
}

figure seconds_figure(double seconds)
{
    static const char *const prefixes[] = {"n", "u", "m", ""};
    return with_prefix(seconds * 1e9, prefixes, COUNT_OF(prefixes), "s");
}

figure scaled_figure(double value, const char *unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    return with_prefix(value, prefixes, COUNT_OF(prefixes), unit);
}

figure exact_figure(double value)
{
    figure result;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(result.text, sizeof result.text, "%.*g", digits, value);
        if (strtod(result.text, NULL) == value)
            break;
    }
    return result;
}

figure date_figure(void)
{
    figure date;
    struct tm parts;
    strftime(date.text, sizeof date.text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&(time_t){time(NULL)}, &parts));
    return date;
}
