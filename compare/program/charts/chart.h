/* A chart as data, and as the two files that draw it: NAME.csv and NAME.gp. */
#ifndef COMPARE_PROGRAM_CHARTS_CHART_H
#define COMPARE_PROGRAM_CHARTS_CHART_H

#include "compare/program/charts/axis.h"
#include "compare/program/charts/pool.h"

typedef enum {
    CHART_LINES, /* y against x, with a band from low to high */
    CHART_DOTS,  /* named rows, with dots along x and a whisker from low to high */
    CHART_BARS   /* named rows, with bars from low to high */
} chart_form;

enum { NEUTRAL_COLOUR = 0 };

typedef struct {
    const char *name;
    int colour; /* also picks the symbol */
    int dash;   /* from 0, which is solid and has filled symbols */
    bool no_line, no_symbols;
} series;

typedef struct {
    series series;
    double x, y, low, high; /* in a chart of rows, y is set by chart_add */
    bool ringed;
    const char *about;
} point;

typedef struct {
    const char *label, *note; /* a row with no note is a heading */
} row;

typedef struct {
    pool *pool;
    chart_form form;
    const char *kind; /* ends its files' names */
    const char *title, *subtitle;
    const char *remark; /* on how to read it, or NULL */
    axis x, y;
    bool no_key;

    point *points;
    row *rows;
    series *series;
    int point_count, row_count, series_count;
    const char *left_out; /* says so, where there is too much to draw */
} chart;

/* Adds a point, to the last row if there are rows, unless the axes can't show it. Series go by name. */
void chart_add(chart *c, point p);
void chart_add_row(chart *c, const char *label, const char *note);
/* Of many points, keeps only those that can be told apart; and of many rows, the first. */
void chart_thin(chart *c);
void chart_write_data(const chart *c, FILE *out);
void chart_write_script(const chart *c, const char *stem, FILE *out);

#endif
