
#include "compare/worker/causes/error_map.h"

#include "common/output_file.h"
#include "common/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_CELLS = 256 };

/* The array as rows and columns: a short last axis is taken for channels, and leading axes are stacked. */
typedef struct {
    int64_t rows, columns, row_step, column_step, scalars_per_column;
    float worst[MOST_CELLS][MOST_CELLS];
} cell_grid;

static void fill_map(cell_grid *map, const comparison *c)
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

static lks_status write_cells(const char *path, const cell_grid *map)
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

lks_status save_error_map(const char *folder, const char *name, const comparison *c, error_map **saved)
{
    cell_grid *map = zeroed(1, sizeof *map);
    fill_map(map, c);
    error_map about = {text_copy(name), text_make_file_name(text_copy(name)), map->rows, map->columns};
    text_add(&about.stem, ".errors");
    *saved = BOXED(about);
    char *path = text_of("%s/%s.csv", folder, about.stem);
    lks_status status = write_cells(path, map);
    free(path);
    free(map);
    return status;
}
