/* Which cases and variants the words of a command select. */
#ifndef COMPARE_PROGRAM_WORKERS_TARGETS_H
#define COMPARE_PROGRAM_WORKERS_TARGETS_H

#include "compare/program/workers/session.h"

/* A pattern is a case or case/variant, with globs. With none, it is all that is in reach. */
lks_status choose_targets(session *s, const text_list *patterns);

#endif
