#include "compare/files/cells.h"

#include "common/text.h"

#include <csv.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

enum { LONGEST_NUMBER = 400 }; /* "%f" of the largest double is 316 long */

typedef struct {
    char separator;
    row *row; /* the one being filled */
    cell *next_cell;
    char *next_text;
    int line, swallowing_line;
    bool after_return;
} splitter;

/* Also takes a decimal comma, Fortran's D exponent, and the minus sign and no-break spaces of typeset
 * numbers. */
static bool parse_number(const char *text, double *value)
{
    char plain[LONGEST_NUMBER], *end = NULL;
    size_t length = 0;
    for (const char *c = text; *c; c++) {
        bool minus = strncmp(c, "\u2212", 3) == 0, space = strncmp(c, "\u00A0", 2) == 0;
        if (length == sizeof plain - 1 || strchr("xX(", *c))
            return false;
        plain[length++] = (char)(minus                                ? '-'
                                 : space                              ? ' '
                                 : *c == ',' && strspn(c + 1, DIGITS) ? '.'
                                 : *c == 'D' || *c == 'd'             ? 'e'
                                                                      : *c);
        c += minus ? 2 : space;
    }
    plain[length] = '\0';
    errno = 0;
    *value = strtod(plain, &end);
    return end != plain && !end[strspn(end, " ")] && !(errno == ERANGE && isinf(*value));
}

/* As spreadsheets, R and pandas write a value that is not there. */
static bool marks_missing(const char *text)
{
    static const char *const marks[] = {"",     "NA",      "N/A",     "null",  "None",  "-",
                                        "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (strcasecmp(text, marks[i]) == 0)
            return true;
    return false;
}

static cell read_cell(const char *text)
{
    cell c = {text, 0, CELL_NUMBER};
    if (!parse_number(text, &c.value)) {
        bool numeric = strspn(text + strspn(text, "+-."), DIGITS) && !strchr(text, ' ');
        /* Full-width digits, U+FF10 on. */
        numeric = numeric || (strncmp(text, "\xEF\xBC", 2) == 0 && (unsigned char)text[2] - 0x90U < 10);
        c.kind = !*text ? CELL_EMPTY : numeric || marks_missing(text) ? CELL_DAMAGED : CELL_WORD;
    }
    return c;
}

/* `field` is NULL for an empty one that has no quotes. */
static void take_cell(void *field, size_t length, void *user)
{
    splitter *s = user;
    row *r = s->row;
    const char *text = field ? memcpy(s->next_text, field, length + 1) : "";
    s->next_text += field ? length + 1 : 0;
    s->after_return = false;
    for (const char *c = text; (c = strchr(c, '\n')); s->line++)
        if (strspn(++c, "+-." DIGITS) && !s->swallowing_line)
            s->swallowing_line = s->line;
    if (s->next_cell == r->cells && *text == '#' && !marks_missing(text)) {
        r->comment = true;
        text += strspn(text, "# ");
    }
    if (!*text && s->separator == ' ' && (!field || r->comment))
        return;
    cell c = *s->next_cell++ = read_cell(text);
    /* A lone "" is how pandas writes a missing value, so it is no blank line. */
    if (*text || (field && s->next_cell == r->cells + 1))
        r->width = (int)(s->next_cell - r->cells);
    r->numbers += c.kind == CELL_NUMBER;
    r->words += c.kind == CELL_WORD;
    r->damaged += c.kind == CELL_DAMAGED;
}

static void end_row(int terminator, void *user)
{
    splitter *s = user;
    bool filled = s->row->numbers || s->row->words || s->row->damaged;
    s->line += !(terminator == '\n' && s->after_return);
    s->after_return = terminator == '\r';
    s->row += filled || s->row->comment || (s->row->width && s->next_cell == s->row->cells + 1);
    *s->row = (row){.cells = s->next_cell, .line = s->line};
}

/* The last is the mark that ends a file from DOS. */
static int is_padding(unsigned char c)
{
    return c == ' ' || c == '\t' || c == 0x1A;
}

static bool parse(struct csv_parser *parser, const char *text, size_t length, splitter *s)
{
    char part[4096];
    for (size_t done = 0; done < length; done += sizeof part) {
        size_t count = LESSER(sizeof part, length - done);
        for (size_t i = 0; i < count; i++)
            part[i] = (char)(text[done + i] == '\t' && s->separator == ' ' ? ' ' : text[done + i]);
        if (csv_parse(parser, part, count, take_cell, end_row, s) != count)
            return false;
    }
    return csv_fini(parser, take_cell, end_row, s) == 0;
}

lks_status split_table(const char *text, size_t length, char separator, table *t)
{
    size_t rows = 2, cells = 1;
    for (size_t i = 0; i < length; i++) {
        rows += text[i] == '\n' || text[i] == '\r';
        cells += text[i] == '\n' || text[i] == '\r' || text[i] == separator || text[i] == '\t';
    }
    *t = (table){0};
    TRY(array_create(&t->memory, LKS_U8, LKS_SHAPE(rows * sizeof(row) + cells * sizeof(cell) + length + 1)));
    splitter s = {separator, t->memory.data, .line = 1};
    s.next_cell = (cell *)(s.row + rows);
    s.next_text = (char *)(s.next_cell + cells);
    *s.row = (row){.cells = s.next_cell, .line = 1};
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL | CSV_APPEND_NULL | CSV_EMPTY_IS_NULL);
    csv_set_delim(&parser, separator);
    csv_set_space_func(&parser, is_padding);
    csv_set_blk_size(&parser, GREATER(length / 16, 128)); /* it grows by this much at a time */
    bool parsed = parse(&parser, text, length, &s);
    csv_free(&parser);
    t->rows = t->memory.data;
    t->end = s.row;
    if (!parsed)
        return out_of_memory("a table");
    return s.swallowing_line
               ? bad_input("line %d opens a quote that takes in the numbers below it", s.swallowing_line)
               : success();
}
