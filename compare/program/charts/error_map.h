/* Drawing where an output's errors are, from the cells that a worker has saved. */
#ifndef COMPARE_PROGRAM_CHARTS_ERROR_MAP_H
#define COMPARE_PROGRAM_CHARTS_ERROR_MAP_H

#include "compare/records/requests.h"

/* Writes the gnuplot script beside the cells, and the picture where gnuplot is installed. */
lks_status draw_error_map(const char *folder, const error_map *map);

#endif
