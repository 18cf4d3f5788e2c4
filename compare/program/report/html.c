#include "compare/program/report/html.h"

#include "common/text.h"

#include <stdlib.h>
#include <string.h>

static void escape(FILE *out, const char *text)
{
    char *plain = text_make_plain(text_copy(or_empty(text)));
    for (const char *at = plain; *at; at++)
        if (strchr("<>&\"'", *at))
            fprintf(out, "&#%d;", *at);
        else
            putc_unlocked(*at, out);
    free(plain);
}

void html(FILE *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (const char *at = format; *at; at++)
        if (*at != '%')
            putc_unlocked(*at, out);
        else if (*++at == 'd')
            fprintf(out, "%d", va_arg(arguments, int));
        else
            escape(out, va_arg(arguments, const char *));
    va_end(arguments);
}

void html_table(FILE *out, const char *headings)
{
    fputs("<div class=\"scroll\"><table>\n<thead><tr>", out);
    for (const char *at = headings; *at; at += *at == '|') {
        bool figures = *at == '>';
        char *heading = text_of("%.*s", (int)strcspn(at + figures, "|"), at + figures);
        html(out, figures ? "<th class=\"n\">%s</th>" : "<th>%s</th>", heading);
        at += figures + strlen(heading);
        free(heading);
    }
    fputs("</tr></thead>\n", out);
}

void html_table_end(FILE *out)
{
    fputs("</table></div>\n", out);
}

void html_term(FILE *out, const char *term, const char *description)
{
    if (description && *description)
        html(out, "<dt>%s</dt><dd>%s</dd>\n", term, description);
}
