/* Tables of numbers, as spreadsheets, NumPy, pandas and people write them. The first line of numbers settles
 * the separator; the text above it is a title or a header. One row or one column has one axis. */
#include "compare/files/codec.h"

#include "common/text.h"
#include "compare/files/csv_row.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The text, with a NUL in place of each line's end. */
typedef struct {
    char *at, *end;
    int64_t number;
} line;

typedef struct {
    line header, first; /* header.at is NULL if there is none */
    char separator;
    csv_row like; /* the first row */
    int64_t rows;
} table;

static bool skip_idle(line *l)
{
    for (; l->at < l->end && csv_is_idle(l->at); l->number++)
        l->at += strlen(l->at) + 1;
    return l->at < l->end;
}

static bool advance(line *l)
{
    l->at += strlen(l->at) + 1;
    l->number++;
    return skip_idle(l);
}

/* 0 for a line that is not all numbers. A lone number gets ';', which leaves commas to be decimal. */
static char separator_of(const char *text)
{
    for (const char *separator = "\t;,| "; *separator; separator++) {
        csv_row row = csv_read_row(text, *separator, NULL);
        if (row.cells && row.numbers == row.cells && row.indent + row.cells > 1)
            return *separator;
    }
    for (const char *separator = ";, "; *separator; separator++) {
        csv_row row = csv_read_row(text, *separator, NULL);
        if (row.cells == 1 && row.numbers == 1)
            return *separator;
    }
    return 0;
}

static lks_status not_a_number(const line *l, const csv_row *row)
{
    if (!*row->word.text)
        return bad_input("line %" PRId64 " has an empty cell; write nan for a missing value", l->number);
    return bad_input("line %" PRId64
                     ": '%s' is not a number; mend it, or start the line with # to leave it out",
                     l->number, row->word.text);
}

/* For a line that separator_of refuses. */
static char likely_separator(const char *text)
{
    const char *separator = strpbrk(text, "\t;|");
    return (char)(separator ? *separator : strchr(text, ',') ? ',' : ' ');
}

/* Blanks the first column if every line starts with a word, as in a list of antennas by name. */
static void drop_names(line text)
{
    const char *last = "";
    line l = text;
    for (bool more = skip_idle(&l); more; more = advance(&l)) {
        last = l.at;
        if (separator_of(l.at) || !isalpha((unsigned char)l.at[strspn(l.at, " \"")]))
            return;
    }
    const char separator[] = {likely_separator(last), '\0'};
    csv_row row = csv_read_row(last, *separator, NULL);
    if (row.damaged || !row.numbers || row.numbers != row.cells - 1)
        return;
    for (bool more = skip_idle(&text); more; more = advance(&text)) {
        size_t indent = strspn(text.at, " ");
        memset(text.at, ' ', indent + strcspn(text.at + indent, separator));
    }
}

/* A line above the numbers that is as wide as they are and holds some is a damaged row, not a header. */
static lks_status check_preamble(line l, const table *t)
{
    for (const char *top = l.at; l.at < t->first.at; advance(&l)) {
        csv_row row = csv_read_row(l.at, t->separator, NULL);
        bool as_wide = row.indent + row.cells == t->like.indent + t->like.cells;
        bool column_numbers = row.counting && row.numbers == row.cells && row.indent > t->like.indent;
        bool under_header = l.at != top && l.number + 1 == t->first.number;
        row.damaged |=
            !row.cells || (under_header && t->like.cells == 1 && csv_read_row(l.at, ' ', NULL).numbers);
        if (!column_numbers && ((as_wide && (row.numbers || row.damaged)) || 2 * row.numbers > row.cells))
            return not_a_number(&l, &row);
    }
    return success();
}

static lks_status find_numbers(line l, table *t)
{
    if (!skip_idle(&l))
        return bad_input("it holds no numbers");
    line top = l;
    while (!(t->separator = separator_of(l.at))) {
        t->header = l;
        if (!advance(&l)) {
            csv_row row = csv_read_row(t->header.at, likely_separator(t->header.at), NULL);
            return row.numbers || row.damaged ? not_a_number(&t->header, &row)
                                              : bad_input("it holds no numbers");
        }
    }
    t->first = l;
    t->like = csv_read_row(l.at, t->separator, NULL);
    /* pandas heads unnamed columns ",0,1,2". */
    if (t->like.counting && t->like.indent == 1 && advance(&l) &&
        !csv_read_row(l.at, t->separator, NULL).indent) {
        t->header = t->first;
        t->first = l;
        t->like = csv_read_row(l.at, t->separator, NULL);
    }
    return check_preamble(top, t);
}

/* "0,5" on every line is one column with decimal commas, or two of whole numbers. */
static lks_status settle_pairs(table *t)
{
    bool decimal = false;
    if (t->separator != ',' || t->like.cells != 2 ||
        (t->header.at && csv_read_row(t->header.at, ',', NULL).cells == 2))
        return success();
    line l = t->first;
    do {
        const char *comma = strchr(l.at, ',');
        if (strchr(l.at, '"') || csv_read_row(l.at, ';', NULL).numbers != 1 || strchr(l.at, '.'))
            return success();
        decimal = decimal || !comma || (comma[1] == '0' && comma[2] >= '0' && comma[2] <= '9');
    } while (advance(&l));
    if (!decimal)
        return bad_input("line %" PRId64
                         ": '%.40s' is one number with a decimal comma, or two; write decimal points, "
                         "or put two names such as x,y above two columns",
                         t->first.number, t->first.at);
    t->separator = ';';
    t->like = csv_read_row(t->first.at, ';', NULL);
    return success();
}

