/* Tables of numbers, as spreadsheets, NumPy, pandas and people write them. One row or one column has one
 * axis. */
#include "compare/files/codec.h"

#include "common/text.h"
#include "compare/files/columns.h"

#include <iconv.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The separator is chosen on the start of a file, which is far more than any title takes. */
enum { LARGEST_FILE = 256 << 20, SAMPLE_BYTES = 1 << 20 };

/* The one that gives most numbers, where a row's count for less as it has more that is no number. */
static lks_status choose_separator(const char *text, size_t length, char *chosen)
{
    double best = -1;
    for (const char *separator = "\t;,| "; *separator; separator++) {
        table t;
        double score = 0;
        lks_status status = split_table(text, LESSER(length, SAMPLE_BYTES), *separator, &t);
        for (const row *r = next_row(&t, NULL); r < t.end; r = next_row(&t, r))
            score += r->numbers ? (double)r->numbers * r->numbers / (r->numbers + r->words + r->damaged) : 0;
        array_free(&t.memory);
        if (status.code == LKS_ERROR_MEMORY)
            return status;
        *chosen = (char)(score > best ? *separator : *chosen);
        best = GREATER(score, best);
    }
    return success();
}

/* "0,5" on every line is one column with decimal commas, or two of whole numbers. `whole` is the table split
 * at tabs. */
static lks_status settle_pairs(const table *whole, char *separator)
{
    selection s;
    bool decimal = false;
    bool found = !select_numbers(whole, NULL, &s).code;
    free(s.columns);
    if (!found || (s.top > whole->rows && strchr(cell_at(s.top - 1, 0)->text, ',')))
        return success();
    for (const row *r = s.top; r < whole->end; r = next_row(whole, r)) {
        const char *text = r->cells[0].text, *comma = strchr(text, ',');
        if (r->width != 1 || !r->numbers || strchr(text, '.'))
            return success();
        decimal = decimal || !comma || (comma[1] == '0' && comma[2] >= '0' && comma[2] <= '9');
    }
    *separator = '\t';
    return decimal ? success()
                   : bad_input(
                         "line %d: '%.40s' is one number with a decimal comma, or two; write decimal points, "
                         "or put two names such as x,y above two columns",
                         s.top->line, s.top->cells[0].text);
}

static lks_status find_separator(const char *text, size_t length, char *separator)
{
    TRY(choose_separator(text, length, separator));
    if (*separator != ',')
        return success();
    table whole;
    lks_status status =
        split_table(text, length, '\t', &whole).code ? success() : settle_pairs(&whole, separator);
    array_free(&whole.memory);
    return status;
}

static lks_status check_row(const selection *s, const row *r)
{
    static const char *const summaries[] = {"total", "totals", "sum", "mean", "average"};
    bool alike = r->width <= s->widest;
    for (int i = 0; i < s->count; i++) {
        const cell *c = cell_at(r, s->columns[i]);
        alike = alike && s->columns[i] < r->width;
        if (c->kind == CELL_EMPTY && s->columns[i] < r->width)
            return bad_input("line %d has an empty cell; write nan for a missing value", r->line);
        if (c->kind != CELL_EMPTY && c->kind != CELL_NUMBER)
            return bad_input(
                "line %d: '%.40s' is not a number; mend it, or start the line with # to leave it out",
                r->line, c->text);
    }
    if (!alike)
        return bad_input("line %d has %d value%s, and line %d has %d", r->line, r->width, plural(r->width),
                         s->model->line, s->model->width);
    if (!s->by_name && r->numbers != s->model->numbers)
        return bad_input("line %d has a number where line %d has text or an empty cell", r->line,
                         s->model->line);
    for (size_t i = 0; i < COUNT_OF(summaries) && r->words; i++)
        if (strcasecmp(r->cells[0].text, summaries[i]) == 0)
            return bad_input("line %d is a row of '%s'; delete it, or start it with #", r->line,
                             r->cells[0].text);
    return success();
}

static bool may_part_thousands(const char *number)
{
    const char *digits = number + strspn(number, "+-"), *comma = strchr(number, ',');
    return *digits != '0' && comma > digits && comma - digits <= 3 && strspn(comma + 1, "0123456789") == 3 &&
           !comma[4];
}

static lks_status check_decimal_marks(const table *t, const selection *s, char separator)
{
    const char *point = NULL, *comma = NULL;
    int line = 0;
    /* Those who separate with semicolons do so because their commas are decimal. */
    bool decimal = separator == ';';
    for (const row *r = s->top; r < t->end; r = next_row(t, r))
        for (int i = 0; i < s->count; i++) {
            const char *text = r->cells[s->columns[i]].text;
            point = !point && strchr(text, '.') ? text : point;
            if (!strchr(text, ','))
                continue;
            line = comma ? line : r->line;
            comma = comma ? comma : text;
            decimal = decimal || !may_part_thousands(text);
        }
    if (comma && point)
        return bad_input("it has both '%.40s' and '%.40s'; use one decimal mark, and none between thousands",
                         point, comma);
    if (comma && !decimal)
        return bad_input("line %d: the comma in '%.40s' may be decimal or between thousands; write decimal "
                         "points, and nothing between thousands",
                         line, comma);
    return success();
}

/* A spreadsheet saves an empty cell of a single column as a blank line, and skipping that would move every
 * later value up. Blanks beside a comment, or after every value, are only spacing. */
