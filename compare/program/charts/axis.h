/* A chart's axis: its range, and ticks in units that people read. */
#ifndef COMPARE_PROGRAM_CHARTS_AXIS_H
#define COMPARE_PROGRAM_CHARTS_AXIS_H

#include "common/text.h"

typedef enum {
    SCALE_LOG,
    SCALE_LINEAR, /* from zero */
    SCALE_SIZES   /* ticks at the values themselves; logarithmic if they span enough */
} scale;

typedef struct {
    const char *column; /* in the CSV */
    const char *label;  /* NULL where the title and the units say it all */
    figure (*show)(double value);
    scale scale;
    double rule;  /* a line is drawn at this value, unless it is 0 */
    double least; /* on a log scale, smaller values, and zero, are drawn here */
} axis;

bool axis_can_show(const axis *a, double value);
/* Writes gnuplot's settings for the axis `name`, 'x' or 'y', to hold some values. Sizes must ascend. */
void axis_write(FILE *out, char name, const axis *a, const double *values, int count, int most_ticks);

/* "-" for what is not finite. */
figure times_figure(double ratio);   /* "12.5×" */
figure percent_figure(double share); /* "0.31%" */
figure plain_figure(double value);   /* three digits */
figure size_figure(double size);     /* exact: "1000", "4Mi" */
figure flops_figure(double rate);
figure bandwidth_figure(double rate);
figure rate_figure(double rate);

#endif
