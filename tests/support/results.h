/* Made-up results files, for the tests of what reads them. */
#ifndef TESTS_SUPPORT_RESULTS_H
#define TESTS_SUPPORT_RESULTS_H

#include "tests/support/support.h"

/* Appends a line of JSON to a file in the test's folder. To spare backslashes, ' is written for ", and ^ for
 * '. */
PRINTF_LIKE(2) void add_record(const char *file, const char *format, ...);
/* The file's name serves as the run_id. `more` is more fields, each after a comma. */
void add_run(const char *file, const char *gpu, const char *more);
void add_result(const char *file, const char *variant, int n, const char *verdict, const char *more);
/* A point on case c's sweep along n. A GPU's wall time is 10 us more, and its transfers take 1 ms. */
void add_time(const char *file, const char *variant, int n, double seconds, const char *more);
/* A run in which the reference takes n us, and `fast` 10 us, for n = 4, 16, ... 4096. */
void add_sweep(const char *file, const char *gpu);

/* Plots into the folder `out`, and returns the page. */
const char *plot_page(const char *words);
const char *chart_file(const char *name);

#endif
