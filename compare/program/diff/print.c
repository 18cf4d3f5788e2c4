/* A comparison as a table, for a terminal or in Markdown. */
#include "compare/program/diff/diff.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { VERDICT, VARIANT, OLD, NEW, RATIO, NOISE, PROBLEM, COLUMNS };

typedef struct {
    const char *cell[COLUMNS];
} line;

static const line headings = {{"Verdict", "Variant", "Old", "New", "Change", "Noise", "Problem"}};
static const char *const kind_names[CHANGE_KINDS] = {"broke",  "slower",      "still wrong", "fixed",
                                                     "faster", "not checked", "unclear",     "same"};

static const char *ratio_text(pool *p, const char *sign, double ratio)
{
    return ratio >= 2 ? kept_text(p, "%.3gx", ratio) : kept_text(p, "%s%.1f%%", sign, 100 * fabs(ratio - 1));
}

static line line_of(pool *p, const diff_row *row, int more)
{
    char *problem = text_of("%s", row->problem);
    if (*row->remark)
        text_join(&problem, ": ", "%s", row->remark);
    if (more)
        text_add(&problem, " (and %d more problem%s)", more, plural(more));
    line l = {{kind_names[row->kind], row->variant, row->before, row->after, "", "", keep(p, problem)}};
    if (row->timed) {
        double ratio = row->shift.after / row->shift.before;
        l.cell[OLD] = kept_text(p, "%s", seconds_figure(row->shift.before).text);
        l.cell[NEW] = kept_text(p, "%s", seconds_figure(row->shift.after).text);
        l.cell[RATIO] = ratio_text(p, ratio < 1 ? "-" : "+", ratio);
        l.cell[NOISE] = ratio_text(p, "", row->margin);
    }
    return l;
}

/* Every timed problem has a line. A variant's other problems share one for each kind of change. */
static int lines_of(diff *d, change_kind first, change_kind last, line *lines)
{
    int count = 0;
    lines[count++] = headings;
    const diff_row *end = d->rows + d->row_count;
    for (change_kind kind = first; kind <= last; kind++) {
        const char *told = NULL;
        for (const diff_row *row = d->rows; row < end; row++) {
            if (row->kind != kind || (!row->timed && (kind == CHANGE_SAME || row->variant == told)))
                continue;
            int more = 0;
            for (const diff_row *next = row + 1; !row->timed && next < end && next->variant == row->variant;
                 next++)
                more += next->kind == kind;
            lines[count++] = line_of(&d->pool, row, more);
            told = row->variant;
        }
    }
    return count;
}

static const char *plain(diff *d, const char *text)
{
    return text_make_plain(kept_text(&d->pool, "%s", text));
}

static void print_columns(const line *lines, int count, FILE *out)
{
    int widths[COLUMNS] = {0};
    for (int i = 0; i < count; i++)
        for (int c = 0; c < PROBLEM; c++)
            widths[c] = GREATER(widths[c], (int)strlen(lines[i].cell[c]));
    for (int i = 0; i < count; i++)
        for (int c = 0; c < COLUMNS; c++) {
            char *cell = text_make_plain(text_copy(lines[i].cell[c]));
            fprintf(out, "%*s%s", c < OLD ? -widths[c] : widths[c], cell, c == PROBLEM ? "\n" : "  ");
            free(cell);
        }
}

/* A backslash makes punctuation literal. It does not stop GitHub from linking an address or telling @someone,
 * which an empty comment does. */
static void print_escaped(diff *d, const char *text, FILE *out)
{
    for (const char *at = plain(d, text); *at; at++) {
        fprintf(out, ispunct((unsigned char)*at) && !strchr("=.,;:/+-%()", *at) ? "\\%c" : "%c", *at);
        if (strchr("@#", *at) || strncmp(at, "://", 3) == 0 || strncmp(at, "w.", 2) == 0)
            fputs("<!-- -->", out);
    }
}

static void print_markdown(diff *d, const line *lines, int count, FILE *out)
{
    for (int i = 0; i < count; i++) {
        for (int c = 0; c < COLUMNS; c++) {
            fputs("| ", out);
            print_escaped(d, lines[i].cell[c], out);
            fputc(' ', out);
        }
        fputs(i ? "|\n" : "|\n|---|---|--:|--:|--:|--:|---|\n", out);
    }
}

static const char *summary_of(diff *d)
{
    int counts[CHANGE_KINDS] = {0};
    char *text = NULL;
    for (int i = 0; i < d->row_count; i++)
        counts[d->rows[i].kind]++;
    for (int kind = 0; kind < CHANGE_KINDS; kind++)
        if (counts[kind])
            text_join(&text, ", ", "%d %s", counts[kind], kind_names[kind]);
    return text ? keep(&d->pool, text) : "nothing to compare";
}

static const char *thresholds_of(diff *d)
{
    double usual = threshold_for(NULL, d->options.threshold);
    for (const diff_row *row = d->rows; row < d->rows + d->row_count; row++)
        if (row->timed && row->threshold != usual)
            return kept_text(&d->pool, "%g%% behind the gate, and otherwise %g%%", 100 * row->threshold,
                             100 * usual);
    return kept_text(&d->pool, "%g%%", 100 * usual);
}

void diff_print(diff *d, bool markdown, FILE *out)
{
    line *lines = keep(&d->pool, zeroed(d->row_count + 1, sizeof *lines));
    int count = lines_of(d, CHANGE_BROKE, markdown ? CHANGE_UNCHECKED : CHANGE_SAME, lines);
    if (!markdown && count > 1)
        print_columns(lines, count, out);
    fprintf(out, markdown ? "**%s**: %s. The threshold is %s.\n" : "%s: %s. The threshold is %s.\n",
            diff_regressed(d) ? "Regression"
            : d->unfinished   ? "Unfinished"
                              : "No regression",
            summary_of(d), thresholds_of(d));
    for (int i = 0; i < d->warning_count; i++) {
        fputs(markdown ? "\n> Warning: " : "Warning: ", out);
        if (markdown)
            print_escaped(d, d->warnings[i], out);
        else
            fputs(plain(d, d->warnings[i]), out);
        fputs(".\n", out);
    }
    if (!markdown)
        return;
    if (count > 1) {
        fputc('\n', out);
        print_markdown(d, lines, count, out);
    }
    count = lines_of(d, CHANGE_UNCLEAR, CHANGE_SAME, lines);
    if (count > 1) {
        fputs("\n<details><summary>Unclear and same</summary>\n\n", out);
        print_markdown(d, lines, count, out);
        fputs("\n</details>\n", out);
    }
}
