/* The second half of cases_open. */
#ifndef COMPARE_PROGRAM_REPORT_SECTIONS_H
#define COMPARE_PROGRAM_REPORT_SECTIONS_H

#include "compare/program/report/case_results.h"

/* Sorts the entries into sections, and picks each problem's chosen times and their references. */
void make_sections(case_results *s, pool *p);

#endif
