/* What a run's verdicts belong to. */
#ifndef COMPARE_PROGRAM_CHECK_DIGESTS_H
#define COMPARE_PROGRAM_CHECK_DIGESTS_H

#include "compare/program/workers/session.h"

/* Of the files that the session has read so far, which are all of them once its problems are planned. */
run_digests take_digests(const session *s);

#endif
