/* The verdicts, as they are printed, and the exit status that follows from them. */
#ifndef COMPARE_PROGRAM_CHECK_SUMMARY_H
#define COMPARE_PROGRAM_CHECK_SUMMARY_H

#include "compare/program/check/job.h"

/* `width` is that of the longest name. A job that is not `finished` may fail, but does not pass. */
void print_job(const job *j, bool finished, int width);
void print_diagnosis(FILE *out, const diagnosis *d);
/* A result with the commonest reason for which the job's problems were skipped, or NULL. */
const result *commonest_skip(const job *j);
/* A problem that the reference broke on, unless the variant failed anyway; or NULL. */
const result *reference_failure(const job *j);
/* Prints the last lines, and returns the exit status. */
int conclude_jobs(const job *first, const job *end);
/* Did something that the user asked about pass, against more than itself? */
bool show_something(const job *first, const job *end);

#endif
