#include "compare/program/charts/chart.h"

#include "common/embed.h"
#include "common/lists.h"
#include "compare/program/charts/gnuplot.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

EMBED(style_script, "plots/style.gp");
EMBED(lines_script, "plots/lines.gp");
EMBED(rows_script, "plots/rows.gp");
EMBED(export_script, "plots/export.gp");

/* In characters. */
enum { TITLE_WIDTH = 58, LINE_WIDTH = 76, HEADING_WIDTH = 72, LABEL_WIDTH = 28, NAME_WIDTH = 56 };

/* A chart is about 600 pixels wide, so a column is two of them. With more rows, its PNG grows too tall to
 * open. */
enum { MOST_POINTS = 2000, COLUMNS = 300, MOST_ROWS = 200 };

static int series_of(const chart *c, const point *p)
{
    int i = 0;
    while (i < c->series_count && !text_is(c->series[i].name, p->series.name))
        i++;
    return i;
}

void chart_add(chart *c, point p)
{
    const axis *measured = c->form == CHART_LINES ? &c->y : &c->x;
    if (!axis_can_show(&c->x, p.x) || (c->form == CHART_LINES && !axis_can_show(&c->y, p.y)))
        return;
    if (!(p.high > 0) || !axis_can_show(measured, p.low) || !axis_can_show(measured, p.high))
        p.low = p.high = c->form == CHART_LINES ? p.y : p.x;
    p.y = c->form == CHART_LINES ? p.y : c->row_count;
    if (series_of(c, &p) == c->series_count)
        APPEND(c->pool, c->series, c->series_count, p.series);
    APPEND(c->pool, c->points, c->point_count, p);
}

void chart_add_row(chart *c, const char *label, const char *note)
{
    row added = {label, note};
    APPEND(c->pool, c->rows, c->row_count, added);
}

/* Keeps the lowest and the highest of the points that share a series, a column, a ring and any row. */
static void keep_extremes(chart *c)
{
    double left = INFINITY, right = -INFINITY;
    for (const point *p = c->points; p < c->points + c->point_count; p++) {
        left = fmin(left, c->x.least ? fmax(p->x, c->x.least) : p->x);
        right = fmax(right, p->x);
    }
    bool logarithmic = left > 0 && c->x.scale != SCALE_LINEAR;
    text_set cells = {0};
    int *cell_of = zeroed(c->point_count, sizeof *cell_of),
        (*extremes)[2] = zeroed(c->point_count, sizeof *extremes);
    for (int i = 0; i < c->point_count; i++) {
        const point *p = &c->points[i];
        double x = fmax(p->x, left),
               along = logarithmic ? log(x / left) / log(right / left) : (x - left) / (right - left);
        char cell[64];
        snprintf(cell, sizeof cell, "%d %d %d %d", series_of(c, p), along > 0 ? (int)(COLUMNS * along) : 0,
                 p->ringed, c->rows ? (int)p->y : 0);
        int known = cells.texts.count, *ends = extremes[cell_of[i] = set_add(&cells, cell)];
        ends[0] = cell_of[i] == known || p->y < c->points[ends[0]].y ? i : ends[0];
        ends[1] = cell_of[i] == known || p->y > c->points[ends[1]].y ? i : ends[1];
    }
    int kept = 0;
    for (int i = 0; i < c->point_count; i++)
        if (extremes[cell_of[i]][0] == i || extremes[cell_of[i]][1] == i)
            c->points[kept++] = c->points[i];
    c->left_out =
        kept < c->point_count ? "Of points that lie close together, only the extremes are drawn." : NULL;
    c->point_count = kept;
    set_free(&cells);
    free(cell_of);
    free(extremes);
}

void chart_thin(chart *c)
{
    if (c->point_count > MOST_POINTS)
        keep_extremes(c);
    if (c->row_count <= MOST_ROWS)
        return;
    c->left_out = kept_text(c->pool, "Only the first %d of %d rows are drawn.", MOST_ROWS, c->row_count);
    c->row_count = MOST_ROWS;
    while (c->point_count && c->points[c->point_count - 1].y > MOST_ROWS)
        c->point_count--;
}

/* A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
static void write_cell(const chart *c, FILE *out, const char *text)
{
    const char *plain = text_make_plain(kept_text(c->pool, "%s", text ? text : ""));
    fputs(strspn(plain + strspn(plain, " "), "=+-@") ? ",\"'" : ",\"", out);
    for (; *plain; plain++)
        fprintf(out, *plain == '"' ? "\"%c" : "%c", *plain);
    fputc('"', out);
}

/* Text comes last, where gnuplot need not read it. */
void chart_write_data(const chart *c, FILE *out)
{
    fputs("series", out);
    write_cell(c, out, c->x.column);
    write_cell(c, out, c->rows ? "row" : c->y.column);
    fputs(c->rows ? ",low,high,ringed,name,problem,label\n" : ",low,high,ringed,name,problem\n", out);
    for (int s = 0; s < c->series_count; s++)
        for (const point *p = c->points; p < c->points + c->point_count; p++) {
            if (!text_is(p->series.name, c->series[s].name))
                continue;
            fprintf(out, "%d,%.12g,%.9g,%.9g,%.9g,%d", s + 1, p->x, p->y, p->low, p->high, p->ringed);
            write_cell(c, out, p->series.name);
            write_cell(c, out, p->about);
            if (c->rows)
                write_cell(c, out, c->rows[(int)p->y - 1].label);
            fputc('\n', out);
        }
}

