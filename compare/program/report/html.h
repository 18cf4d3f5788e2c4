/* Writing markup around other people's text. */
#ifndef COMPARE_PROGRAM_REPORT_HTML_H
#define COMPARE_PROGRAM_REPORT_HTML_H

#include "common/status.h"

/* The format is markup, and takes only %d and %s. Every %s stays text, in a quoted attribute too. */
PRINTF_LIKE(2) void html(FILE *out, const char *format, ...);
/* Opens a table that scrolls sideways on a narrow screen. `headings` are separated by '|', and one that
 * starts with '>' is over figures. */
void html_table(FILE *out, const char *headings);
void html_table_end(FILE *out);
/* A term and its description, unless that is empty or NULL. */
void html_term(FILE *out, const char *term, const char *description);

#endif
