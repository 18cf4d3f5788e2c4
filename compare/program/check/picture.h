/* Keeping a picture of one of a case's results in the results file, so that the report needs nothing else. */
#ifndef COMPARE_PROGRAM_CHECK_PICTURE_H
#define COMPARE_PROGRAM_CHECK_PICTURE_H

#include "compare/program/check/job.h"

/* For the one case whose jobs run from `first` to before `end`. */
lks_status record_picture(session *s, const job *first, const job *end);

#endif