static lks_status check_gaps(const table *t, const selection *s)
{
    int gap = 0;
    bool unspaced = false;
    for (const row *r = s->top + 1; r < t->end && s->count == 1 && s->model->words + s->model->numbers == 1;
         r++) {
        bool values = !r->comment && !r[-1].comment, adjacent = r->line == r[-1].line + 1;
        unspaced = unspaced || (values && adjacent);
        gap = !gap && values && !adjacent ? r[-1].line + 1 : gap;
    }
    return gap && unspaced
               ? bad_input("line %d is blank within the column; delete it, or write nan for a missing value",
                           gap)
               : success();
}

static lks_status take_numbers(const table *t, char separator, const selection *s, array *a)
{
    int64_t rows = 0;
    for (const row *r = s->top; r < t->end; r = next_row(t, r), rows++)
        TRY(check_row(s, r));
    TRY(check_decimal_marks(t, s, separator));
    TRY(check_gaps(t, s));
    TRY(array_create(a, LKS_F64,
                     rows == 1 || s->count == 1 ? LKS_SHAPE(rows * s->count) : LKS_SHAPE(rows, s->count)));
    double *value = a->data;
    for (const row *r = s->top; r < t->end; r = next_row(t, r))
        for (int i = 0; i < s->count; i++)
            *value++ = r->cells[s->columns[i]].value;
    a->column = s->count == 1;
    return success();
}

static lks_status parse(const char *text, size_t length, const char *names, array *a)
{
    size_t mark = strncmp(text, "\uFEFF", 3) == 0 ? 3 : 0;
    char separator = 0;
    table t = {0};
    selection s = {0};
    if (memchr(text, 0, length))
        return bad_input("it is not text, or is UTF-16 with no byte-order mark; save it as CSV in UTF-8");
    TRY(find_separator(text + mark, length - mark, &separator));
    lks_status status = split_table(text + mark, length - mark, separator, &t);
    if (!status.code)
        status = select_numbers(&t, names, &s);
    if (!status.code)
        status = take_numbers(&t, separator, &s, a);
    free(s.columns);
    array_free(&t.memory);
    return status;
}

/* Excel's "Unicode text". Its byte-order mark tells iconv the rest. */
static lks_status parse_utf16(char *wide, size_t length, const char *names, array *a)
{
    size_t room = length / 2 * 3; /* the most that UTF-8 needs */
    char *text = zeroed(room + 1, 1), *end = text;
    iconv_t decoder = iconv_open("UTF-8", "UTF-16");
    bool opened = (intptr_t)decoder != -1;
    lks_status status =
        opened && iconv(decoder, &wide, &length, &end, &room) == 0
            ? parse(text, end - text, names, a)
            : bad_input("it starts as UTF-16, but can't be read as that; save it as CSV in UTF-8");
    if (opened)
        iconv_close(decoder);
    free(text);
    return status;
}

/* Returns the locale to go back to. */
static locale_t use_decimal_points(void)
{
    return uselocale(must_have(newlocale(LC_ALL_MASK, "C", (locale_t)0)));
}

static lks_status read_table(FILE *file, int64_t length, const char *names, array *a)
{
    if (length > LARGEST_FILE)
        return bad_input("a table of text may take %d MiB at most; use .npy", LARGEST_FILE >> 20);
    char *text = zeroed(length + 1, 1);
    locale_t before = use_decimal_points();
    bool whole = (int64_t)fread(text, 1, length, file) == length;
    bool wide = strncmp(text, "\xFF\xFE", 2) == 0 || strncmp(text, "\xFE\xFF", 2) == 0;
    lks_status status = !whole ? bad_input("it changed or failed while it was being read")
                        : wide ? parse_utf16(text, length, names, a)
                               : parse(text, length, names, a);
    freelocale(uselocale(before));
    free(text);
    text_make_plain(status.message);
    return status;
}

static lks_status accepts_csv(const contents *c)
{
    if (c->shape.rank > 2 || dtype_of(c->type)->lanes > 1)
        return bad_input("CSV holds real numbers on one or two axes, and this is %s %s; use .npy",
                         shape_as_text(&c->shape).text, dtype_of(c->type)->name);
    return success();
}

/* The fewest digits that read back the same. */
static void write_real(FILE *file, double value, bool single)
{
    char text[40];
    for (int digits = single ? 6 : 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        double back = strtod(text, NULL);
        if ((single ? (float)back : back) == value)
            break;
    }
    fputs(text, file);
}

static lks_status write_csv(FILE *file, const array *a)
{
    int64_t columns = a->shape.rank == 2 ? a->shape.extent[1] : 1;
    locale_t before = use_decimal_points();
    for (int64_t i = 0, count = array_scalars(a); i < count; i++) {
        if (dtype_of(a->type)->real)
            write_real(file, (double)array_at(a, i), a->type != LKS_F64);
        else
            fprintf(file, "%.0Lf", array_at(a, i));
        /* The space keeps "1, 5" from being read as one and a half. */
        fputs((i + 1) % columns == 0 ? "\n" : columns == 2 ? ", " : ",", file);
    }
    freelocale(uselocale(before));
    return success();
}

const codec csv_codec = {.read_columns = read_table, .accepts = accepts_csv, .write = write_csv};
