#include "compare/program/charts/error_map.h"

#include "common/embed.h"
#include "common/output_file.h"
#include "compare/program/charts/gnuplot.h"

#include <inttypes.h>

EMBED(error_map_script, "plots/error_map.gp");

static lks_status write_script(const char *path, const error_map *map)
{
    output_file file;
    TRY(output_open(&file, path));
    char *stem = gnuplot_string(map->stem), *title = gnuplot_string(map->buffer);
    fprintf(file.stream, "stem = %s\nname = %s\nrows = %" PRId64 "\ncolumns = %" PRId64 "\n\n%s", stem, title,
            map->rows, map->columns, error_map_script);
    free(stem);
    free(title);
    return output_close(&file, success());
}

lks_status draw_error_map(const char *folder, const error_map *map)
{
    char *script = text_of("%s.gp", map->stem), *path = text_of("%s/%s", folder, script);
    char *drawn = text_of("%s/%s.png", folder, map->stem);
    lks_status status = check_not_input(drawn);
    status = status.code ? status : write_script(path, map);
    if (!status.code && (status = gnuplot_run(folder, script)).code == LKS_ERROR_UNAVAILABLE) {
        fprintf(stderr, "%s\n", status.message);
        status = success();
    }
    free(drawn);
    free(script);
    free(path);
    return status;
}
