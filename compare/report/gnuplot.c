#include "compare/report/gnuplot.h"

#include "common/process.h"
#include "common/text.h"

#include <stdlib.h>

/* Within single quotes gnuplot reads no backquote, macro or escape; only the quote itself is doubled. */
char *gnuplot_string(const char *text)
{
    char *plain = text_make_plain(text_of("%s", text)), *quoted = text_of("'");
    for (const char *at = plain; *at; at++)
        text_add(&quoted, *at == '\'' ? "'%c" : "%c", *at);
    text_add(&quoted, "'");
    free(plain);
    return quoted;
}

lks_status gnuplot_run(const char *folder, const char *script)
{
    char *output = NULL, *path = text_of("./%s", script);
    int code = run_program((const char *[]){"gnuplot", "--default-settings", path, NULL}, folder, &output);
    lks_status status = success();
    if (code == 127)
        status = failure(LKS_ERROR_UNAVAILABLE, "gnuplot is not installed, so no chart was drawn");
    else if (code)
        status =
            failure(LKS_ERROR_FAILED, "gnuplot failed on %.100s: %.300s", script, text_make_plain(output));
    free(output);
    free(path);
    return status;
}
