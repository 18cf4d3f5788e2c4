/* One line of a table of numbers. */
#ifndef COMPARE_FILES_CSV_ROW_H
#define COMPARE_FILES_CSV_ROW_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char text[40];
} cell_text;

typedef struct {
    int64_t indent; /* empty cells before the first that is filled */
    int64_t cells;  /* from there to the last that is filled */
    int64_t numbers;
    bool damaged;   /* a cell that is no number starts like one, or marks a missing one */
    bool counting;  /* 0, 1, 2, ... */
    cell_text word; /* the first cell that is no number */
    /* The first numbers that have a decimal point, a comma that can't be between thousands, and one that can.
     */
    cell_text point, comma, doubtful_comma;
} csv_row;

/* The separator ' ' stands for any run of spaces and tabs. `values` may be NULL. */
csv_row csv_read_row(const char *line, char separator, double *values);
/* Is it blank, a comment, or separators alone? A lone "" is not: it is how pandas writes a missing value. */
bool csv_is_idle(const char *line);
/* Writes a number that reads back the same, with a decimal point in any locale. */
cell_text csv_number(double value, bool single);

#endif
