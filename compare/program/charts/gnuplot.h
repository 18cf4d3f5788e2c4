/* Running gnuplot, and giving it text safely. */
#ifndef COMPARE_PROGRAM_CHARTS_GNUPLOT_H
#define COMPARE_PROGRAM_CHARTS_GNUPLOT_H

#include "common/status.h"

#include <stdbool.h>

/* A new string: `text` as a gnuplot expression, in which nothing is run or expanded. */
char *gnuplot_string(const char *text);
/* Does the text start with something that gnuplot's SVG would pass on unescaped? */
bool gnuplot_takes_for_markup(const char *at);
/* Runs a script from within its folder. LKS_ERROR_UNAVAILABLE if gnuplot is not installed. */
lks_status gnuplot_run(const char *folder, const char *script);

#endif
