#include "compare/files/csv_row.h"

#include "common/text.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

enum { LONGEST_CELL = 400 }; /* "%f" of the largest double is 316 long */

static locale_t plain_locale(void)
{
    return must_have(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

/* Copies the cell without its quotes and outer spaces. Returns the start of the next, or NULL. */
static const char *next_cell(const char *at, char separator, char *cell)
{
    size_t length = 0;
    bool quoted = false;
    at += separator == ' ' ? strspn(at, " \t") : 0;
    for (; *at && (quoted || !(*at == separator || (separator == ' ' && *at == '\t'))); at++) {
        if (*at == '"')
            quoted = !quoted;
        else if (length == LONGEST_CELL - 1)
            cell[length - 1] = '?';
        else if (length || (*at != ' ' && *at != '\t'))
            cell[length++] = *at;
    }
    while (length && (cell[length - 1] == ' ' || cell[length - 1] == '\t'))
        length--;
    cell[length] = '\0';
    return *at ? at + 1 : NULL;
}

/* Also takes a decimal comma and Fortran's D exponent. */
static bool parse_number(const char *cell, double *value)
{
    char plain[LONGEST_CELL], *end = NULL;
    size_t length = 0;
    for (const char *c = cell; *c; c++)
        plain[length++] = (char)(*c == ',' && strspn(c + 1, DIGITS) ? '.'
                                 : *c == 'D' || *c == 'd'           ? 'e'
                                                                    : *c);
    plain[length] = '\0';
    locale_t locale = plain_locale();
    errno = 0;
    *value = strtod_l(plain, &end, locale);
    bool overflowed = errno == ERANGE && isinf(*value);
    freelocale(locale);
    return length && !*end && !overflowed && !strpbrk(cell, "xX(");
}

/* As spreadsheets and R write a value that is not there. */
static bool marks_missing(const char *text, size_t length)
{
    static const char *const marks[] = {"NA",      "N/A",     "null",  "None",  "-",     "#N/A",
                                        "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (strlen(marks[i]) == length && strncasecmp(text, marks[i], length) == 0)
            return true;
    return false;
}

static void keep_first(cell_text *kept, const char *cell)
{
    if (!*kept->text) {
        snprintf(kept->text, sizeof kept->text, "%.39s", cell);
        text_make_plain(kept->text);
    }
}

static void note_decimal_mark(csv_row *row, const char *cell)
{
    const char *digits = cell + strspn(cell, "+-"), *comma = strchr(cell, ',');
    if (strchr(cell, '.'))
        keep_first(&row->point, cell);
    if (!comma)
        return;
    bool like_thousands = *digits != '0' && comma > digits && comma - digits <= 3 &&
                          strspn(comma + 1, DIGITS) == 3 && !comma[4];
    keep_first(like_thousands ? &row->doubtful_comma : &row->comma, cell);
}

csv_row csv_read_row(const char *line, char separator, double *values)
{
    csv_row row = {.counting = true};
    char cell[LONGEST_CELL] = "";
    for (int64_t column = 0; line; column++) {
        double value = 0;
        line = next_cell(line, separator, cell);
        row.indent += !*cell && !row.cells;
        if (!*cell)
            continue;
        row.cells = column + 1 - row.indent;
        if (!parse_number(cell, &value)) {
            bool numeric = strspn(cell + strspn(cell, "+-."), DIGITS) && !strchr(cell, ' ');
            row.damaged = row.damaged || numeric || marks_missing(cell, strlen(cell));
            keep_first(&row.word, cell);
            continue;
        }
        note_decimal_mark(&row, cell);
        row.counting = row.counting && value == (double)row.numbers;
        if (values)
            values[row.numbers] = value;
        row.numbers++;
    }
    return row;
}

bool csv_is_idle(const char *line)
{
    line += strspn(line, " \t");
    if (*line == '#')
        return !marks_missing(line, strcspn(line, " \t,;|"));
    return !text_is(line, "\"\"") && !line[strspn(line, " \t,;|\"")];
}

cell_text csv_number(double value, bool single)
{
    cell_text result = {""};
    locale_t locale = plain_locale(), before = uselocale(locale);
    for (int digits = single ? 6 : 15; digits <= 17; digits++) {
        snprintf(result.text, sizeof result.text, "%.*g", digits, value);
        double back = strtod(result.text, NULL);
        if ((single ? (float)back : back) == value)
            break;
    }
    uselocale(before);
    freelocale(locale);
    return result;
}
