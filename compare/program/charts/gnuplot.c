#include "compare/program/charts/gnuplot.h"

#include "common/process.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

bool gnuplot_takes_for_markup(const char *at)
{
    return strncmp(at, "]>", 2) == 0 || strncmp(at, "&#", 2) == 0 || strncmp(at, "\\U+", 3) == 0;
}

/* Within single quotes gnuplot reads no backquote, macro or escape. It misreads a doubled quote at the start
 * or after another, so each quote is joined on as a string of its own. A space of no width is put within
 * markup. */
char *gnuplot_string(const char *text)
{
    char *plain = text_make_plain(text_of("%s", text)), *quoted = text_of("'");
    for (const char *at = plain; *at; at++)
        text_add(&quoted, *at == '\'' ? "'.\"%c\".'" : gnuplot_takes_for_markup(at) ? "%c\u200B" : "%c", *at);
    text_add(&quoted, "'");
    free(plain);
    return quoted;
}

/* Warnings come before the error. */
static char *last_line(char *text)
{
    char *end = text + strlen(text);
    while (end > text && end[-1] == '\n')
        *--end = '\0';
    char *line = strrchr(text, '\n');
    return line ? line + 1 : text;
}

lks_status gnuplot_run(const char *folder, const char *script)
{
    char *output = NULL, *path = text_of("./%s", script);
    int code = run_program((const char *[]){"gnuplot", "--default-settings", path, NULL}, folder, &output);
    lks_status status = success();
    if (code == 127)
        status = failure(LKS_ERROR_UNAVAILABLE, "gnuplot is not installed, so no chart was drawn");
    else if (code)
        status = failure(LKS_ERROR_FAILED, "gnuplot failed on %.100s: %.300s", script,
                         text_make_plain(last_line(output)));
    free(output);
    free(path);
    return status;
}
