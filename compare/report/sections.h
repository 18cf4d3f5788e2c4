/* The second half of study_open. */
#ifndef COMPARE_REPORT_SECTIONS_H
#define COMPARE_REPORT_SECTIONS_H

#include "compare/report/study.h"

/* Sorts the entries into sections, and picks each problem's chosen times and their references. */
void make_sections(study *s, pool *p);

#endif