/* The bytes in the first `most` characters. */
static int bytes_within(const char *text, int most)
{
    int bytes = 0;
    while (text[bytes] && ((text[bytes] & 0xC0) == 0x80 || most-- > 0))
        bytes++;
    return bytes;
}

/* Long names tend to differ at their ends, so it is the middle that is cut. */
static const char *literal(const chart *c, const char *text, int most)
{
    int characters = 0;
    for (const char *at = text; *at; at++)
        characters += (*at & 0xC0) != 0x80;
    if (characters > most)
        text = kept_text(c->pool, "%.*s…%s", bytes_within(text, most - most / 3 - 1), text,
                         text + bytes_within(text, characters - most / 3));
    return keep(c->pool, gnuplot_string(text));
}

/* Up to three lines, broken between words. */
static void write_subtitle(const chart *c, FILE *out)
{
    char *lines = NULL;
    int count = 0;
    for (const char *at = c->subtitle; *at && count < 3; count++) {
        int length = count == 2 ? (int)strlen(at) : bytes_within(at, LINE_WIDTH);
        const char *space = at[length] ? memrchr(at, ' ', length + 1) : NULL;
        length = space ? (int)(space - at) : length;
        text_join(&lines, ".\"\\n\".", "%s", literal(c, kept_text(c->pool, "%.*s", length, at), LINE_WIDTH));
        at += length + (space != NULL);
    }
    const char *remarks[] = {c->remark, c->left_out};
    for (size_t i = 0; i < COUNT_OF(remarks); i++)
        if (remarks[i]) {
            text_join(&lines, ".\"\\n\".", "%s", literal(c, remarks[i], LINE_WIDTH));
            count++;
        }
    fprintf(out, "subtitle = %s\nsubtitle_lines = %d\n", lines ? (char *)keep(c->pool, lines) : "''", count);
}

static void write_series(const chart *c, FILE *out)
{
    fprintf(out, "\nseries = %d\nshow_key = %d\nbars = %d\n", c->series_count, !c->no_key,
            c->form == CHART_BARS);
    fputs("array name[series]; array colour[series]; array dash[series]; array line[series]; "
          "array symbols[series]\n",
          out);
    for (int i = 1; i <= c->series_count; i++) {
        const series *s = &c->series[i - 1];
        fprintf(out, "name[%d] = %s; colour[%d] = %d; dash[%d] = %d; line[%d] = %d; symbols[%d] = %d\n", i,
                literal(c, s->name, NAME_WIDTH), i, s->colour, i, s->dash, i,
                c->form == CHART_LINES && !s->no_line, i, !s->no_symbols);
    }
}

static void write_rows(const chart *c, FILE *out)
{
    fprintf(out, "\nrows = %d\narray label[rows]; array note[rows]; array heading[rows]\n", c->row_count);
    for (int i = 1; i <= c->row_count; i++) {
        const row *r = &c->rows[i - 1];
        fprintf(out, "label[%d] = %s; note[%d] = %s; heading[%d] = %d\n", i,
                literal(c, r->label, r->note ? LABEL_WIDTH : HEADING_WIDTH), i,
                literal(c, r->note ? r->note : "", LABEL_WIDTH), i, !r->note);
    }
}

static void write_axis(const chart *c, FILE *out, char name)
{
    const axis *a = name == 'x' ? &c->x : &c->y;
    double *values = keep(c->pool, zeroed(3 * (size_t)c->point_count, sizeof *values));
    int count = 0;
    for (const point *p = c->points; p < c->points + c->point_count; p++) {
        values[count++] = name == 'x' ? p->x : p->y;
        if (name == 'y' || c->rows) {
            values[count++] = p->low;
            values[count++] = p->high;
        }
    }
    fprintf(out, "\n%c_label = %s\n", name, literal(c, a->label ? a->label : "", NAME_WIDTH));
    axis_write(out, name, a, values, count, c->rows ? 4 : name == 'x' ? 6 : 7);
}

void chart_write_script(const chart *c, const char *stem, FILE *out)
{
    fprintf(out, "# Edit this, and run `gnuplot %s.gp` in its folder.\nreset session\nset encoding utf8\n",
            stem);
    fprintf(out, "stem = '%s'\ntitle_text = %s\n", stem, literal(c, c->title, TITLE_WIDTH));
    write_subtitle(c, out);
    write_series(c, out);
    write_axis(c, out, 'x');
    if (c->rows)
        write_rows(c, out);
    else
        write_axis(c, out, 'y');
    fprintf(out, "\n%s\n%s\n%s", style_script, c->rows ? rows_script : lines_script, export_script);
}