static lks_status check_rows(table *t)
{
    csv_row marks = {0};
    line l = t->first;
    int64_t comma_line = 0;
    do {
        csv_row row = csv_read_row(l.at, t->separator, NULL);
        if (row.numbers != row.cells || row.indent != t->like.indent)
            return not_a_number(&l, &row);
        if (row.cells != t->like.cells)
            return bad_input("line %" PRId64 " has %" PRId64 " value%s, and line %" PRId64 " has %" PRId64,
                             l.number, row.cells, plural(row.cells), t->first.number, t->like.cells);
        comma_line = !comma_line && (*row.comma.text || *row.doubtful_comma.text) ? l.number : comma_line;
        marks.point = *marks.point.text ? marks.point : row.point;
        marks.comma = *marks.comma.text ? marks.comma : row.comma;
        marks.doubtful_comma = *marks.doubtful_comma.text ? marks.doubtful_comma : row.doubtful_comma;
        t->rows++;
    } while (advance(&l));
    if (comma_line && *marks.point.text)
        return bad_input("it has both '%s' and '%s'; use one decimal mark, and none between thousands",
                         marks.point.text, *marks.comma.text ? marks.comma.text : marks.doubtful_comma.text);
    /* Those who separate with semicolons do so because their commas are decimal. */
    if (comma_line && !*marks.comma.text && !(t->separator == ';' && t->like.cells > 1))
        return bad_input("line %" PRId64
                         ": the comma in '%s' may be decimal or between thousands; write decimal "
                         "points, and nothing between thousands",
                         comma_line, marks.doubtful_comma.text);
    return success();
}

/* A spreadsheet saves an empty cell of a single column as a blank line, and skipping that would move every
 * later value up. Blanks beside a comment, or after every value, are only spacing. */
static lks_status check_gaps(const table *t)
{
    int64_t first_gap = 0, unspaced = 0;
    for (line l = t->first, above = l; t->like.cells == 1 && advance(&l); above = l) {
        const char *between = above.at + strlen(above.at) + 1;
        unspaced += between == l.at;
        if (!first_gap && between < l.at && !memchr(between, '#', l.at - between))
            first_gap = above.number + 1;
    }
    if (first_gap && unspaced)
        return bad_input("line %" PRId64
                         " is blank within the column; delete it, or write nan for a missing value",
                         first_gap);
    return success();
}

/* pandas and R number the rows, in a first column that has no name. */
static bool has_row_numbers(const table *t, const double *values)
{
    csv_row header = t->header.at ? csv_read_row(t->header.at, t->separator, NULL) : (csv_row){0};
    if (header.indent != t->like.indent + 1 || header.cells != t->like.cells - 1 || !header.cells)
        return false;
    for (int64_t row = 0; row < t->rows; row++)
        if (values[row * t->like.cells] != (double)row + (values[0] == 1))
            return false;
    return true;
}

static lks_status parse(line text, array *a)
{
    table t = {0};
    drop_names(text);
    TRY(find_numbers(text, &t));
    TRY(settle_pairs(&t));
    TRY(check_rows(&t));
    TRY(check_gaps(&t));
    int64_t columns = t.like.cells;
    TRY(array_create(a, LKS_F64, LKS_SHAPE(t.rows, columns)));
    double *values = a->data;
    line l = t.first;
    for (int64_t row = 0; row < t.rows; row++, advance(&l))
        csv_read_row(l.at, t.separator, values + row * columns);
    if (has_row_numbers(&t, values)) {
        columns--;
        for (int64_t row = 0; row < t.rows; row++)
            memmove(values + row * columns, values + row * (columns + 1) + 1, columns * sizeof *values);
    }
    a->shape = t.rows == 1 || columns == 1 ? LKS_SHAPE(t.rows * columns) : LKS_SHAPE(t.rows, columns);
    return success();
}

static lks_status read_csv(FILE *file, int64_t length, array *a)
{
    array text = {0};
    lks_status status = read_lines(file, length, &text);
    if (!status.code)
        status = parse((line){text.data, (char *)text.data + text.shape.extent[0], 1}, a);
    array_free(&text);
    return status;
}

static lks_status accepts_csv(const contents *c)
{
    if (c->shape.rank > 2 || dtype_of(c->type)->lanes > 1)
        return bad_input("CSV holds real numbers on one or two axes, and this is %s %s; use .npy",
                         shape_as_text(&c->shape).text, dtype_of(c->type)->name);
    return success();
}

static lks_status write_csv(FILE *file, const array *a)
{
    int64_t columns = a->shape.rank == 2 ? a->shape.extent[1] : 1;
    for (int64_t i = 0, count = array_scalars(a); i < count; i++) {
        if (dtype_of(a->type)->real)
            fputs(csv_number((double)array_at(a, i), a->type != LKS_F64).text, file);
        else
            fprintf(file, "%.0Lf", array_at(a, i));
        /* The space keeps "1, 5" from being read as one and a half. */
        fputs((i + 1) % columns == 0 ? "\n" : columns == 2 ? ", " : ",", file);
    }
    return success();
}

const codec csv_codec = {.read = read_csv, .accepts = accepts_csv, .write = write_csv};
