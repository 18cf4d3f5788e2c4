#include "compare/program/charts/chart.h"

#include "common/embed.h"
#include "compare/program/charts/gnuplot.h"

#include <math.h>
#include <string.h>

EMBED(style_script, "plots/style.gp");
EMBED(lines_script, "plots/lines.gp");
EMBED(rows_script, "plots/rows.gp");
EMBED(export_script, "plots/export.gp");

/* In characters. */
enum { TITLE_WIDTH = 58, LINE_WIDTH = 76, HEADING_WIDTH = 72, LABEL_WIDTH = 28, NAME_WIDTH = 56 };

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
    if (c->remark)
        text_join(&lines, ".\"\\n\".", "%s", literal(c, c->remark, LINE_WIDTH));
    fprintf(out, "subtitle = %s\nsubtitle_lines = %d\n", lines ? (char *)keep(c->pool, lines) : "''",
            count + (c->remark != NULL));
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
