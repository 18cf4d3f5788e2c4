/* The charts' files: written one by one, drawn by a single gnuplot, and then copied into the page. */
#include "compare/program/report/report.h"

#include "common/output_file.h"
#include "compare/program/charts/gnuplot.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

static const char *const endings[] = {"svg", "png", "pdf", "csv", "gp"};
enum { DRAWN_ENDINGS = 3 };

series series_for(const variant_results *c)
{
    return (series){.name = c->label, .colour = c->colour, .dash = c->source};
}

static lks_status write_files(report *r, const chart *c, const char *stem)
{
    output_file file;
    TRY(output_open(&file, kept_text(&r->pool, "%s/%s.csv", r->folder, stem)));
    chart_write_data(c, file.stream);
    TRY(output_close(&file, success()));
    TRY(output_open(&file, kept_text(&r->pool, "%s/%s.gp", r->folder, stem)));
    chart_write_script(c, stem, file.stream);
    return output_close(&file, success());
}

/* Some file systems ignore case. */
static bool take_stem(report *r, const char *stem)
{
    char *lower = kept_text(&r->pool, "%s", stem);
    for (char *at = lower; *at; at++)
        *at = (char)tolower(*at);
    return set_add_new(&r->stems, lower);
}

static lks_status make_way(report *r, const char *stem)
{
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        TRY(check_not_input(kept_text(&r->pool, "%s/%s.%s", r->folder, stem, endings[i])));
    /* An earlier report's picture must not stand in for one that can't be drawn now. */
    for (int i = 0; i < DRAWN_ENDINGS; i++)
        unlink(kept_text(&r->pool, "%s/%s.%s", r->folder, stem, endings[i]));
    return success();
}

const char *place_chart(report *r, const char *kind, const char *title)
{
    if (r->status.code)
        return NULL;
    const char *wanted = text_make_file_name(kept_text(&r->pool, "%s-%.80s", r->stem, kind));
    placed_chart placed = {wanted, title, ftell(r->body)};
    for (int n = 2; !take_stem(r, placed.stem); n++)
        placed.stem = kept_text(&r->pool, "%s-%d", wanted, n);
    APPEND(&r->pool, r->charts, r->chart_count, placed);
    r->status = make_way(r, placed.stem);
    return r->status.code ? NULL : placed.stem;
}

void show_chart(report *r, chart *c)
{
    chart_thin(c);
    const char *stem =
        c->point_count ? place_chart(r, c->kind, kept_text(&r->pool, "%s. %s", c->title, c->subtitle)) : NULL;
    if (stem)
        r->status = write_files(r, c, stem);
}

lks_status draw_charts(report *r)
{
    output_file file;
    TRY(output_open(&file, kept_text(&r->pool, "%s/all.gp", r->folder)));
    for (int i = 0; i < r->chart_count; i++)
        fprintf(file.stream, "load './%s.gp'\n", r->charts[i].stem);
    TRY(output_close(&file, success()));
    return r->chart_count ? gnuplot_run(r->folder, "all.gp") : success();
}

/* As an image, an SVG can run no script, and its ids can't clash with another's. */
static void write_image(FILE *svg, const char *title, FILE *out)
{
    html(out, "<img alt=\"%s\" src=\"data:image/svg+xml,", title);
    for (int c, last = 0; (c = getc_unlocked(svg)) != EOF; last = c) {
        c = c <= ' ' ? ' ' : c;
        if (strchr("\"%#&", c))
            fprintf(out, "%%%02X", c);
        else if (c != ' ' || last != ' ')
            putc_unlocked(c, out);
    }
    fputs("\">", out);
}

void write_figure(report *r, const placed_chart *c, FILE *out)
{
    FILE *svg = fopen(kept_text(&r->pool, "%s/%s.svg", r->folder, c->stem), "re");
    fputs("<figure>", out);
    if (svg) {
        write_image(svg, c->title, out);
        fclose(svg);
    } else {
        html(out, "<p class=\"undrawn\">Not drawn: %s</p>", c->title);
    }
    fputs("<figcaption class=\"files\">", out);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (access(kept_text(&r->pool, "%s/%s.%s", r->folder, c->stem, endings[i]), F_OK) == 0)
            html(out, " <a href=\"charts/%s.%s\">%s</a>", c->stem, endings[i], endings[i]);
    fputs("</figcaption></figure>\n", out);
}
