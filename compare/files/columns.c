#include "compare/files/columns.h"

#include "common/lists.h"

#include <assert.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { MOST_NAMES = 8 };

/* "1.5 m" is a number gone wrong, and its column must not be dropped for it. */
static bool is_text(const cell *c)
{
    return c->kind == CELL_WORD && !strspn(c->text + strspn(c->text, "+-."), "0123456789");
}

static int leading_text(const row *r)
{
    int count = 0;
    while (count < r->width && (r->cells[count].kind == CELL_EMPTY || is_text(&r->cells[count])))
        count++;
    return count;
}

/* pandas heads unnamed columns ",0,1,2". */
static bool numbers_the_columns(const table *t, const row *r)
{
    bool counting = r->width > 1 && r->cells[0].kind == CELL_EMPTY;
    for (int i = 1; i < r->width; i++)
        counting = counting && r->cells[i].kind == CELL_NUMBER && r->cells[i].value == i - 1;
    return counting && next_row(t, r) < t->end && next_row(t, r)->cells[0].kind != CELL_EMPTY;
}

/* The first row of numbers alone or, where every row has a name, the first with the most numbers. */
static const row *find_model(const table *t)
{
    const row *best = NULL;
    for (const row *r = next_row(t, NULL); r < t->end; r = next_row(t, r)) {
        if (!r->numbers || (!best && numbers_the_columns(t, r)))
            continue;
        if (!r->words && !r->damaged)
            return r;
        best = !best || r->numbers > best->numbers ? r : best;
    }
    return best;
}

/* A row above the model that is as wide and holds a number is a faulty row of the table, and no title. */
static const row *find_top(const table *t, const row *model)
{
    for (const row *first = next_row(t, NULL), *r = first; r < model; r = next_row(t, r)) {
        bool numeric =
            r->numbers || (r->damaged ? r->damaged >= r->words : !r->words && !next_row(t, r)->words);
        bool under_header = model->width == 1 && r != first && r->line + 1 == model->line;
        if (!numbers_the_columns(t, r) &&
            ((numeric && (r->width == model->width || under_header)) || r->numbers > r->words + r->damaged))
            return r;
    }
    return model;
}

/* pandas and R number the rows, in a first column whose name is empty. */
static bool has_row_numbers(const table *t, const selection *s, const row *header, int first)
{
    if (!header || header->width != s->model->width || cell_at(header, first)->kind != CELL_EMPTY ||
        cell_at(header, first + 1)->kind == CELL_EMPTY)
        return false;
    for (const row *r = s->top; r < t->end; r = next_row(t, r))
        if (cell_at(r, first)->kind != CELL_NUMBER || fmod(cell_at(r, first)->value, 1) != 0)
            return false;
    return true;
}

/* Columns of text are passed over: names on the left, and under a header remarks anywhere. */
static void take_in_order(const table *t, selection *s)
{
    const row *header = s->top > t->rows && s->top[-1].width >= s->model->width ? s->top - 1 : NULL;
    int first = leading_text(s->model);
    s->widest = s->model->width;
    for (const row *r = t->rows; r < s->top; r++)
        s->widest = GREATER(s->widest, r->width);
    first += has_row_numbers(t, s, header, first);
    for (int i = first; i < s->model->width; i++)
        if (!header || !is_text(&s->model->cells[i]))
            s->columns[s->count++] = i;
}

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (unsigned char)c >= 0x80;
}

/* "x" is a word of "X (m)" and of "pos_x", and not of "index". */
static bool has_word(const char *heading, const char *word)
{
    for (const char *at = heading; (at = strcasestr(at, word)); at++)
        if ((at == heading || !is_letter(at[-1])) && !is_letter(at[strlen(word)]))
            return true;
    return false;
}

/* A unit after a space, as in "east (m)", is no column of its own even where spaces part the cells. */
static bool is_heading(const cell *c)
{
    return *c->text != '(' && *c->text != '[';
}

/* The first of the spellings that is there counts, and "x" is taken before "x error". -1 if there is none. */
static lks_status find_column(const row *header, const char *spellings, int *found)
{
    text_list words = split_text(spellings, "|");
    size_t shortest = SIZE_MAX;
    const char *twin = NULL;
    *found = -1;
    for (int w = 0; w < words.count && *found < 0; w++)
        for (int i = 0, column = 0; i < header->width; column += is_heading(&header->cells[i++])) {
            const char *heading = header->cells[i].text;
            if (!is_heading(&header->cells[i]) || strlen(heading) > shortest ||
                !has_word(heading, words.at[w]))
                continue;
            twin = strlen(heading) == shortest ? heading : NULL;
            shortest = strlen(heading);
            *found = column;
        }
    texts_free(&words);
    return twin ? bad_input("line %d: '%.40s' and another column may both be %.*s; rename one", header->line,
                            twin, (int)strcspn(spellings, "|"), spellings)
                : success();
}

/* A header that names some of the columns, and all of those in their usual places, changes nothing. */
static lks_status take_by_name(const row *header, const text_list *wanted, selection *s)
{
    int width = 0, missing = -1, moved = -1, named[MOST_NAMES];
    for (int i = 0; i < header->width; i++)
        width += is_heading(&header->cells[i]);
    /* A column of names may have no heading, and one of remarks no cell in the model. */
    int unheaded = GREATER(s->model->width - width, 0);
    if (unheaded > leading_text(s->model) || (header->comment && width != s->model->width))
        return success();
    for (int i = 0; i < wanted->count; i++) {
        TRY(find_column(header, wanted->at[i], &named[i]));
        missing = named[i] < 0 ? i : missing;
        if (named[i] < 0)
            continue;
        named[i] += unheaded;
        moved = i >= s->count || named[i] != s->columns[i] ? i : moved;
        /* A title may have these words too, all in one cell or beyond the numbers. */
        bool title = named[i] >= s->model->width;
        for (int other = 0; other < i; other++)
            title = title || named[other] == named[i];
        if (title)
            return success();
    }
    if (missing >= 0 && moved >= 0 && width + unheaded == s->model->width)
        return bad_input("line %d names a column for %.*s, but none is named %s", header->line,
                         (int)strcspn(wanted->at[moved], "|"), wanted->at[moved], wanted->at[missing]);
    if (missing < 0) {
        memcpy(s->columns, named, wanted->count * sizeof *named);
        s->count = wanted->count;
        s->widest = width + unheaded;
        s->by_name = true;
    }
    return success();
}

lks_status select_numbers(const table *t, const char *names, selection *s)
{
    *s = (selection){.model = find_model(t)};
    for (const row *r = next_row(t, NULL); r < t->end && !s->model; r = next_row(t, r))
        s->model = r->damaged ? r : NULL;
    if (!s->model)
        return bad_input("it holds no numbers");
    s->top = find_top(t, s->model);
    s->columns = zeroed(s->model->width, sizeof *s->columns);
    take_in_order(t, s);
    if (!names)
        return success();
    text_list wanted = split_text(names, ",");
    assert(wanted.count <= MOST_NAMES);
    lks_status status = success();
    /* A row of units may lie between the header and the numbers. */
    for (ptrdiff_t above = 1; above <= LESSER(s->top - t->rows, 2) && !status.code && !s->by_name; above++)
        status = take_by_name(s->top - above, &wanted, s);
    texts_free(&wanted);
    return status;
}
