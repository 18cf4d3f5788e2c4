/* A text file split into rows of cells, by libcsv, with each cell read as a number if it is one. */
#ifndef COMPARE_FILES_CELLS_H
#define COMPARE_FILES_CELLS_H

#include "common/array.h"

typedef enum {
    CELL_EMPTY,
    CELL_WORD,
    CELL_DAMAGED, /* no number, but it starts like one or marks a missing one */
    CELL_NUMBER
} cell_kind;

typedef struct {
    const char *text;
    double value;
    cell_kind kind;
} cell;

typedef struct {
    const cell *cells;
    int line;
    int width; /* up to the last cell that is filled */
    int numbers, words, damaged;
    bool comment; /* its cells are then those after the # */
} row;

/* Blank lines give no row. */
typedef struct {
    const row *rows, *end;
    array memory;
} table;

/* The separator ' ' stands for any run of spaces and tabs. `text` is at most INT_MAX long, and the locale is
 * C's. The caller frees the table's memory, after a failure too. */
lks_status split_table(const char *text, size_t length, char separator, table *t);

static inline const cell *cell_at(const row *r, int column)
{
    static const cell empty = {"", 0, CELL_EMPTY};
    return column < r->width ? &r->cells[column] : &empty;
}

/* The next that is no comment, or t->end. */
static inline const row *next_row(const table *t, const row *r)
{
    for (r = r ? r + 1 : t->rows; r < t->end && r->comment;)
        r++;
    return r;
}

#endif
