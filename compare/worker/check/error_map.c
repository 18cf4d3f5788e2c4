/* A picture of where the errors are. Each cell shows the worst of the elements that it covers. */
#include "compare/worker/check/error_map.h"

#include "common/embed.h"
#include "common/output_file.h"
#include "common/text.h"
#include "compare/program/charts/gnuplot.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

EMBED(error_map_script, "plots/error_map.gp");

enum { MOST_CELLS = 256 };

/* The array as rows and columns: a short last axis is taken for channels, and leading axes are stacked. */
typedef struct {
    int64_t rows, columns, row_step, column_step, scalars_per_column;
    float worst[MOST_CELLS][MOST_CELLS];
} error_map;

static void fill_map(error_map *map, const comparison *c)
{
    const lks_shape *shape = &c->expected->shape;
    int last = shape->rank - 1, channels = last >= 2 && shape->extent[last] <= 4;
    int64_t scalars = array_scalars(c->expected);
    map->columns = shape->extent[last - channels];
    map->scalars_per_column = dtype_of(c->expected->type)->lanes * (channels ? shape->extent[last] : 1);
    map->rows = scalars / map->scalars_per_column / map->columns;
    map->row_step = (map->rows + MOST_CELLS - 1) / MOST_CELLS;
    map->column_step = (map->columns + MOST_CELLS - 1) / MOST_CELLS;
    for (int64_t first = 0; first < scalars; first += ARRAY_CHUNK) {
        double expected[ARRAY_CHUNK], actual[ARRAY_CHUNK];
        int64_t count = LESSER(ARRAY_CHUNK, scalars - first);
        array_read(c->expected, first, count, expected);
        array_read(c->actual, first, count, actual);
        for (int64_t i = 0; i < count; i++) {
            if (values_agree(expected[i], actual[i], 0))
                continue;
            int64_t cell = (first + i) / map->scalars_per_column;
            float *worst =
                &map->worst[cell / map->columns / map->row_step][cell % map->columns / map->column_step];
            *worst = fmaxf(
                *worst,
                (float)fmin(fabs(actual[i] - expected[i]) / allowed_error(c, first + i, expected[i]), 1e6));
        }
    }
}

static lks_status write_cells(const char *path, const error_map *map)
{
    output_file file;
    TRY(output_open(&file, path));
    fputs("row,column,rows,columns,share\n", file.stream);
    for (int64_t row = 0; row < map->rows; row += map->row_step)
        for (int64_t column = 0; column < map->columns; column += map->column_step)
            fprintf(file.stream, "%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%.3g\n", row, column,
                    LESSER(map->row_step, map->rows - row), LESSER(map->column_step, map->columns - column),
                    map->worst[row / map->row_step][column / map->column_step]);
    return output_close(&file, success());
}

static lks_status write_script(const char *path, const char *stem, const char *name, const error_map *map)
{
    output_file file;
    TRY(output_open(&file, path));
    char *title = gnuplot_string(name);
    fprintf(file.stream, "stem = '%s'\nname = %s\nrows = %" PRId64 "\ncolumns = %" PRId64 "\n\n%s", stem,
            title, map->rows, map->columns, error_map_script);
    free(title);
    return output_close(&file, success());
}

lks_status save_error_map(const char *folder, const char *name, const comparison *c)
{
    error_map *map = zeroed(1, sizeof *map);
    char *stem = text_make_file_name(text_of("%s", name));
    text_add(&stem, ".errors");
    char *cells = text_of("%s/%s.csv", folder, stem), *script = text_of("%s.gp", stem),
         *script_path = text_of("%s/%s", folder, script);
    fill_map(map, c);
    lks_status status = write_cells(cells, map);
    if (!status.code)
        status = write_script(script_path, stem, name, map);
    if (!status.code)
        status = gnuplot_run(folder, script);
    if (status.code == LKS_ERROR_UNAVAILABLE) {
        fprintf(stderr, "%s\n", status.message);
        status = success();
    }
    free(map);
    free(stem);
    free(cells);
    free(script);
    free(script_path);
    return status;
}
