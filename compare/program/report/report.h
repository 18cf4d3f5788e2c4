/* The page and its charts. page.c calls the parts below, each of which has a file of its own. */
#ifndef COMPARE_PROGRAM_REPORT_REPORT_H
#define COMPARE_PROGRAM_REPORT_REPORT_H

#include "compare/program/charts/chart.h"
#include "compare/program/report/case_results.h"
#include "compare/program/report/html.h"

enum { MOST_CHARTED_SECTIONS = 12 }; /* of a case, unless all are asked for */

/* Writes FOLDER/index.html and FOLDER/charts. Without gnuplot it writes all but the pictures, and says so. */
lks_status write_report(run_list *runs, const char *folder, bool all_charts);

/* A chart, and where in the body it goes once it has been drawn. */
typedef struct {
    const char *stem, *title;
    long offset;
} placed_chart;

typedef struct {
    const run_list *runs;
    const char *folder; /* the charts' */
    pool pool;
    FILE *body;
    lks_status status; /* the first failure to write a chart's files */
    const char *stem;  /* what the next charts' names start with */
    placed_chart *charts;
    int chart_count, machine_count;
    text_set stems; /* the charts', in lower case */
    case_list cases;
} report;

/* ---- gallery.c ---- */

/* Gives a chart a place in the body. Returns the stem for its script and data, or NULL after a failure. */
const char *place_chart(report *r, const char *kind, const char *title);
/* Places a chart, and writes its script and data; nothing if it has no point. */
void show_chart(report *r, chart *c);
lks_status draw_charts(report *r);
void write_figure(report *r, const placed_chart *c, FILE *out);
series series_for(const variant_results *c);

/* ---- The parts ---- */

void write_verdicts(report *r);
void write_findings(report *r, const case_results *s);
void write_pictures(report *r, const case_results *s);
void write_crossovers(report *r, const case_results *s, const section *sweep);
void write_figures(report *r, const section *timed);
void write_traces(report *r, const case_results *s);
void write_machines(report *r);

void show_sweep(report *r, const case_results *s, const section *sweep);
/* Of a sweep, these show its largest problem. */
void show_standings(report *r, const case_results *s, const section *timed);
void show_choices(report *r, const case_results *s, const section *timed);
void show_overheads(report *r, const case_results *s, const section *timed);
void show_checked_errors(report *r, const case_results *s);

/* ---- roofline.c ---- */

extern const axis roofline_axis;
double roofline_share(const entry *e);
bool is_above_ceiling(const entry *e);
/* A run from before its machine was probed takes the ceilings of a probe that is plotted with it. */
void lend_ceilings(run_list *runs);
/* For a case that declares its FLOPs. */
void show_roofline(report *r, const case_results *s, const section *timed);

/* ---- metrics.c ---- */

extern const axis time_axis, bar_axis, gain_axis, error_axis;
double seconds_of(const entry *e);
double flop_rate(const entry *e);
double byte_rate(const entry *e);
/* Of a variant's greatest error share. */
const char *worst_error_text(pool *p, const variant_results *c, double worst);
/* "block=256", or "". */
const char *tuning_of(pool *p, const entry *e);

#endif
