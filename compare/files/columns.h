/* Which rows and columns of a table hold its numbers. */
#ifndef COMPARE_FILES_COLUMNS_H
#define COMPARE_FILES_COLUMNS_H

#include "compare/files/cells.h"

typedef struct {
    const row *top;   /* the numbers start here, below any title and header */
    const row *model; /* the row that the others must be like */
    int *columns, count;
    int widest;   /* that a row may be, with its remarks */
    bool by_name; /* the other columns may then hold anything */
} selection;

/* `names` is as for source_open_columns. The caller frees s->columns, after a failure too. */
lks_status select_numbers(const table *t, const char *names, selection *s);

#endif
