#include "compare/program/trace/analysis.h"

#include "common/output_file.h"
#include "compare/program/charts/gnuplot.h"

#include <stdlib.h>

/* Without gnuplot, the script and its data are still there to be drawn elsewhere. */
static lks_status write_charts(FILE *out, const json_t *trace, const char *folder, const char *stem)
{
    TRY(make_directories(folder));
    char *path = text_of("%s/%s.json", folder, stem);
    lks_status status = trace_write_chrome(trace, path);
    if (!status.code)
        fprintf(out, "\n%s opens in ui.perfetto.dev.\n", text_make_plain(path));
    free(path);
    TRY(status);
    TRY(trace_write_timeline(trace, folder, stem));
    char *script = text_of("%s.gp", stem);
    status = gnuplot_run(folder, script);
    free(script);
    path = text_make_plain(text_of("%s/%s", folder, stem));
    if (!status.code)
        fprintf(out, "%s.png is the timeline.\n", path);
    else if (status.code == LKS_ERROR_UNAVAILABLE)
        fprintf(out, "%s.gp would draw the timeline: %s.\n", path, status.message);
    free(path);
    return status.code == LKS_ERROR_UNAVAILABLE ? success() : status;
}

lks_status trace_show(FILE *out, const json_t *trace, const char *folder, const char *name)
{
    trace_print(out, trace);
    char *stem = text_make_file_name(text_of("%.200s", name));
    lks_status status = write_charts(out, trace, folder, stem);
    free(stem);
    fflush(out);
    return status;
}
